from tests.folders import LATE_FEE, repository


def spots(repo, ref, *flags):
    return [(spot["path"], spot["line"]) for spot in repo.json("impact", ref, *flags)["blind_spots"]]


def test_only_what_could_hide_a_use_of_the_changed_code_is_named(library):
    library.write(
        {
            "by_name.py": "from library import fines, loans\ngetattr(loans, name)\ngetattr(fines, name)\n",
            "broken.py": "def (:\nlate_fee(1)\n",
            "broken_elsewhere.py": "def (:\n",
            "other.js": "function f(x) { x.late_fee(); }\n",
        }
    ).okf("sync")
    assert sorted(spots(library, LATE_FEE)) == [("broken.py", 2), ("by_name.py", 3)]


def test_many_calls_of_one_name_do_not_crowd_out_a_rare_reason(tmp_path):
    files = {
        "store.py": "class A:\n    def get(self): ...\nclass B:\n    def get(self): ...\n",
        **{f"a/tests/test_{n}.py": "def test(x):\n    x.get()\n" for n in range(30)},
        "use.py": "def use(x):\n    x.get()\n",
        "z.py": "from store import A\ngetattr(A(), input())\n",
    }
    repo = repository(tmp_path, files)
    assert spots(repo, "A.get", "--limit", "2") == [("z.py", 2), ("use.py", 2)]
    text = repo.okf("impact", "A.get").out
    assert text.count("unknown type") == 1 and "Blind spots (32)" in text and "and 28 more" in text


def test_the_constructor_of_an_outside_base_is_no_blind_spot(tmp_path):
    source = "class A:\n    def __init__(self): ...\ndef mixin(base):\n    base.__init__(1)\n"
    assert spots(repository(tmp_path, {"a.py": source}), "A") == []


def test_an_import_of_any_module_bears_on_a_file_and_a_loader_on_its_functions(tmp_path):
    head = "from importlib import import_module\ndef load(module, name):\n"
    files = {
        "tools.py": "def saw(): ...\nclass Drill:\n    def spin(self): ...\n",
        "loader.py": head + "    return getattr(import_module(module), name)\n",
        "warm.py": head + "    import_module(module)\n",
    }
    repo = repository(tmp_path, files)
    assert spots(repo, "tools.py") == [("loader.py", 3), ("warm.py", 3)]
    assert spots(repo, "saw") == [("loader.py", 3)]
    assert spots(repo, "Drill.spin") == []


def test_a_loader_is_not_named_for_a_function_that_the_code_is_known_to_call(tmp_path):
    head = "from importlib import import_module\n"
    files = {
        "kit/__init__.py": head + "def get(n):\n    import_module(f'kit.{n}')\n",
        "kit/tools.py": "def saw(): ...\ndef drill(): ...\ndef build():\n    saw()\n",
        "loader.py": head + "def load(a, b):\n    getattr(import_module(a), b)\n",
        "tests/test_tools.py": "from kit.tools import drill\ndef test_drill():\n    drill()\n",
    }
    repo = repository(tmp_path, files)
    assert spots(repo, "saw") == []
    assert sorted(spots(repo, "drill")) == [("kit/__init__.py", 3), ("loader.py", 3)]
    assert spots(repo, "saw", "drill") == spots(repo, "drill")
