"""What is taken from one Python file."""

import pytest
from msgspec import msgpack

from okf.code.facts import Span
from tests.code.analyse import extract_all


def facts(source, path="m.py"):
    return extract_all({path: source})[path]


def types(source, path="m.py"):
    return {symbol.name: symbol.type for symbol in facts(source, path).symbols}


def signature(source):
    return facts(source).symbols[0].signature


def test_symbols_are_typed_and_in_source_order():
    source = """
        LIMIT = 3
        LOW, HIGH = 1, 2
        timeout: Final = 5
        logger = get_logger()
        T = TypeVar("T")
        type Pair[A] = tuple[A, A]
        Key: TypeAlias = "str"
        Number = int | float
        Rows = list[Number]
        UserId = NewType("UserId", int)
        FLAGS = re.I | re.M
        class Shape(Protocol[T]):
            SIDES = 4
            def area(self): ...
            class Unit:
                async def scale(self): ...
        class Base(ABC): ...
        if fast:
            def run():
                def helper(): ...
                class Local:
                    def method(self): ...
    """
    assert list(types(source).items()) == [
        *((name, "Constant") for name in ("LIMIT", "LOW", "HIGH", "timeout")),
        *((name, "TypeAlias") for name in ("Pair", "Key", "Number", "Rows", "UserId")),
        ("FLAGS", "Constant"),
        ("Shape", "Interface"),
        ("Shape.area", "Method"),
        ("Shape.Unit", "Class"),
        ("Shape.Unit.scale", "Method"),
        ("Base", "Class"),
        ("run", "Function"),
    ]


@pytest.mark.parametrize(
    ("path", "tests"),
    [
        ("tests/test_cart.py", ["test_one", "Cases.test_two"]),
        ("cart_test.py", ["test_one", "Cases.test_two"]),
        ("shop/tests.py", ["Cases.test_two"]),
        ("shop/cart.py", []),
    ],
)
def test_tests_follow_the_rules_of_pytest_and_unittest(path, tests):
    source = """
        def test_one(): ...
        @pytest.fixture
        def test_data(): ...
        class Cases(TestCase):
            def setUp(self): ...
            def test_two(self): ...
    """
    assert [name for name, kind in types(source, path).items() if kind == "Test"] == tests


@pytest.mark.parametrize(
    "source",
    [
        'async def f(a, b: dict[str, int] | None = None, /, *c, d="x", e=(1,), **k) -> "A": ...',
        "async  def f( a,b:dict[ str,int ]|None=None,/,* c,d = 'x',e=(1 ,),**k, )->'A': ...",
        "async def f(\n a,  # why\n b: (\n dict[str, int]\n | None\n ) = None,\n /, *c, d='x', e=(1,), **k\n"
        ") -> \\\n 'A':\n ...",
    ],
)
def test_signatures_do_not_depend_on_formatting(source):
    expected = 'async def f(a, b: dict[str, int] | None = None, /, *c, d="x", e=(1,), **k) -> "A"'
    assert signature(source) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("SECRET = 'hunter2'", "SECRET"),
        ("LIMIT: Final[int] = 30", "LIMIT: Final[int]"),
        ("class A( ): ...", "class A"),
        ("class A[T:int]( B , metaclass = M ): ...", "class A[T: int](B, metaclass=M)"),
        ("def f(key=lambda x:x+1,n=-1): ...", "def f(key=lambda x: x + 1, n=-1)"),
        ("type Pair[A]=tuple[A,A]", "type Pair[A] = tuple[A, A]"),
    ],
)
def test_signatures(source, expected):
    assert signature(source) == expected


def test_docstrings_are_dedented_text():
    file = facts('''
        # licence
        """Shipping."""
        LIMIT = 3
        """In kilograms."""
        def f():
            # note
            """
            Say \\"no\\".

                Indented.
            """
        def g():
            f"not {a} docstring"
    ''')
    assert file.doc == "Shipping."
    assert [symbol.doc for symbol in file.symbols] == ["In kilograms.", 'Say "no".\n\n    Indented.', ""]


def test_overloads_are_one_symbol_shown_by_its_implementation():
    file = facts(
        b"@overload\ndef f(x: int): ...\n@overload\ndef f(x: str): ...\ndef f(x):\n    'Doc.'\n    # after\n"
    )
    assert [(symbol.signature, symbol.doc) for symbol in file.symbols] == [("def f(x)", "Doc.")]
    assert file.spans == (Span("f", 1, 2, 2), Span("f", 3, 4, 4), Span("f", 5, 5, 6))


def test_a_broken_file_gives_what_can_be_read():
    file = facts(b"def good(): ...\n\ndef bad():\n    x = = 1\n\nclass After: ...\n")
    assert file.error_line == 4
    assert [symbol.name for symbol in file.symbols] == ["good", "bad", "After"]
    assert facts(b"def good(): ...\n").error_line == 0


def test_a_body_edit_leaves_the_surface_alone():
    decorator = "def deco(f):\n    def wrapper(): ...\n    return wrapper\n"
    before = facts("class A:\n    def f(self):\n        return 1\n" + decorator)
    after = facts(
        "\n\nclass A:\n    def f(self):\n        def g(): log(2)\n        g()\n        return 3\n" + decorator
    )
    assert msgpack.encode(before.surface) == msgpack.encode(after.surface)
    assert (before.symbols, before.provides) == (after.symbols, after.provides)
