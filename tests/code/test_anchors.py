import re

import pytest

from okf.bundle.layout import find_layout
from okf.code.anchors import Code, anchor_in, parse_anchor, working_code
from okf.code.concept_places import references_for
from okf.code.naming import Naming
from okf.query.view import open_view
from tests.folders import Folder

FILES = {
    "okf.toml": 'bundle = "knowledge"\n',
    "knowledge/index.md": "# Knowledge\n",
    "py/limits.py": (
        "FAR = 11\nOTHER = 90\nclass Base:\n    INHERITED = 12\nclass Size:\n    BIG = 13\n    SMALL = 91\n"
    ),
    "py/rule.py": """
        from . import limits
        from .limits import FAR as DISTANT, Base
        NEAR = 14
        UNUSED = 92
        class Rule(Base):
            OWN = 15
            SPARE = 93
            def check(self):
                return NEAR + DISTANT + self.OWN + self.INHERITED + limits.Size.BIG
    """,
    "ts/limits.ts": "export const FAR = 21, OTHER = 94;\nexport enum Size { Big = 22, Small = 95 }\n",
    "ts/rule.ts": """
        import { FAR, Size } from "./limits";
        const near = 23;
        export function check() { return near + FAR + Size.Big; }
    """,
    "go/go.mod": "module example.com/m\n",
    "go/limits/limits.go": "package limits\n\nconst (\n\tFirst = iota + 31\n\tFar\n)\n\nconst Other = 96\n",
    "go/near.go": "package m\n\nconst near = 32\n",
    "go/rule.go": (
        'package m\n\nimport "example.com/m/limits"\n\nfunc Check() int { return near + limits.Far }\n'
    ),
    "java/p/Limits.java": (
        "package p;\nclass Limits {\n  static final int FAR = 41;\n  static final int OTHER = 97;\n}\n"
    ),
    "java/p/Rule.java": """
        package p;
        class Rule {
          static final int NEAR = 42;
          int check() { return NEAR + Limits.FAR; }
        }
    """,
    "rs/Cargo.toml": '[package]\nname = "m"\n',
    "rs/src/limits.rs": "pub const FAR: u8 = 51;\npub const OTHER: u8 = 98;\n",
    "rs/src/lib.rs": "mod limits;\nuse limits::FAR;\nconst NEAR: u8 = 52;\nfn check() -> u8 { NEAR + FAR }\n",
    "rule.sh": "echo 61 # why\n",
    "c/limits.h": "#define FAR 71\n#define OTHER 99\nenum size { BIG = 72, SMALL = 2 };\n",
    "c/rule.c": (
        '#include "limits.h"\nstatic const int near = 73;\nint check(void) { return near + FAR + BIG; }\n'
    ),
    "rb/limits.rb": "module Limits\n  FAR = 81\nend\n",
    "rb/rule.rb": (
        "require_relative 'limits'\nclass Rule\n  NEAR = 82\n"
        "  def check\n    NEAR + Limits::FAR\n  end\nend\n"
    ),
    "cs/Limits.cs": "class Limits {\n  public const int Far = 101;\n}\n",
    "cs/Rule.cs": "class Rule {\n  const int Near = 102;\n  int Check() { return Near + Limits.Far; }\n}\n",
}
# Anchors are stored for good. If this fails, restore the digest, or add a version and keep checking v1.
PINNED = {
    "py/rule.py::Rule.check": "v1:1cede1a33a3f6f1701eea3346f4eae92c38d7896c4c7c495f235d039",
    "py/rule.py": "v1:5ec38f902092eecd6f4eae92c4c7c495f235d039",
    "ts/rule.ts::check": "v1:c8e3f3bf01f8f11922cbe5ca4b0cdfbaeeabe096",
    "go/rule.go::Check": "v1:fb2e2daae1e15b15b79adda5fea31a17",
    "java/p/Rule.java::Rule.check": "v1:74d7bcba7355c17e7f8543df926726ad",
    "rs/src/lib.rs::check": "v1:f3a02a738d926da95f28199f6de82756",
    "rule.sh": "v1:4fae436b08d35442",
    "c/rule.c::check": "v1:4ee527ea141909463deef0169fd5bfeefd8f1188",
    "rb/rule.rb::Rule.check": "v1:56ecf0e90e478173b91f889cde2cc229",
    "cs/Rule.cs::Rule.Check": "v1:2ae6a24058e3dca53db3a301519a07d6",
}


@pytest.fixture
def project(tmp_path):
    return Folder(tmp_path).write(FILES).commit()


def anchor_of(layout, reference):
    with open_view(layout) as view:
        return anchor_in(view.source, reference)


def failing(project):
    with open_view(find_layout(start=project.path)) as view:
        code = working_code(view.source)
        return {each for each, anchor in PINNED.items() if not code.holds(each, parse_anchor(anchor))}


def test_anchors_are_what_every_earlier_okf_wrote(project):
    layout = find_layout(start=project.path)
    assert {reference: anchor_of(layout, reference) for reference in PINNED} == PINNED


def test_what_is_not_there_has_no_anchor(project):
    layout = find_layout(start=project.path)
    assert [anchor_of(layout, each) for each in ("py/rule.py::gone", "gone.py", "../x.py")] == [None] * 3


def test_each_constant_that_a_symbol_uses_counts_and_no_other(project):
    users = {1: "py/rule.py::Rule.check", 2: "ts/", 3: "go/", 4: "java/", 5: "rs/", 6: "rule.sh"}
    users |= {7: "c/", 8: "rb/", 10: "cs/"}
    values = [(path, int(value)) for path, text in FILES.items() for value in re.findall(r"\d\d+", text)]
    for path, value in values:
        project.replace(path, str(value), "7")
        expected = {each for each in PINNED if each.startswith(users.get(value // 10, "none"))}
        assert failing(project) - {"py/rule.py"} == expected, (path, value)
        project.write({path: FILES[path]})
    assert len(values) == 32


def test_constants_may_move_to_other_files(project):
    project.git("mv", "py/limits.py", "py/bounds.py")
    project.replace("py/rule.py", "import limits", "import bounds as limits")
    project.replace("py/rule.py", "from .limits import", "from .bounds import NEAR,")
    project.replace("py/rule.py", "NEAR = 14\n", "")
    project.replace("py/bounds.py", "OTHER = 90", "NEAR = 14")
    assert failing(project) == {"py/rule.py"}


def test_a_namesake_of_a_changed_constant_hides_nothing(project):
    project.write({"py/elsewhere.py": "FAR = 11\nNEAR = 14\n"}).replace("py/rule.py", "NEAR = 14", "NEAR = 7")
    assert "py/rule.py::Rule.check" in failing(project)


def test_an_anchor_holds_under_a_resolver_that_sees_more_or_less(project, monkeypatch):
    layout, reference = find_layout(start=project.path), "go/rule.go::Check"
    with monkeypatch.context() as blind:
        blind.setattr(Code, "_dependencies", lambda self, path: [])
        poorer = anchor_of(layout, reference)
        assert poorer != PINNED[reference] and reference not in failing(project)
    with open_view(layout) as view:
        assert working_code(view.source).holds(reference, parse_anchor(poorer))


@pytest.mark.parametrize(
    "reference",
    [
        "a/b.py",
        "a/b.py::C.d",
        "a-go/main.go",
        ".github/x.js::index",
        "con/a.ts::A.#b",
        "a.b.ts::log",
        "a.js::b.js",
    ],
)
def test_a_concepts_id_leads_back_to_its_code(reference):
    path, _, name = reference.partition("::")
    assert reference in references_for(Naming("code", [path], {}).concept(path, name), "code")
