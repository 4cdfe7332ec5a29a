"""What can be wrong with a concept, judged from its own file."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from msgspec import Struct

from okf.bundle.files import read_bytes
from okf.bundle.layout import Layout
from okf.format.body import code_blocks_under
from okf.format.concept import Concept
from okf.format.frontmatter import field_lines
from okf.format.mentions import MAX_RELS, FieldPath, Mention, malformed_entries
from okf.format.names import is_catalog
from okf.format.problems import Problem, Severity
from okf.format.record import text_of
from okf.format.targets import leaves_root
from okf.ontology.check import check_fields
from okf.ontology.ontology import Ontology
from okf.query.stale_checks import parse_moment
from okf.read.rung import load_concept


class Finding(Struct, frozen=True):
    """`path` is relative to the bundle."""

    severity: Severity
    code: str
    path: str
    line: int
    message: str


class Checked(NamedTuple):
    """A file's own problems, and the pointers that only the whole graph can judge."""

    problems: list[Problem]
    mentions: tuple[Mention, ...] = ()


def check_file(within: tuple[Layout, Ontology], path: str) -> Checked:
    layout, ontology = within
    concept = load_concept(layout, path)
    if isinstance(concept, Problem):
        return Checked([concept])
    problems, line_of = list(concept.problems), line_finder(layout, path)
    for severity, code, field, message in (*_envelope(concept), *_shape(concept, layout)):
        problems.append(Problem(severity, code, line_of(field), message))
    if concept.document.frontmatter.get("type") and not is_catalog(concept.record.node.id):
        problems += check_fields(ontology, concept.document.frontmatter)
    return Checked(problems, concept.mentions)


def line_finder(layout: Layout, path: str) -> Callable[[FieldPath], int]:
    """The file is read once, when a line is first asked for."""
    lines = cache(lambda: field_lines(read_bytes(layout, path)))
    return lambda field: lines()(field) if field else 1


_Found = tuple[Severity, str, FieldPath, str]


def _envelope(concept: Concept) -> Iterator[_Found]:
    fields = concept.document.frontmatter
    if is_catalog(concept.record.node.id):
        return
    if not concept.has_frontmatter:
        yield "warning", "no-frontmatter", (), "no frontmatter, so it reads as a Document"
        return
    if not text_of(fields.get("type")):
        yield "error", "missing-type", (), "the frontmatter has no `type`"
    if not text_of(fields.get("title")):
        yield "warning", "missing-title", (), f'no `title`, so it reads as "{concept.record.node.title}"'


def _shape(concept: Concept, layout: Layout) -> Iterator[_Found]:
    node, fields = concept.record.node, concept.document.frontmatter
    for field in malformed_entries(fields):
        yield (
            "warning",
            "malformed-link",
            field,
            f"a `links` entry needs one `target`, and {MAX_RELS} rels at most",
        )
    if node.type == "Edge":
        for key in ("from", "rel", "to"):
            if not text_of(fields.get(key)):
                yield "error", "incomplete-edge", (), f"an Edge needs `{key}`"
    path = text_of(fields.get("code")).partition("::")[0]
    is_path = node.code or path.startswith(("..", "/"))
    if path and is_path and (leaves_root(path) or not layout.holds(layout.repository / path)):
        yield "error", "path-escapes", ("code",), f"`code: {path}` leaves the repository"
    if node.stale_after[:4].isdigit() and not parse_moment(node.stale_after):  # the schema checks the rest
        yield (
            "warning",
            "bad-date",
            ("stale_after",),
            f"`stale_after: {node.stale_after}` is not like 2030-01-31",
        )
    if node.type == "Attested Computation":
        places = code_blocks_under(concept.document.body, "Computation") + bool(fields.get("computation"))
        if places != 1:
            message = "needs one code block under `# Computation`, or else a `computation` file"
            yield "warning", "computation-shape", (), message
