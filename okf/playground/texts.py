"""What the pages show of each concept's body, fields and, if asked, source."""

from collections.abc import Mapping, Sequence
from functools import partial

from okf.code.languages import language_of
from okf.code.source import Source
from okf.format.markdown import split_block
from okf.format.model import CODE_PRODUCER, Node, Site
from okf.format.names import ConceptId
from okf.format.secrets import redact
from okf.format.targets import path_target, wiki_target
from okf.format.yaml_text import dump_fields
from okf.playground.facts import Number, Text, Texts, Token
from okf.playground.progress import with_progress
from okf.playground.prose import CLOSE, prose_of
from okf.read.graph import Graph

_SHOWN_ELSEWHERE = frozenset(("type", "title", "description", "links"))


def texts_of(
    graph: Graph,
    site: Site,
    nodes: Sequence[Node],
    numbers: Mapping[ConceptId, Number],
    source: Source | None,
) -> Texts:
    def locate(origin: ConceptId, destination: str, is_wikilink: bool) -> Number | None:
        names = (wiki_target if is_wikilink else path_target)(destination, origin, site).names
        named = graph.named(names)
        meant = next((named[name] for name in names if named[name]), ())
        return numbers.get(meant[0].id) if len(meant) == 1 else None

    # A concept may name any file, such as `.env`, as its code.
    paths = sorted({node.path for node in nodes if node.code and language_of(node.path)})
    spans = source.spans(paths) if source else {}
    rows = []
    for node in with_progress("Rendering concepts", nodes):
        body, fields = _written(graph, node)
        lines = [(span.first, span.last) for span in spans.get(node.path, ()) if span.name == node.symbol]
        rows.append(Text(_untitled(prose_of(body, partial(locate, node.id)), node), fields, tuple(lines)))
    files = ((path, source.lines(path)) for path in paths) if source else ()
    return Texts(rows, {path: redact("\n".join(lines)) for path, lines in files if lines is not None})


def _written(graph: Graph, node: Node) -> tuple[str, str]:
    """The body and the fields, without the generated lists that only restate edges."""
    if node.generated_by == CODE_PRODUCER:
        body, fields = graph.body(node.id), {}
    else:
        document = graph.document(node.id)
        body = document.body
        fields = {key: value for key, value in document.frontmatter.items() if key not in _SHOWN_ELSEWHERE}
    if (node.code or node.type == "Catalog") and (parts := split_block(body)):
        kept = "" if node.type == "Catalog" else parts.block.rpartition("\n\nSource: [")[0] or parts.block
        body = f"{parts.before}\n{kept}\n\n{parts.after}"
    return body, redact(dump_fields(fields)) if fields else ""


def _untitled(tokens: list[Token], node: Node) -> list[Token]:
    """A page shows the title itself."""
    for heading in ([("h3",), node.title, CLOSE], [("h3",), ("code",), node.title, CLOSE, CLOSE]):
        if tokens[: len(heading)] == heading:
            return tokens[len(heading) :]
    return tokens
