"""The code Producer: a file's outline and dependencies, as concepts.

Every list is in source order and holds names only, with an unchanging line between entries, so that
branches whose source merges also merge their concepts.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from msgspec import Struct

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
from okf.format.yaml_text import scalar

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
_RANKS = {rel: rank for rank, rel in enumerate(_HEADINGS)}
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
    target: Callable[[str, str], tuple[ConceptId, str, str]]  # `_target`, with a memory

    @classmethod
    def of(cls, layout: Layout, naming: Naming) -> "Shape":
        settings = layout.settings.code
        to_repository = "../" * len(layout.root.relative_to(layout.repository).parts)
        target = lru_cache(maxsize=4096)(partial(_target, naming))
        return cls(naming, to_repository, matcher(settings.symbols), settings.edges == "concepts", target)


class _Out(Struct, frozen=True, gc=False):
    rel: str
    path: str
    name: str
    basis: str


def drafts_of(
    path: str, outline: Outline, dependencies: Iterable[Dependency], shape: Shape
) -> Iterator[Draft]:
    """The file's own concept, and then those in the folder of its symbols."""
    symbols = outline.symbols if shape.has_symbols(path) else ()
    outbound = _outbound(path, symbols, dependencies, shape)
    yield _Drafter(path, "", shape).draft(Symbol("", "Class", "", outline.doc), outbound[""])
    if symbols:
        drafter = _Drafter(path, symbols[0].name, shape)
        for symbol in symbols:
            yield drafter.draft(symbol, outbound[symbol.name])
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
        widened = source != edge.source or name != edge.name
        if widened and edge.path == path:
            continue
        rel = "references" if widened and edge.rel in ("inherits", "implements", "overrides") else edge.rel
        if found[source].setdefault((rel, edge.path, name), edge.basis) != "resolved":
            found[source][rel, edge.path, name] = edge.basis
    return {
        source: sorted([_Out(*key, basis) for key, basis in edges.items()], key=lambda out: _RANKS[out.rel])
        for source, edges in found.items()
    }


class _Drafter:
    """Drafts those of a file's concepts that lie beside the one of `name`, and so spell their links alike."""

    def __init__(self, path: str, name: str, shape: Shape) -> None:
        self._path = path
        self._naming = shape.naming
        self._target = shape.target
        self._here = shape.naming.concept(path, name)
        self._language = language_of(path) or ""
        self._source = f"Source: [{code_span(path)}]({relative_url(self._here, shape.to_repository + path)})"
        self._written: dict[_Out, tuple[str, str]] = {}

    def draft(self, symbol: Symbol, edges: list[_Out]) -> Draft:
        path, name = self._path, symbol.name
        fields = {"type": symbol.type if name else "SourceFile", "title": name or path}
        if summary := symbol.doc and one_line(symbol.doc.partition("\n\n")[0]):
            fields["description"] = shorten(summary, _DESCRIPTION_LENGTH)
        fields["code"] = f"{path}::{name}" if name else path
        fields["language"] = self._language

        parts = [f"# {code_span(name or path)}"]
        if symbol.signature:
            parts.append(fenced(symbol.signature, self._language))
        if symbol.doc.strip():
            parts.append(_doc(symbol.doc))
        parts.append(self._source)
        links, rel = [], ""
        for edge in edges:
            if edge.rel != rel:
                rel = edge.rel
                parts.append(f"## {_HEADINGS[rel]}")
            link, entry = self._written.get(edge) or self._write(edge)
            links.append(link)
            parts.append(entry)
        return Draft(self._naming.concept(path, name), fields, "\n\n".join(parts), "".join(links))

    def _write(self, edge: _Out) -> tuple[str, str]:
        """An edge as the frontmatter has it, and as the body does."""
        target, in_yaml, label = self._target(edge.path, edge.name)
        link = f"  - target: {in_yaml}\n    rel: {edge.rel}\n"
        entry = "- " + link_to(self._here, target, label)
        if edge.name and edge.path != self._path:
            entry += " in " + self._target(edge.path, "")[2]
        if edge.basis != "resolved":
            link += f"    basis: {edge.basis}\n"
            entry += f" ({edge.basis})"
        self._written[edge] = link, entry
        return link, entry


def _target(naming: Naming, path: str, name: str) -> tuple[ConceptId, str, str]:
    """A concept, its path in YAML, and its label in Markdown."""
    concept = naming.concept(path, name)
    return concept, scalar(f"/{concept}.md"), code_span(name or path)


def _doc(doc: str) -> str:
    """Plain paragraphs as escaped prose; anything with a layout of its own as it was typed."""
    lines = doc.strip().split("\n")
    if all(not line or line[0].isalpha() or line[0] in _PROSE_STARTS for line in lines):
        return "\n".join(map(prose, lines))
    return fenced("\n".join(f" {line}" if line[:7] in ("<" * 7, ">" * 7) else line for line in lines), "text")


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
