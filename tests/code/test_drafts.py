import pytest

from okf.bundle.layout import find_layout
from okf.code.drafts import CLAIM, Shape, drafts_of
from okf.code.facts import Dependency, Symbol
from okf.code.naming import Naming
from okf.code.parsing import Outline
from okf.format.draft import Draft, Notes, render
from okf.format.frontmatter import parse_envelope


@pytest.mark.parametrize("added", [(), ({"target": "/a.md", "rel": "cites", "pages": [1]}, "b.md")])
@pytest.mark.parametrize("other", ["src/b.py", "src/a, [b] 'é'.py"])
def test_links_come_out_as_the_general_yaml_writer_has_them(library, other, added):
    shape = Shape.of(find_layout(library.path), Naming("code", ["a.py", other], {}))
    outline = Outline("", tuple(Symbol(name, "Function", "", "") for name in "fg"))
    edges = [
        Dependency(name, "calls", other, "h", basis) for name, basis in (("f", "inferred"), ("g", "resolved"))
    ]
    bases = []
    for draft in drafts_of("a.py", outline, edges, shape):
        links = parse_envelope(render(draft, CLAIM)).fields["links"]
        general = Draft(draft.id, draft.fields | {"links": links}, draft.block)
        assert render(draft, CLAIM, Notes(links=added)) == render(general, CLAIM, Notes(links=added))
        bases.append([link.get("basis") for link in links])
    assert bases == [[None, None], ["inferred"], [None]]
