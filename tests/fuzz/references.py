"""REFs, code references, member prefixes and frontmatter mentions. An input is text, or YAML."""

from contextlib import contextmanager
from functools import reduce
from operator import getitem

from okf.errors import InputError
from okf.format import names
from okf.format.concept import parse_concept
from okf.format.mentions import malformed_entries
from okf.format.targets import field_target
from okf.query.federation.view import open_federation
from okf.query.refs import matching, resolve
from tests.folders import CLOSE, FINES, LATE_FEE, LIBRARY, Folder, note
from tests.fuzz.links import SITES, stays_inside

FILES = LIBRARY | {
    "web/cart.ts": "export class Cart { total() { return 1 } }\n",
    "knowledge/rules/café fines.md": note("Fines: by the day", id="01ARZ3"),
    "knowledge/trace/loans/req-001.md": note("Lend", requirement_id="REQ-001"),
    "knowledge/trace/fines/req-001.md": note("Lend", requirement_id="REQ-001"),
    "knowledge/broken.md": b"---\n",
}
_REFS = [
    LATE_FEE,
    CLOSE,
    f"{FINES}:7",
    "Loan.close",
    "Cart::total",
    "web.Cart",
    "rules/café fines.md",
    "Lend",
]
_REFS += ["REQ-001", "loans/REQ-001", "01ARZ3", "./src/library/", "knowledge/rules", "broken", "[[Lend|it]]"]
_REFS += [f"north:{LATE_FEE}", "federation:south:/rules/index.md", "gone:x", "../../x::y", "C#.md"]
SEEDS = [
    *(ref.encode() for ref in _REFS),
    b"links:\n- a.md\n- {target: 'src/a.py::f', rel: [x, y], basis: inferred}\n- {to: 7}\nrel: {uses: [/b]}",
    b"type: Edge\nfrom: federation:m:a/b.py::C\nrel: r\nto: ../c\ncode: a/../b.py::f",
    b"sources: [a/b, {resource: ./c.md}]\nexecutor: {resource: /d}\nager_version: 1\nnodes: [e.md]",
]
WORDS = [
    *(
        "::",
        ":",
        ":1",
        ":0",
        ":999999999",
        "/",
        "\\",
        "../",
        "./",
        "//",
        ".",
        ".md",
        ".py",
        "#",
        "?",
        "%2e",
        "%00",
    ),
    *("north:", "south:", "gone:", "federation:", "knowledge/", "code/", "index", "C:", "[[", "]]", "|", " "),
    *(
        "late_fee",
        "fines.py",
        "Loan",
        "e\u0301",
        "\xa0",
        "\u200b",
        "\u0663",
        "\xb2",
        "\nlinks: ",
        "\ncode: ",
        "\n- ",
    ),
]


@contextmanager
def workspace(scratch):
    members = {name: scratch / name for name in ("north", "south", "gone")}
    for name in ("north", "south"):
        Folder(members[name]).write(FILES).commit().okf("init")
    with open_federation(members, home="north") as view:
        yield view


def check(view, data):
    text = data.decode(errors="surrogateescape")  # as a command line gives it
    if "\n" in text:
        _mentions_say_where_they_stand(data)
        return
    _resolves_or_says_why(view, text)
    _resolves_or_says_why(view.views["north"], text)
    text = data.decode(errors="ignore")
    for site in SITES:
        stays_inside(field_target(text, "a/b", site))
    for name in field_target(f"federation:m:{text}", "a/b", SITES[0]).names:
        assert names.member_of(name)[0] == "m" or not text


def _resolves_or_says_why(view, ref):
    try:
        node = resolve(view, ref)
    except InputError as error:
        assert all(each in view.members or len(matching(view, each)) == 1 for each in error.candidates)
        assert bool(error.candidates) or error.code != "ambiguous-reference"
        return
    assert resolve(view, node.ref) == resolve(view, node.id) == resolve(view, f" {ref}\t") == node


def _mentions_say_where_they_stand(front):
    try:
        concept = parse_concept("a/b", b"---\n" + front + b"\n---\n", SITES[1])
    except InputError:
        return
    fields = concept.document.frontmatter
    assert not concept.record.node.path.startswith(("/", "../"))
    for mention in concept.mentions:
        stays_inside(mention.target)
        if mention.field and mention.rel:
            assert str(reduce(getitem, mention.field, fields)) == mention.text
    for field in malformed_entries(fields):
        assert not isinstance(reduce(getitem, field, fields), str)
