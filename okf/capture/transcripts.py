"""Notes and transcripts in their several forms, each as a page."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from okf.capture.pages import Block, Page, blocks_of, read_page
from okf.capture.records import Row, json_records, name_of, names_of, pick, with_plain_keys

_CUE = re.compile(r"(?m)^[\d:.,]{5,12} --> .*\n((?:.+\n?)*)")
_VOICE = re.compile(r"<v(?:\.[\w.]+)? ([^>]{1,60})>")
_NAME = r"([^\W\d_a-z][\w.'-]*(?: [^\Wa-z][\w.'-]*){0,2})"
_TIME = r"[\[(]?\d\d?:\d\d(?::\d\d)?[\])]?"
_SPEAKER = re.compile(rf"(?m)^(?:{_TIME} )?{_NAME}(?: +{_TIME}:?(?: |$)|: )")
_LABELS = re.compile(r"(?i)decision|action|todo|note|date|status|agreed|owner|resolved")
_OUTCOMES = {"decisions": "Decisions", "actionitems": "Action items"}


class Notes(NamedTuple):
    page: Page
    speakers: list[str]


def read_notes(text: str) -> Notes:
    """Markdown, plain text, WebVTT, SubRip or JSON."""
    if re.match(r"\s*(\{|\[\s*\{)", text):
        return _spoken(_from_json(text), 1)
    if cues := _CUE.findall(text):
        turns = (re.sub(r"<[^<>]*>", "", _VOICE.sub(r"\1: ", cue)) for cue in cues)
        return _spoken(Page({}, [Block("text", 0, " ".join(turn.split())) for turn in turns]), 1)
    return _spoken(read_page(text), 2)


def _spoken(page: Page, turns: int) -> Notes:
    """In free text, a word before a colon is a speaker only if it has several turns."""
    names = Counter(
        name for block in page.blocks if block.kind == "text" for name in _SPEAKER.findall(block.text)
    )
    return Notes(page, [name for name, count in names.items() if count >= turns and not _LABELS.match(name)])


def _from_json(text: str) -> Page:
    records = [with_plain_keys(record) for record in json_records(text)]
    whole: Row = records[0] if len(records) == 1 else {"sentences": records}
    if isinstance(whole.get("transcript"), dict):
        whole = with_plain_keys(whole["transcript"])
    if isinstance(whole.get("summary"), dict):
        whole = {**with_plain_keys(whole["summary"]), **whole}
    date = pick(whole, "datestring", "date", "createdat", "starttime")
    if isinstance(date, int | float) and 1e8 < date < 1e13:  # seconds or milliseconds since 1970
        date = datetime.fromtimestamp(date / 1000 if date > 1e11 else date, UTC).isoformat()
    people = names_of(pick(whole, "attendees", "participants", "speakers"))
    return Page({"title": whole.get("title"), "date": date, "attendees": people}, list(_json_blocks(whole)))


def _json_blocks(whole: Row) -> Iterator[Block]:
    for key in ("overview", "summary", "notes"):
        if isinstance(whole.get(key), str):
            yield from blocks_of(whole[key])
    for key, heading in _OUTCOMES.items():
        if value := whole.get(key):
            yield Block("heading", 2, heading)
            items = value if isinstance(value, list) else str(value).split("\n")
            yield from (Block("item", 1, said.lstrip("-* ")) for item in items if (said := _said(item)))
    if turns := pick(whole, "sentences", "segments", "utterances", "transcript", "messages"):
        yield Block("heading", 2, "Transcript")
        if isinstance(turns, list):
            yield from (Block("text", 0, _said(turn)) for turn in turns)
        else:
            yield from blocks_of(str(turns))


def _said(turn: object) -> str:
    if not isinstance(turn, dict):
        return name_of(turn)
    row = with_plain_keys(turn)
    speaker = name_of(pick(row, "speakername", "speaker", "owner", "user"))
    return f"{speaker}: " * bool(speaker) + name_of(pick(row, "text", "sentence", "content", "title"))
