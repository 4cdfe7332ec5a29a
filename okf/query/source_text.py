"""The live source of a pack's root as Markdown: whole, or in outline."""

from collections.abc import Iterator, Sequence

from okf.code.facts import Span
from okf.code.languages import language_of
from okf.format.markdown import code_span, fenced
from okf.format.model import Node
from okf.query.view import View

# A longer file or class is given as an outline: in full it would bury the rest of the pack.
MAX_WHOLE_LINES = 300
_OUTLINE_HEAD_LINES = 30
_OUTLINE_WIDTH = 200


def source_text(view: View, root: Node) -> Iterator[str]:
    language = language_of(root.path)  # a concept may name any file, such as `.env`, as its code
    lines = view.source.lines(root.path) if view.source and language else None
    if not view.source or not language or lines is None:
        return
    spans = view.source.spans([root.path]).get(root.path, ())
    own = (
        [span for span in spans if span.name == root.symbol] if root.symbol else [Span("", 1, 1, len(lines))]
    )
    for span in own:
        inner = [other for other in spans if other is not span and span.first <= other.first <= span.last]
        if span.last - span.first < MAX_WHOLE_LINES or (root.symbol and not inner):
            yield fenced("\n".join(lines[span.first - 1 : span.last]), language)
        else:
            yield f"Lines {span.first} to {span.last} of {code_span(root.path)}, in outline:"
            yield fenced(_outline(lines, span, inner), language)


def _outline(lines: Sequence[str], span: Span, inner: Sequence[Span]) -> str:
    """The start of the code, then the declaration of each thing directly in it."""
    head_end = min([span.first + _OUTLINE_HEAD_LINES, *(other.first for other in inner)])
    rows = [f"{number:>5}  {lines[number - 1]}" for number in range(span.first, head_end)] + ["    …"]
    covered = 0
    for other in sorted(inner, key=lambda other: (other.first, -other.last)):
        if other.first > covered:
            rows.append(f"{other.line:>5}  {_declaration(lines[other.line - 1 : other.last])}")
            covered = other.last
    return "\n".join(row[:_OUTLINE_WIDTH].rstrip() for row in rows)


def _declaration(lines: Sequence[str]) -> str:
    """The first line, joined with those that its parentheses run over."""
    text = lines[0]
    for line in lines[1:]:
        if text.count("(") <= text.count(")") or len(text) > _OUTLINE_WIDTH:
            break
        text += " " * text.endswith(",") + line.strip()
    return text.replace(", )", ")")
