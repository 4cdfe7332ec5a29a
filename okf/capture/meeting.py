"""Notes or a transcript of a meeting, with the decisions and action items that it labels as such."""

import re
from collections.abc import Sequence
from contextlib import suppress
from posixpath import basename, splitext

from okf.capture.dates import DateError, Order, date_in
from okf.capture.given import Given
from okf.capture.harvest import Fact, Harvest
from okf.capture.inputs import Inputs, UnusableError
from okf.capture.minutes import Entry, entries_of, topic_of
from okf.capture.named import keyed, ticket_keys, tie_to_code
from okf.capture.pages import Page, restated
from okf.capture.producer import Capture, Gathered
from okf.capture.records import names_of, pick
from okf.capture.transcripts import read_notes
from okf.format.markdown import one_line, shorten
from okf.format.portable import slug
from okf.format.record import text_of

CAPTURE = Capture(
    "meeting",
    ("date", "attendees", "status", "owner", "due"),
    ("decides", "originates_from", "governs", "tracks", "related_to"),
)

_NOTHING = re.compile(r"(?i)\W*(none|n/?a|tbd|nothing|no (decisions|actions|action items)( \w+)?)?\W*")
_OWNER = re.compile(
    r"(?i:owner|assignee): *@?(\w[\w .-]{0,40}\w)|(?<![\w`])@([\w-]+)"
    r"|^\[?([A-Z][\w.-]*(?: [A-Z][\w.-]*)?)(?:\]|:| [-–—] | will )"
)
_DUE = re.compile(r"(?i)\b(?:due|by|before|deadline)\b(.{0,30})")
_TITLE_LENGTH = 100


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
    entries = list(entries_of(page.blocks))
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
            _outcome(inputs, harvest, meeting, Entry(topic, block), order)
    return meeting


def _fact(harvest: Harvest, type: str, title: str, source: str, key: str) -> Fact:
    fact = harvest.fact(type, title, source, key=key)
    return fact if fact.source == source else harvest.fact(type, title, source, key=f"{key} {source}")


def _title(page: Page) -> str:
    first = page.blocks[0]
    line = first.text.partition("\n")[0].strip()
    is_title = first.kind in ("heading", "text") and len(line) <= _TITLE_LENGTH and not topic_of(line)
    is_title = is_title and (first.kind == "heading" or not re.search(r": |\.$", line))
    return text_of(page.fields.get("title")) or one_line(line) * is_title


def _date(page: Page, entries: Sequence[Entry], names: Sequence[str], order: Order | None) -> str:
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


def _people(text: str) -> list[str]:
    names = re.split(r"[,;\n]| and ", re.sub(r"\([^()]*\)", "", text))
    return [name for each in names if (name := one_line(each).partition(" @")[0].strip(" ."))]


def _outcome(inputs: Inputs, harvest: Harvest, meeting: Fact, entry: Entry, order: Order | None) -> None:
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
