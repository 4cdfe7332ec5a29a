import subprocess
import sys
from xml.sax.saxutils import quoteattr

import pytest

from okf.errors import InputError
from okf.write.trace.junit import outcome_of, read_report
from tests.folders import Folder


def test_pytests_own_report_gives_each_tests_outcome(tmp_path):
    source = """
        import pytest
        def test_a(): pass
        @pytest.mark.parametrize("text", ["a.b/c", "fails"])
        def test_ab(text): assert text != "fails"
        def test_skipped(): pytest.skip()
        class TestC:
            def test_a(self, missing_fixture): pass
    """
    Folder(tmp_path).write({"tests/test_x.py": source, "pytest.ini": ""})
    subprocess.run([sys.executable, "-m", "pytest", "--junitxml=r.xml"], cwd=tmp_path, capture_output=True)
    cases = read_report((tmp_path / "r.xml").read_bytes(), "r.xml")
    names = ["test_a", "test_ab", "test_skipped", "TestC.test_a", "TestC", "test_b"]
    outcomes = [outcome_of([f"tests/test_x.py::{name}"], cases) for name in names]
    assert outcomes == ["passed", "failed", "skipped", "failed", "failed", "absent"]
    assert outcome_of(["api/tests/test_x.py::test_a"], cases) == "passed"
    assert outcome_of(["tests/test_y.py::test_a"], cases) == "absent"


@pytest.mark.parametrize(
    ("test", "other", "classname", "name"),
    [
        (
            "src/test/java/a/b/CartTest.java::CartTest.Inner.adds",
            "a/c/CartTest.java::CartTest.Inner.adds",
            "a.b.CartTest$Inner",
            "adds(int)[1]",
        ),
        (
            "shop/cart/cart_test.go::TestAdd",
            "shop/ship/a_test.go::TestAdd",
            "example.com/m/shop/cart",
            "TestAdd/empty",
        ),
        ("src/cart.rs::tests.adds", "src/ship.rs::tests.adds", "shop", "cart::tests::adds"),
        ("src/a.test.ts::Cart.adds one", "src/b.test.ts::Cart.adds one", "src/a.test.ts", "Cart > adds one"),
        ("src/a.test.ts::Cart", "src/a.test.ts::Shop", "src/a.test.ts", "Cart > adds one"),
        ("a.test.js::Cart.adds one", "a.test.js::adds one", "Cart adds one", "Cart adds one"),
        ("a.test.js::Cart.adds one", "a.test.js::adds one", "adds one", "Cart adds one"),
    ],
)
def test_other_runners_names_find_their_test_and_no_namesake(test, other, classname, name):
    report = f"<testsuite><testcase classname={quoteattr(classname)} name={quoteattr(name)}/></testsuite>"
    cases = read_report(report.encode(), "r.xml")
    assert (outcome_of([test], cases), outcome_of([other], cases)) == ("passed", "absent")


def test_suites_that_nest_their_cases_name_them():
    report = b"""<testsuites><testcase name="top" classname="test"/>
        <testsuite name="Cart"><testcase name="adds one" classname="test"/></testsuite></testsuites>"""
    cases = read_report(report, "r.xml")
    outcomes = [
        outcome_of([f"a.test.js::{name}"], cases) for name in ("top", "Cart", "Cart.adds one", "adds one")
    ]
    assert outcomes == ["passed", "passed", "passed", "absent"]


@pytest.mark.parametrize("data", [b"", b"<testsuite>", b"<coverage/>"])
def test_what_is_no_report_is_refused(data):
    with pytest.raises(InputError, match=r"r\.xml is not a JUnit XML report"):
        read_report(data, "r.xml")
