import os
import subprocess
import sys

import pytest

from tests.folders import FINES, LATE_FEE, refs, repository

CHAIN = "".join(f"def step{n}():\n    return step{n - 1}()\n" for n in range(1, 7))
DYNAMIC = {
    "calc.py": "def double(n):\n    return 2 * n\n\n\ndef half(n):\n    return n / 2\n",
    "test_calc.py": """
        import pytest

        import calc


        def test_direct():
            assert calc.double(1) == 2


        class TestByName:
            @pytest.mark.parametrize("name", ["double"])
            def test_lookup(self, name):
                assert vars(calc)[name](1) == 2


        def test_half():
            assert calc.half(2) == 1
    """,
}


def bases(reply):
    return dict(zip(refs(reply["tests"]), (test["basis"] for test in reply["tests"]), strict=True))


def python(repo, *arguments):
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "COVERAGE_CORE": "ctrace"}
    done = subprocess.run(
        [sys.executable, "-m", *arguments], cwd=repo.path, env=environment, capture_output=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.decode()


def test_a_test_is_found_at_any_depth_and_helpers_are_not_tests(tmp_path):
    test = "from steps import step6\ndef helper():\n    step6()\ndef test_far():\n    helper()\n"
    repo = repository(tmp_path, {"steps.py": "def step0(): ...\n" + CHAIN, "test_steps.py": test})
    [found] = repo.json("tests", "step0")["tests"]
    assert (found["code"], found["basis"], found["depth"]) == ("test_steps.py::test_far", "resolved", 8)


def test_a_test_is_resolved_if_any_way_to_it_has_no_guess(tmp_path):
    source = "class Till:\n    def ring_up(self): ...\ndef sell():\n    Till().ring_up()\n"
    tests = """
        from till import sell
        def test_guessed(thing):
            thing.ring_up()
        def test_both(thing):
            thing.ring_up()
            sell()
    """
    repo = repository(tmp_path, {"till.py": source, "test_till.py": tests})
    both = {"test_till.py::test_both": "resolved"}
    assert bases(repo.json("tests", "ring_up")) == {**both, "test_till.py::test_guessed": "inferred"}
    assert bases(repo.json("tests", "ring_up", "--basis", "resolved")) == both


def test_pytest_runs_the_ids_and_a_mixin_runs_as_its_heirs(tmp_path):
    tests = """
        import unittest
        from calc import double
        class CommonTests:
            def test_shared(self):
                double(1)
        class TestPlain(CommonTests): ...
        class Case(CommonTests, unittest.TestCase): ...
        def test_alone():
            double(1)
    """
    repo = repository(tmp_path, {"calc.py": DYNAMIC["calc.py"], "test_calc.py": tests})
    ids = repo.okf("tests", "double", "--format", "pytest").out.split()
    assert {id.partition("::")[2] for id in ids} == {
        "Case::test_shared",
        "TestPlain::test_shared",
        "test_alone",
    }
    assert "3 passed" in python(repo, "pytest", *ids)
    assert "pytest runs every test" in repo.okf("tests", "half", "--format", "pytest").err


def test_tests_whose_class_is_configured_with_the_code_are_guessed(tmp_path):
    tests = "from form import Form\nclass TestForm:\n    kind = Form\n    def test_it(self): ...\n"
    repo = repository(tmp_path, {"form.py": "class Form: ...\n", "test_form.py": tests})
    assert bases(repo.json("tests", "Form")) == {"test_form.py::TestForm.test_it": "inferred"}


def test_a_diff_gives_changed_tests_but_not_deleted_ones(library):
    library.replace(FINES, "max(days, 0)", "max(0, days)")
    library.replace(
        "tests/test_fines.py", 'test_receipt():\n    assert receipt(20) == "0.20"', "test_new():\n    pass"
    )
    assert {test["title"] for test in library.json("tests", "--diff")["tests"]} == {
        "test_new",
        "test_early_is_free",
    }


@pytest.mark.parametrize("recorder", ["pytest-cov", "branches", "dynamic context", "json"])
def test_coverage_adds_the_tests_that_it_saw(tmp_path, recorder):
    repo, data = repository(tmp_path / "here", DYNAMIC), ".coverage"
    elsewhere = repository(tmp_path / "ci", DYNAMIC)
    if recorder == "dynamic context":
        elsewhere.write({".coveragerc": "[run]\ndynamic_context = test_function\n"})
        python(elsewhere, "coverage", "run", "-m", "pytest")
    else:
        branches = ["--cov-branch"] * (recorder == "branches")
        python(elsewhere, "pytest", "-p", "pytest_cov", "--cov=.", "--cov-context=test", *branches)
    if recorder == "json":
        python(elsewhere, "coverage", "json", "--show-contexts", "-o", data := "coverage.json")
    reply = repo.json("tests", "double", "--coverage", elsewhere.path / data)
    assert bases(reply) == {
        "test_calc.py::test_direct": "resolved",
        "test_calc.py::TestByName.test_lookup": "coverage",
    }
    assert all(test["covered"] for test in reply["tests"]) and not reply["unmatched"]


def test_coverage_without_contexts_or_of_another_kind_is_refused(library):
    library.write({"empty.py": "", "notes.txt": "hello"})
    python(library, "coverage", "run", "empty.py")
    for file, code in ((".coverage", "no-contexts"), ("notes.txt", "bad-coverage"), ("missing", "io-error")):
        assert library.json("tests", LATE_FEE, "--coverage", file, status=2)["error"]["code"] == code


def test_code_that_sets_tests_up_is_reached_by_those_tests(tmp_path):
    files = {
        "src/main/Db.java": "class Db { static void open() {} static void seed() {} }",
        "src/test/DbTest.java": """
            class DbTest {
                @BeforeEach void up() { Db.open(); }
                void fill() { Db.seed(); }
                @Test void empty() {}
                @Test void full() { fill(); }
            }
        """,
        "src/test/FastTest.java": "class FastTest extends DbTest { @Test void fast() {} }",
        "src/test/OtherTest.java": "class OtherTest { @Test void other() {} }",
        "go.mod": "module x\n",
        "db.go": "package x\nfunc connect() {}\n",
        "main_test.go": 'package x\nimport "testing"\nfunc TestMain(m *testing.M) { connect() }\n',
        "db_test.go": 'package x\nimport "testing"\nfunc TestRows(t *testing.T) {}\n',
        "far/far_test.go": 'package far\nimport "testing"\nfunc TestFar(t *testing.T) {}\n',
    }
    repo = repository(tmp_path, files)
    assert bases(repo.json("tests", "Db.open")) == {
        "src/test/DbTest.java::DbTest.empty": "inferred",
        "src/test/DbTest.java::DbTest.full": "inferred",
        "src/test/FastTest.java::FastTest.fast": "inferred",
    }
    assert bases(repo.json("tests", "Db.seed")) == {"src/test/DbTest.java::DbTest.full": "resolved"}
    assert bases(repo.json("tests", "connect")) == {"db_test.go::TestRows": "inferred"}
    assert not repo.json("tests", "Db.open", "--basis", "resolved")["tests"]
