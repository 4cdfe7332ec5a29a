"""What resolution admits that it cannot see, and what must not break it."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import msgpack

import okf.code.languages.python
from okf.code.facts import CallCounts, Gap
from okf.code.languages.python import resolve
from okf.code.project import Project, keys_of
from tests.code.analyse import edges, extract_all, resolve_all

OWN = [file.read_bytes() for file in sorted(Path(okf.code.languages.python.__file__).parent.glob("*.py"))]


def resolution(source):
    return resolve_all(extract_all({"p/__init__.py": "", "p/m.py": "class A: ...", "u.py": source}))["u.py"]


def test_calls_are_counted_and_only_unknown_receivers_leave_a_gap():
    result = resolution(
        b"import os\ndef f(x):\n f(1), f(2), len(x), os.getcwd().split(), 'a'.upper()\n"
        b" x.save()\n x.add_item()\nclass B:\n def add_item(self): ..."
    )
    assert result.calls == CallCounts(resolved=2, inferred=1, outside=4, unresolved=1)
    assert result.gaps == (Gap("unresolved-call", 4, "save"),)


@pytest.mark.parametrize(
    ("line", "gaps"),
    [
        ("getattr(m, x)()", [Gap("dynamic-lookup", 2, "", "p/m.py")]),
        ("getattr(m.A(), f'on_{x}')", [Gap("dynamic-lookup", 2, "on_", "p/m.py::A")]),
        ("getattr(x, 'do_%s' % x)", [Gap("dynamic-lookup", 2, "do_", "")]),
        ("\n n = 'do_' + x\n getattr(x, n)", [Gap("dynamic-lookup", 4, "do_", "")]),
        ("globals()[x]", [Gap("dynamic-lookup", 2, "", "u.py")]),
        ("getattr(importlib, x)", []),
        ("importlib.import_module('p.' + x)", [Gap("dynamic-import", 2, "", "p")]),
        ("__import__(x)", [Gap("dynamic-import", 2)]),
    ],
)
def test_choices_made_at_run_time_leave_a_gap(line, gaps):
    assert list(resolution(f"import importlib; from p import m\ndef f(x): {line}").gaps) == gaps


def test_a_receiver_that_is_only_sometimes_known_leaves_a_gap_too():
    result = resolution(
        "class B:\n def save(self): ...\nclass C:\n def save(self): ...\ndef f(x): (x or B()).save()"
    )
    assert [edge.name for edge in result.dependencies] == ["B", "B.save"]
    assert result.gaps == (Gap("unresolved-call", 5, "save"),)


def test_a_file_resolves_the_same_from_only_what_it_consulted():
    folder = Path(okf.code.languages.python.__file__).parent
    facts = extract_all(
        {f"okf/code/languages/python/{file.name}": file.read_bytes() for file in folder.glob("*.py")}
    )
    surfaces = {path: msgpack.encode(file.surface) for path, file in facts.items()}
    uses = {path: msgpack.encode(file.uses) for path, file in facts.items()}
    provides = {path: file.provides for path, file in facts.items()}
    for path, together in resolve_all(facts).items():
        alone = Project(surfaces, uses, provides)
        assert resolve(path, alone) == together
        looked_at = [
            other for other in facts if not alone.consulted.isdisjoint(keys_of(other, provides[other]))
        ]
        fewer = Project(
            {other: surfaces[other] for other in looked_at}, uses, {o: provides[o] for o in looked_at}
        )
        assert resolve(path, fewer) == together


N = 1500
HARD = {
    "chain": "x = y" + ".a()" * N,
    "sum": "x = " + " + ".join(["y"] * N),
    "brackets": "x = " + "[(" * N + "y" + ")]" * N,
    "pattern": "(" * N + "a" + ",)" * N + " = y",
    "annotation": "def g(x: " + "list[" * N + "int" + "]" * N + " = " + "-" * N + "1): ...",
    "lambdas": "x = " + "lambda: " * N + "y",
    "blocks": "".join(" " * depth + "if y:\n" for depth in range(200)) + " " * 200 + "y()",
    "doubling": "x = y\n" + "x = (x, x.a) if x else [x]\n" * N + "x.a()",
    "constants": "".join(f"C{n + 1} = C{n}, C{n}\n" for n in range(N)) + f"C{N}[0].a()",
    "returns": "".join(f"def g{n}(): return g{n + 1}() or g{n + 2}()\n" for n in range(N)) + "g0().a()",
    "bases": "".join(f"class C{n + 2}(C{n + 1}, C{n}): ...\n" for n in range(200)) + "C201().a()",
    "descriptor": "class D:\n __get__ = D()\n x = D()\n __getattr__ = D().y\nD().x.z()",
    "cycles": "from m import A, B, X, Y\nclass A(B): ...\nclass B(A): ...\nX = Y\nY = X\nA().a(), X.a()",
}


@pytest.mark.parametrize("name", HARD)
def test_deep_and_cyclic_code_is_read_to_the_end(name):
    source = f"def f(): ...\n{HARD[name]}\ndef last(): f()\n"
    assert ("m.py::last", "calls", "m.py::f") in edges({"m.py": source.encode()})


def test_the_call_at_the_bottom_of_a_deep_expression_is_found():
    assert ("m.py::g", "calls", "m.py::f") in edges({"m.py": "def f(): ...\ndef g(): f()" + ".a()" * N})


def test_cyclic_and_long_re_exports_end():
    files = {
        f"m{n}.py": f"from m{(n + 1) % 400} import *\nfrom m{(n + 1) % 400} import f" for n in range(400)
    }
    assert {rel for _, rel, _ in edges({**files, "u.py": "from m0 import f, g\nf(), g()"})} == {"imports"}


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(OWN), st.data())
def test_any_damage_leaves_edges_between_real_symbols(source, data):
    for _ in range(6):
        start = data.draw(st.integers(0, len(source)))
        inserted = data.draw(
            st.sampled_from([b"", b"(", b":", b'"', b"\n", b" def ", b"=", b"]", b"#", b"@"])
        )
        source = source[:start] + inserted + source[start + data.draw(st.integers(0, 30)) :]
    facts = extract_all({"test_m.py": source})
    names = [symbol.name for symbol in facts["test_m.py"].symbols]
    found = resolve_all(facts)["test_m.py"].dependencies
    assert len(set(names)) == len(names)
    assert {span.name for span in facts["test_m.py"].spans} == set(names)
    assert {end for edge in found for end in (edge.source, edge.name)} <= {"", *names}
