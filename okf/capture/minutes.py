"""What each line of a meeting's notes is about, by the heading or label that it stands under."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec import structs

from okf.capture.pages import Block
from okf.capture.records import pick, plain_key

Topic = Literal["decision", "action", "attendee", "date", "other"]
_TOPICS: dict[Topic, str] = {
    "decision": r"(key )?decisions?( made| taken| log)?|decided|agreed|agreements|resolutions?|resolved",
    "action": r"(new )?actions?([ -](items?|points?))?|next steps|to[ -]?dos?|follow[ -]?ups?|tasks",
    "attendee": r"attendees|attendance|attending|participants|present",
    "date": r"date|when|date (and|&) time",
    "other": r"agenda|notes|discussion|summary|transcript|minutes|absent|regrets|(open )?questions",
}


class Entry(NamedTuple):
    topic: Topic
    block: Block


def topic_of(label: str) -> Topic | None:
    label = re.sub(r"^[\W\d_]+|\s?\(.*|[\W_]+$", "", label[:80].lower())
    return next((topic for topic, pattern in _TOPICS.items() if re.fullmatch(pattern, label)), None)


def entries_of(blocks: Sequence[Block]) -> Iterator[Entry]:
    """A heading holds until the next of its level, and a label like `Decisions:` for its list."""
    headings: list[tuple[int, Topic | None]] = []
    start = 0
    for index, block in enumerate([*blocks, Block("heading")]):
        if block.kind != "heading":
            continue
        label = next((topic for _, topic in reversed(headings) if topic), None)
        yield from _in_section(blocks[start:index], label or "other")
        headings = [
            *(each for each in headings if each[0] < block.level),
            (block.level, topic_of(block.text)),
        ]
        start = index + 1


def _in_section(blocks: Sequence[Block], heading: Topic) -> Iterator[Entry]:
    topic, depth, used = heading, 1, False
    columns: list[str] = []
    has_list = any(block.kind in ("item", "row") for block in blocks)
    for block in (block for block in blocks if block.kind != "code"):
        if block.kind == "row":
            cells = block.text.split("\t")
            if columns:
                yield Entry(topic, _from_row(columns, cells))
            columns = columns or list(map(plain_key, cells))
            continue
        columns = []
        if block.level < depth and (used or block.kind == "item"):
            topic, depth, used = heading, 1, False
        for part in _cut_at_labels(block):
            label, colon, rest = part.text.partition(":")
            said = topic_of(label)
            if said and rest.strip():
                yield Entry(said, structs.replace(part, text=rest.strip()))
            elif said:
                topic, depth, used = said, block.level + 1 if part.kind == "item" else 1, False
            elif part.kind == "item" and part.level == depth:
                used = True
                yield Entry(topic, part)
            elif part.kind == "text" and not part.level and not (has_list or (colon and not rest)):
                used = True
                lines = part.text.split("\n")
                is_wrapped = any(line[:1].islower() for line in lines)
                yield from (Entry(topic, Block("text", 0, t)) for t in ([part.text] if is_wrapped else lines))


def _cut_at_labels(block: Block) -> Iterator[Block]:
    """Plain notes leave no blank line around a label, so Markdown joins it to its neighbours."""
    parts: list[list[str]] = [[]]
    for line in block.text.split("\n"):
        if topic_of(line.partition(":")[0]):
            parts += [[line], []]
        else:
            parts[-1].append(line)
    for index, lines in enumerate(filter(None, parts)):
        yield Block("text", 0, "\n".join(lines)) if index else structs.replace(block, text="\n".join(lines))


def _from_row(columns: Sequence[str], cells: Sequence[str]) -> Block:
    row = dict(zip(columns, map(str.strip, cells), strict=False))
    text = pick(row, "action", "actionitem", "task", "decision", "item", "what") or max(cells, key=len)
    labels = {
        "owner": pick(row, "owner", "assignee", "who"),
        "due": pick(row, "due", "duedate", "deadline", "when"),
    }
    more = "".join(f" ({label}: {value})" for label, value in labels.items() if value)
    return Block("row", 0, text + more, ticked=row.get("status", "").lower() == "done")
