"""A Markdown page that people wrote, as a flat list of blocks."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from okf.capture.inputs import Inputs, UnusableError
from okf.format.body import events
from okf.format.bullets import with_markdown_lists
from okf.format.frontmatter import parse_envelope
from okf.format.markdown import code_span, one_line, prose
from okf.format.problems import UnreadableError
from okf.format.record import text_of
from okf.format.secrets import redact

_MAX_BYTES = 4 * 1024 * 1024

Kind = Literal["heading", "text", "item", "row", "code"]
_OPENS: dict[str, Kind] = {
    "Heading": "heading",
    "Paragraph": "text",
    "Item": "item",
    "TableHead": "row",
    "TableRow": "row",
    "CodeBlock": "code",
}


class Block(Struct):
    """`level` is a heading's, or how deep in lists the block is. A row's cells are parted by tabs."""

    kind: Kind
    level: int = 0
    text: str = ""  # without markup, but for the backticks of code spans
    links: list[str] = []
    ticked: bool = False


class Section(NamedTuple):
    """`headings` are its own and those above it, outermost first, in lower case."""

    headings: tuple[str, ...]
    blocks: list[Block]


class Page(NamedTuple):
    fields: dict[str, Any]  # the frontmatter, with keys in lower case
    blocks: list[Block]

    @property
    def title(self) -> str:
        heading = next((block.text for block in self.blocks if block.kind == "heading"), "")
        return text_of(self.fields.get("title")) or one_line(heading.replace("`", ""))

    @property
    def below_title(self) -> list[Block]:
        has_title = self.blocks and self.blocks[0].kind == "heading" and self.blocks[0].level == 1
        return self.blocks[1:] if has_title else self.blocks

    def sections(self) -> Iterator[Section]:
        above: list[Block] = []
        section = Section((), [])
        for block in self.blocks:
            if block.kind == "heading":
                yield section
                above = [*(each for each in above if each.level < block.level), block]
                section = Section(tuple(one_line(each.text).lower().strip(" :") for each in above), [])
            else:
                section.blocks.append(block)
        yield section


def page_paths(inputs: Inputs) -> list[str]:
    return [path for path in inputs.paths if path.lower().endswith((".md", ".markdown", ".mdx"))]


def page_at(inputs: Inputs, path: str) -> Page:
    return read_page(inputs.text(path, _MAX_BYTES))


def read_page(text: str) -> Page:
    if len(text) > _MAX_BYTES:
        raise UnusableError(f"larger than {_MAX_BYTES >> 20} MiB")
    try:
        envelope = parse_envelope(text.replace("\N{NO-BREAK SPACE}", " ").encode())
    except UnreadableError as error:
        raise UnusableError(str(error)) from None
    fields = {str(key).lower(): value for key, value in (envelope.fields or {}).items()}
    return Page(fields, blocks_of(with_markdown_lists(envelope.body)))


def blocks_of(markdown: str) -> list[Block]:
    blocks, depth = [Block("text")], 0
    pieces: list[list[str]] = [[]]  # of each block's text
    for event, content, _, _ in events(markdown):
        if event not in ("Start", "End"):
            blocks[-1].ticked |= event == "TaskListMarker" and content
            pieces[-1] += filter(None, [_words(event, content)])
            continue
        tag, detail = next(iter(content.items())) if isinstance(content, dict) else (content, {})
        if tag == "List":
            depth += 1 if event == "Start" else -1
        elif (event, tag) == ("End", "TableCell"):
            pieces[-1].append("\t")
        elif (event, tag) == ("Start", "Link"):
            blocks[-1].links.append(detail["dest_url"])
        elif tag in _OPENS and not (tag == "Paragraph" and blocks[-1].kind == "item" and not pieces[-1]):
            kind = _OPENS[tag] if event == "Start" else "text"
            blocks.append(Block(kind, int(str(detail["level"])[-1]) if kind == "heading" else depth))
            pieces.append([])
    for block, parts in zip(blocks, pieces, strict=True):
        block.text = "".join(parts)
    return [block for block in blocks if block.text.strip()]


def _words(event: str, content: Any) -> str:
    if event == "Text":
        return str(content).replace("\t", " ")
    if event == "Code":
        return code_span(content)
    if event == "InlineHtml":
        return " " if content.startswith("<br") else ""
    return "\n" * (event in ("SoftBreak", "HardBreak"))


def first_paragraph(blocks: Iterable[Block]) -> str:
    return next((one_line(block.text) for block in blocks if block.kind == "text"), "")


def restated(blocks: Iterable[Block]) -> str:
    """The words as inert Markdown. Links, images and code blocks are left to the source."""
    parts = []
    for block in blocks:
        text = prose(redact(block.text).strip("\t").replace("\t", "; "))
        if block.kind == "heading":
            parts.append(f"\n\n{'#' * max(block.level, 2)} {text}\n")
        elif block.kind == "text":
            parts.append(f"\n\n{text}\n")
        elif block.kind != "code":
            parts.append(f"\n{'  ' * (block.level > 1)}- {text}")
    return "".join(parts).replace("\n\n\n", "\n\n").strip()
