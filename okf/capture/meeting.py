"""Notes or a transcript of a meeting, with the decisions and action items that it labels as such."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from posixpath import basename, splitext
from typing import Literal, NamedTuple

from msgspec import structs

from okf.capture.dates import DateError, Order, date_in
from okf.capture.given import Given, names_of, pick, plain_key
from okf.capture.harvest import Fact, Harvest
from okf.capture.inputs import Inputs, UnusableError
from okf.capture.named import keyed, ticket_keys, tie_to_code
from okf.capture.pages import Block, Page, restated
from okf.capture.producer import Capture, Gathered
from okf.capture.transcripts import read_notes
from okf.format.markdown import one_line, shorten
from okf.format.portable import slug
from okf.format.record import text_of

CAPTURE = Capture(
    "meeting",
    ("date", "attendees", "status", "owner", "due"),
    ("decides", "originates_from", "governs", "tracks", "related_to"),
)

Topic = Literal["decision", "action", "attendee", "date", "other"]
_TOPICS: dict[Topic, str] = {
    "decision": r"(key )?decisions?( made| taken| log)?|decided|agreed|agreements|resolutions?|resolved",
    "action": r"(new )?actions?([ -](items?|points?))?|next steps|to[ -]?dos?|follow[ -]?ups?|tasks",
    "attendee": r"attendees|attendance|attending|participants|present",
    "date": r"date|when|date (and|&) time",
    "other": r"agenda|notes|discussion|summary|transcript|minutes|absent|regrets|(open )?questions",
}
_NOTHING = re.compile(r"(?i)\W*(none|n/?a|tbd|nothing|no (decisions|actions|action items)( \w+)?)?\W*")
_OWNER = re.compile(
    r"(?i:owner|assignee): *@?(\w[\w .-]{0,40}\w)|(?<![\w`])@([\w-]+)"
    r"|^\[?([A-Z][\w.-]*(?: [A-Z][\w.-]*)?)(?:\]|:| [-–—] | will )"
)
_DUE = re.compile(r"(?i)\b(?:due|by|before|deadline)\b(.{0,30})")
_TITLE_LENGTH = 100


class _Entry(NamedTuple):
    topic: Topic
    block: Block


def gather(inputs: Inputs, files: Sequence[Given], *, date: str = "", order: Order | None = None) -> Gathered:
    harvest, covered = Harvest(), set()
    for file in files:
        with harvest.reading(file.source):
            covered.add(_meeting(inputs, harvest, file, date, order).source)
    return Gathered(CAPTURE, harvest, covered.__contains__, keys_are_local=True)


def _meeting(inputs: Inputs, harvest: Harvest, file: Given, date: str, order: Order | None) -> Fact:
    page, speakers = read_notes(file.text)
    if not page.blocks:
        raise UnusableError("it holds no notes")
    entries = list(_entries(page.blocks))
    stem = splitext(basename(file.source))[0]
    title = _title(page) or stem
    date = date or _date(page, entries, [title, stem], order)
    key = title if date in title else f"{date} {title}"
    # A name from elsewhere, such as notes.txt, may serve for one meeting after another.
    source = file.source if file.is_inside else f"{file.source}#{slug(key)}"
    meeting = _fact(harvest, "Meeting", title, source, key)
    attendees = names_of(pick(page.fields, "attendees", "participants"))
    attendees += [name for topic, block in entries if topic == "attendee" for name in _people(block.text)]
    meeting.fields |= {"date": date, "attendees": list(dict.fromkeys(attendees or speakers))}
    meeting.body = restated(page.below_title)
    tie_to_code(inputs, meeting, "related_to", page.blocks)
    for topic, block in entries:
        if topic in ("decision", "action") and not _NOTHING.fullmatch(block.text):
            _outcome(inputs, harvest, meeting, _Entry(topic, block), order)
    return meeting


def _fact(harvest: Harvest, type: str, title: str, source: str, key: str) -> Fact:
    fact = harvest.fact(type, title, source, key=key)
    return fact if fact.source == source else harvest.fact(type, title, source, key=f"{key} {source}")


def _title(page: Page) -> str:
    first = page.blocks[0]
    line = first.text.partition("\n")[0].strip()
    is_title = first.kind in ("heading", "text") and len(line) <= _TITLE_LENGTH and not _topic(line)
    is_title = is_title and (first.kind == "heading" or not re.search(r": |\.$", line))
    return text_of(page.fields.get("title")) or one_line(line) * is_title


def _date(page: Page, entries: Sequence[_Entry], names: Sequence[str], order: Order | None) -> str:
    labelled = [block.text for topic, block in entries if topic == "date"]
    opening = [line for block in page.blocks[:2] for line in block.text.split("\n")[:3] if len(line) < 40]
    doubt = None
    for text in (text_of(page.fields.get("date")), *labelled[:1], *names, *opening):
        try:
            if date := date_in(text, order):
                return date
        except DateError as error:
            doubt = doubt or error
    if doubt:
        raise UnusableError(f"{doubt}. Give --date YYYY-MM-DD")
    return ""


def _topic(label: str) -> Topic | None:
    label = re.sub(r"^[\W\d_]+|\s?\(.*|[\W_]+$", "", label[:80].lower())
    return next((topic for topic, pattern in _TOPICS.items() if re.fullmatch(pattern, label)), None)


def _entries(blocks: Sequence[Block]) -> Iterator[_Entry]:
    """A heading holds until the next of its level, and a label like `Decisions:` for its list."""
    headings: list[tuple[int, Topic | None]] = []
    label: Topic | None = None
    start = 0
    for index, block in enumerate([*blocks, Block("heading")]):
        if block.kind != "heading":
            continue
        label = next((topic for _, topic in reversed(headings) if topic), None)
        yield from _in_section(blocks[start:index], label or "other")
        headings = [*(each for each in headings if each[0] < block.level), (block.level, _topic(block.text))]
        start = index + 1


def _in_section(blocks: Sequence[Block], heading: Topic) -> Iterator[_Entry]:
    topic, depth, used = heading, 1, False
    columns: list[str] = []
    has_list = any(block.kind in ("item", "row") for block in blocks)
    for block in (block for block in blocks if block.kind != "code"):
        if block.kind == "row":
            cells = block.text.split("\t")
            if columns:
                yield _Entry(topic, _from_row(columns, cells))
            columns = columns or list(map(plain_key, cells))
            continue
        columns = []
        if block.level < depth and (used or block.kind == "item"):
            topic, depth, used = heading, 1, False
        for part in _cut_at_labels(block):
            label, colon, rest = part.text.partition(":")
            said = _topic(label)
            if said and rest.strip():
                yield _Entry(said, structs.replace(part, text=rest.strip()))
            elif said:
                topic, depth, used = said, block.level + 1 if part.kind == "item" else 1, False
            elif part.kind == "item" and part.level == depth:
                used = True
                yield _Entry(topic, part)
            elif part.kind == "text" and not part.level and not (has_list or (colon and not rest)):
                used = True
                lines = part.text.split("\n")
                is_wrapped = any(line[:1].islower() for line in lines)
                yield from (
                    _Entry(topic, Block("text", 0, t)) for t in ([part.text] if is_wrapped else lines)
                )


def _cut_at_labels(block: Block) -> Iterator[Block]:
    """Plain notes leave no blank line around a label, so Markdown joins it to its neighbours."""
    parts: list[list[str]] = [[]]
    for line in block.text.split("\n"):
        if _topic(line.partition(":")[0]):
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


def _people(text: str) -> list[str]:
    names = re.split(r"[,;\n]| and ", re.sub(r"\([^()]*\)", "", text))
    return [name for each in names if (name := one_line(each).partition(" @")[0].strip(" ."))]


def _outcome(inputs: Inputs, harvest: Harvest, meeting: Fact, entry: _Entry, order: Order | None) -> None:
    text, date = one_line(entry.block.text), meeting.fields["date"]
    title = shorten(text.replace("`", "").rstrip("."), _TITLE_LENGTH)
    type = "DecisionRecord" if entry.topic == "decision" else "TicketLink"
    fact = _fact(harvest, type, title, meeting.source, f"{date} {text}")
    fact.description = text
    fact.tie("originates_from", meeting)
    for key in ticket_keys(text):
        fact.tie("related_to", keyed(inputs, key, "TicketLink"))
    tie_to_code(inputs, fact, "governs" if entry.topic == "decision" else "tracks", [entry.block])
    if entry.topic == "decision":
        fact.fields |= {"status": "accepted", "date": date}
        meeting.tie("decides", fact)
        return
    owner = _owner(text, meeting.fields["attendees"])
    fact.fields |= {"status": "done" if entry.block.ticked else "open", "date": date, "owner": owner}
    for found in _DUE.finditer(text):
        with suppress(DateError):  # the description still has it as it was typed
            fact.fields["due"] = date_in(found[1], order) or fact.fields.get("due")


def _owner(text: str, attendees: Sequence[str]) -> str:
    """In `Switch to Redis` the first word is no name, so that form counts only for one who was there."""
    if found := _OWNER.search(text):
        return next(filter(None, found.groups()))
    subject = text.partition(" to ")[0]
    return subject if any(f"{name} ".startswith(f"{subject} ") for name in attendees) else ""
