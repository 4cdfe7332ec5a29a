"""A test depends on what its runner calls for it."""

from tests.code.analyse import edges

SHOP = {
    "shop.py": "class Cart:\n    def go(self): ...",
    "conftest.py": "import shop\n@fixture\ndef cart():\n    yield shop.Cart()\n"
    "@fixture(name='db')\ndef _db(): ...",
    "other/conftest.py": "@fixture\ndef far(): ...\n@fixture(autouse=True)\ndef clean(): ...",
}


def needs(source, test="test", path="tests/test_x.py", **more):
    found = edges({**SHOP, path: source, **{f"{name}.py": text for name, text in more.items()}})
    return {
        to + "?" * (basis == "inferred")
        for (start, _, to), basis in found.items()
        if start == f"{path}::{test}"
    }


def test_fixtures_come_from_the_conftests_above_and_have_types():
    expected = {"conftest.py::cart", "conftest.py::_db", "shop.py::Cart.go"}
    assert needs("def test(cart, db, far): cart.go()") == expected


def test_the_nearest_fixture_wins_and_may_build_on_the_one_it_hides():
    source = "@pytest.fixture\ndef cart(cart): ...\ndef test(cart): ..."
    assert needs(source) == {"tests/test_x.py::cart"}
    assert needs(source, "cart") == {"conftest.py::cart"}


def test_parameters_that_are_no_fixtures():
    assert needs("@mark.parametrize('cart, n', [])\ndef test(cart, n, db=1): ...") == set()
    assert needs("def helper(cart): ...", "helper") == set()


def test_fixtures_that_are_not_parameters():
    assert needs("@mark.usefixtures('db')\ndef test(): ...") == {"conftest.py::_db"}
    assert needs("def test(): ...", path="other/test_x.py") == {"other/conftest.py::clean"}


def test_a_fixture_of_a_plugin_is_a_guess_unless_imported():
    plugin = "@fixture\ndef user(): ..."
    assert needs("def test(user): ...", plugin=plugin) == {"plugin.py::user?"}
    assert needs("from plugin import user\ndef test(user): ...", plugin=plugin) == {"plugin.py::user"}


def test_a_unittest_method_needs_its_set_up():
    source = """
        import shop
        class Base(TestCase):
            def setUp(self): self.thing = shop.Cart()
        class Cases(Base):
            def test(self): self.thing.go()
    """
    assert needs(source, "Cases.test") == {"tests/test_x.py::Base.setUp", "shop.py::Cart.go"}
