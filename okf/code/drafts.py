"""The code Producer: a file's outline and dependencies, as concepts.

Every list is in source order and holds names only, with an unchanging line between entries, so that
branches whose source merges also merge their concepts.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from okf.bundle.catalogs import symbol_folder
from okf.bundle.globs import matcher
from okf.bundle.layout import Layout
from okf.code.facts import Dependency, Symbol
from okf.code.languages import language_of
from okf.code.naming import Naming
from okf.code.parsing import Outline
from okf.format.draft import Claim, Draft
from okf.format.markdown import code_span, fenced, link_to, one_line, prose, relative_url, shorten
from okf.format.model import CODE_PRODUCER
from okf.format.names import ConceptId
from okf.format.portable import portable

# Raise this when the same source gives other bytes. An older okf then refuses to rewrite the layer.
GENERATOR = 1

_HEADINGS = {
    "inherits": "Inherits from",
    "implements": "Implements",
    "overrides": "Overrides",
    "imports": "Imports",
    "contains": "Contains",
    "calls": "Calls",
    "references": "References",
}
_KEYS = ("type", "title", "description", "code", "language", "from", "rel", "to", "basis")
CLAIM = Claim(CODE_PRODUCER, frozenset(_KEYS), frozenset(_HEADINGS), "resolved")
_DESCRIPTION_LENGTH = 200
_PROSE_STARTS = "\"'(`"


class Shape(NamedTuple):
    """How a repository wants its layer."""

    naming: Naming
    to_repository: str  # from the bundle root
    has_symbols: Callable[[str], bool]
    edge_concepts: bool

    @classmethod
    def of(cls, layout: Layout, naming: Naming) -> "Shape":
        settings = layout.settings.code
        to_repository = "../" * len(layout.root.relative_to(layout.repository).parts)
        return cls(naming, to_repository, matcher(settings.symbols), settings.edges == "concepts")


class _Out(NamedTuple):
    rel: str
    path: str
    name: str
    basis: str


def drafts_of(
    path: str, outline: Outline, dependencies: Iterable[Dependency], shape: Shape
) -> Iterator[Draft]:
    symbols = outline.symbols if shape.has_symbols(path) else ()
    outbound = _outbound(path, symbols, dependencies, shape)
    yield _draft(path, Symbol("", "Class", "", outline.doc), outbound[""], shape)
    for symbol in symbols:
        yield _draft(path, symbol, outbound[symbol.name], shape)
    if shape.edge_concepts:
        for name, edges in outbound.items():
            yield from (_edge_draft(path, name, edge, shape.naming) for edge in edges)


def _outbound(
    path: str, symbols: Iterable[Symbol], dependencies: Iterable[Dependency], shape: Shape
) -> dict[str, list[_Out]]:
    """The edges that leave the file ("") and each of its symbols."""
    found: dict[str, dict[tuple[str, str, str], str]] = {"": {}, **{symbol.name: {} for symbol in symbols}}
    for name in list(found)[1:]:
        holder = name.rpartition(".")[0]
        while holder not in found:
            holder = holder.rpartition(".")[0]
        found[holder]["contains", path, name] = "resolved"
    for edge in dependencies:
        source = edge.source if edge.source in found else ""
        name = edge.name if shape.has_symbols(edge.path) else ""
        widened = (source, name) != (edge.source, edge.name)
        if widened and edge.path == path:
            continue
        rel = "references" if widened and edge.rel in ("inherits", "implements", "overrides") else edge.rel
        if found[source].get((rel, edge.path, name)) != "resolved":
            found[source][rel, edge.path, name] = edge.basis
    order = list(_HEADINGS)
    return {
        source: sorted(
            (_Out(*key, basis) for key, basis in edges.items()), key=lambda out: order.index(out.rel)
        )
        for source, edges in found.items()
    }


def _draft(path: str, symbol: Symbol, edges: list[_Out], shape: Shape) -> Draft:
    concept, language = shape.naming.concept(path, symbol.name), language_of(path) or ""
    fields: dict[str, Any] = {
        "type": symbol.type if symbol.name else "SourceFile",
        "title": symbol.name or path,
    }
    if summary := one_line(symbol.doc.partition("\n\n")[0]):
        fields["description"] = shorten(summary, _DESCRIPTION_LENGTH)
    fields |= {"code": f"{path}::{symbol.name}" if symbol.name else path, "language": language, "links": []}

    source = shape.to_repository + path
    parts = [f"# {code_span(fields['title'])}"]
    if symbol.signature:
        parts.append(fenced(symbol.signature, language))
    if symbol.doc.strip():
        parts.append(_doc(symbol.doc))
    parts.append(f"Source: [{code_span(path)}]({relative_url(concept, source)})")
    rel = ""
    for edge in edges:
        target = shape.naming.concept(edge.path, edge.name)
        entry = {"target": f"/{target}.md", "rel": edge.rel}
        fields["links"].append(entry if edge.basis == "resolved" else {**entry, "basis": edge.basis})
        if edge.rel != rel:
            rel = edge.rel
            parts.append(f"## {_HEADINGS[rel]}")
        parts.append(_entry(concept, path, target, edge))
    return Draft(concept, fields, "\n\n".join(parts))


def _doc(doc: str) -> str:
    """Plain paragraphs as escaped prose; anything with a layout of its own as it was typed."""
    lines = doc.strip().split("\n")
    if all(not line or line[0].isalpha() or line[0] in _PROSE_STARTS for line in lines):
        return "\n".join(map(prose, lines))
    return fenced("\n".join(f" {line}" if line[:7] in ("<" * 7, ">" * 7) else line for line in lines), "text")


def _entry(concept: ConceptId, path: str, target: ConceptId, edge: _Out) -> str:
    entry = "- " + link_to(concept, target, code_span(edge.name or edge.path))
    if edge.name and edge.path != path:
        entry += f" in {code_span(edge.path)}"
    return entry if edge.basis == "resolved" else f"{entry} ({edge.basis})"


def _edge_draft(path: str, name: str, edge: _Out, naming: Naming) -> Draft:
    source, target = naming.concept(path, name), naming.concept(edge.path, edge.name)
    file_name = portable(f"{name}--{edge.rel}--{edge.name}--{edge.path}".lstrip("-"), clashes=True)
    concept = f"{symbol_folder(naming.file(path))}/{file_name}"
    ends = code_span(name or path), code_span(edge.name or edge.path)
    fields = {"type": "Edge", "title": f"{name or path} {edge.rel} {edge.name or edge.path}"}
    fields |= {"from": f"/{source}.md", "rel": edge.rel, "to": f"/{target}.md", "basis": edge.basis}
    return Draft(
        concept, fields, f"{link_to(concept, source, ends[0])} {edge.rel} {link_to(concept, target, ends[1])}"
    )
