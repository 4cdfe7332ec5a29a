"""A session's changes in words, for its commit and its pull request."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from okf.bundle.layout import Layout
from okf.format.concept import Concept
from okf.format.markdown import code_span, one_line, shorten
from okf.format.model import CODE_PRODUCER
from okf.format.record import text_of
from okf.format.secrets import redact
from okf.query.findings import Finding
from okf.write.sessions.inspection import concepts_of
from okf.write.sessions.records import Record
from okf.write.sessions.work import Edit

_MAX_LINES = 60  # of one section; a forge limits the length of a description
_MAX_TEXT = 120
_SKIPS_CHECKS = re.compile(r"\[((?:skip|no|ci|actions)[ _-](?:skip|ci|actions))\]", re.IGNORECASE)


class Summary(NamedTuple):
    title: str
    description: str

    @property
    def commit_message(self) -> str:
        return f"{self.title}\n\n{_disarmed(self.description)}"


def summarise(layout: Layout, record: Record, edits: Sequence[Edit], warnings: Sequence[Finding]) -> Summary:
    """Users' text stands in code spans, where a forge acts on no @name, #number or /command."""
    concepts, edges, others, headlines, regenerated = [], [], [], [], 0
    for edit in edits:
        old, new = concepts_of(layout, edit)
        verb = "Add" if edit.old is None else "Remove" if edit.new is None else "Change"
        concept = new or old
        if not concept:
            others.append(f"{verb} {_span(edit.path)}")
            continue
        node = concept.record.node
        if node.generated_by == CODE_PRODUCER:
            regenerated += 1
            continue
        headlines.append((node.type == "Edge", f"{verb} {node.title}"))
        if node.type == "Edge":
            verb = "Retract" if new and new.document.frontmatter.get("retracted") is True else verb
            edges += [f"{verb} {edge}" for edge in _edges(concept)]
            continue
        concepts.append(f"{verb} {_span(node.type)} {_span(node.title)} in {_span(edit.path)}")
        had, has = _edges(old), _edges(new)
        edges += [f"Add {edge}" for edge in sorted(has - had)] + [
            f"Remove {edge}" for edge in sorted(had - has)
        ]
    if regenerated:
        others.append(f"Generated code concepts: {regenerated}")
    said = [f"{_span(f'{each.path}:{each.line}')} {_span(each.message)}" for each in warnings]
    sections = {"Concepts": concepts, "Edges": edges, "Other files": others, "Warnings": said}
    lines = [f"Written by {_span(record.actor)} in session `{record.id}`.", *_sections(sections)]
    first = min(headlines, key=lambda pair: pair[0])[1] if headlines else f"Change {edits[0].path}"
    more = f" and {len(edits) - 1} more" if len(edits) > 1 else ""
    texts = _disarmed(shorten(redact(one_line(first)), 60)) + more, "\n".join(lines) + "\n"
    return Summary(*(text.encode(errors="replace").decode() for text in texts))  # a path may not be UTF-8


def _disarmed(text: str) -> str:
    """In a commit message, even in a code span, `[skip ci]` stops the checks and `fixes #1` ends an issue."""
    return re.sub(r"#(?=\d)", "# ", _SKIPS_CHECKS.sub(r"(\1)", text))


def _sections(sections: dict[str, list[str]]) -> Iterator[str]:
    for heading, lines in sections.items():
        if lines:
            yield from ("", f"**{heading}**", "", *(f"- {line}" for line in lines[:_MAX_LINES]))
        if len(lines) > _MAX_LINES:
            yield f"- and {len(lines) - _MAX_LINES} more"


def _edges(concept: Concept | None) -> set[str]:
    if not concept:
        return set()
    node, fields = concept.record.node, concept.document.frontmatter
    if node.type == "Edge":
        return {_edge(*(text_of(fields.get(key)) for key in ("from", "rel", "to")))}
    return {_edge(node.id, each.rel, each.text) for each in concept.mentions if each.field and each.rel}


def _edge(source: str, rel: str, target: str) -> str:
    return " ".join(_span(part.removeprefix("/").removesuffix(".md")) for part in (source, rel, target))


def _span(text: str) -> str:
    return code_span(shorten(redact(text), _MAX_TEXT))
