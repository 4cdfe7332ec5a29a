"""Which file, and which of its symbols, an import means."""

import pytest

from tests.code.analyse import edges

F = "def f(): ...\n"


def targets(files, source, rel="calls"):
    return {to: basis for (start, kind, to), basis in edges(files).items() if (start, kind) == (source, rel)}


@pytest.mark.parametrize(
    "body",
    [
        "import a.b.m; a.b.m.f()",
        "import a.b.m as x; x.f()",
        "from a.b import m; m.f()",
        "from a.b.m import f as g; g()",
        "from ..b.m import f; f()",
        "from .. import b; b.m.f()",
        "import importlib; importlib.import_module('a.b.m').f()",
    ],
)
@pytest.mark.parametrize("root", ["", "src/", "packages/one/src/"])
@pytest.mark.parametrize("regular", [True, False], ids=["package", "namespace"])
def test_every_form_of_import_in_every_layout(body, root, regular):
    files = {f"{root}a/b/m.py": F, f"{root}a/c/user.py": f"def use():\n    {body}\n", "other/m.py": F}
    if regular:
        files |= {f"{root}{package}/__init__.py": "" for package in ("a", "a/b", "a/c")}
    assert targets(files, f"{root}a/c/user.py::use") == {f"{root}a/b/m.py::f": "resolved"}


def test_importing_a_function_ties_the_files_only():
    files = {"p/__init__.py": "X = 1", "p/m.py": F, "u.py": "from p.m import f\nfrom p import m\nimport os"}
    assert edges(files) == {("u.py", "imports", "p/m.py"): "resolved"}


def test_re_exports_are_followed_to_the_definition():
    files = {
        "p/__init__.py": "from . import q\nfrom .q import *\nfrom .m import f as m",
        "p/q/__init__.py": "from ..m import f as g",
        "p/m.py": F,
        "u.py": "import p\ndef a(): p.g()\ndef b(): p.q.g()\ndef c(): p.m()",
    }
    for name in "abc":
        assert targets(files, f"u.py::{name}") == {"p/m.py::f": "resolved"}


def test_star_imports_honour_all_privacy_and_order():
    files = {
        "a.py": "__all__ = ['one']\n__all__ += ['two']\n__all__.append('three')\n"
        "def one(): ...\ndef two(): ...\ndef three(): ...\ndef hidden(): ...",
        "b.py": "def one(): ...\ndef _private(): ...\ndef open(): ...",
        "u.py": "from a import *\nfrom b import *\n"
        "def use(): one(), two(), three(), hidden(), _private(), open()",
    }
    assert set(targets(files, "u.py::use")) == {"b.py::one", "a.py::two", "a.py::three", "b.py::open"}


def test_conditional_imports_give_every_candidate():
    source = "try:\n    from a import f\nexcept ImportError:\n    from b import f\ndef use(): f()"
    assert set(targets({"a.py": F, "b.py": F, "u.py": source}, "u.py::use")) == {"a.py::f", "b.py::f"}


def test_the_nearest_of_several_packages_wins():
    files = {
        **{f"{app}/src/core/__init__.py": F for app in ("one", "two")},
        "shared/src/kit/__init__.py": F,
        "two/tests/test_x.py": "import core, kit\ndef test(): core.f(), kit.f()",
        "elsewhere.py": "import core\ndef use(): core.f()",
    }
    assert set(targets(files, "two/tests/test_x.py::test")) == {
        "two/src/core/__init__.py::f",
        "shared/src/kit/__init__.py::f",
    }
    assert targets(files, "elsewhere.py::use") == {}


def test_an_outside_module_is_not_its_namesake_in_the_project():
    files = {
        "p/__init__.py": "",
        "p/redis.py": "import redis\n" + F,
        "p/u.py": "import redis, json\ndef use(): redis.f(), json.f()",
        "tools/json.py": F,
    }
    assert edges(files) == {}


def test_a_script_imports_its_neighbour_and_others_guess():
    files = {"tools/kit.py": F, "tools/run.py": "import kit", "tests/test_kit.py": "from kit import f\nf()"}
    assert edges(files) == {
        ("tools/run.py", "imports", "tools/kit.py"): "resolved",
        ("tests/test_kit.py", "imports", "tools/kit.py"): "inferred",
        ("tests/test_kit.py", "calls", "tools/kit.py::f"): "inferred",
    }


def test_source_wins_over_its_stub():
    files = {"m.py": F, "m.pyi": F, "native.pyi": F, "u.py": "import m, native\nm.f(), native.f()"}
    assert set(targets(files, "u.py")) == {"m.py::f", "native.pyi::f"}


def test_a_patched_name_is_a_reference():
    source = "from unittest import mock\n@mock.patch('p.m.f')\ndef test(_): ..."
    assert targets({"p/m.py": F, "test_x.py": source}, "test_x.py::test", "references") == {
        "p/m.py::f": "resolved"
    }
