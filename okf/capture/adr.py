"""Decision records, in the forms of MADR and of Nygard."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile
from posixpath import basename, dirname, normpath
from typing import NamedTuple

from okf.capture.dates import DateError, Order, date_in, order_of
from okf.capture.harvest import Fact, Harvest
from okf.capture.inputs import Inputs
from okf.capture.named import linked_path, tie_to_code
from okf.capture.pages import Block, Page, blocks_of, first_paragraph, page_at, page_paths, restated
from okf.capture.producer import Capture, Gathered
from okf.format.markdown import one_line
from okf.format.record import text_of

CAPTURE = Capture("adr", ("status", "date", "number"), ("governs", "related_to", "supersedes"))

_USUAL_FOLDER = re.compile(r"(?i)(.*/)?(adrs?|decisions|(architecture[-_])?decision[-_](records?|log))(?=/)")
_NOT_A_RECORD = re.compile(  # `0005-add-an-index` and `0006-template-engine` are records
    r"(?i)[_.]?(adr[-_]?)?(0+[-_])?(readme|index|toc|summary|contributing)(\.\w+)?"
    r"|\D*template\D*|(adr[-_]?)?(0+[-_].*|\d+[-_](m?adr[-_])?)template"
)
_NUMBER = re.compile(r"(?i)(?:adr?[-_ ]?)?(\d{1,5})(?!\d|-\d\d-\d\d)")
_NUMBERED_TITLE = re.compile(r"(?i)^\[?(?:adr[-_ ]?\d+\]?[.:]?|\d+[.:]|0\d+)\s+(?:[-–—:]\s+)?")
_LABELLED = re.compile(r"(?i)\s*(status|date|last updated|supersedes|superseded by)\s*[:\t]\s*(.*)")
_RELATION = re.compile(r"(?i)\b(super[sc]ede[sd]|replace[sd])([ -]by)?\b")
_LEAD_IN = re.compile(r"(?i)\W*((status|accepted|this|adr|decision|is)\W+)*")  # all that may precede that
_CITED = re.compile(r"(?i)(?:\badr[-_ ]?|^[\s:#]*|(?:,|\band) #?)(\d{1,5})(?!\d|[-/.]\d)")
_STATUSES = {
    **dict.fromkeys(("accepted", "approved", "adopted", "decided", "active", "implemented"), "accepted"),
    **dict.fromkeys(("proposed", "draft", "pending"), "proposed"),
    **dict.fromkeys(("superseded", "superceded", "replaced"), "superseded"),
    **dict.fromkeys(("deprecated", "obsolete"), "deprecated"),
    **dict.fromkeys(("rejected", "declined"), "rejected"),
}
_OUTCOME = re.compile(r"(\d+\. )?(the )?decisions?( outcome)?")
_NOT_CHOSEN = re.compile(r"\b(options|alternatives)\b")


class _Record(NamedTuple):
    fact: Fact
    page: Page
    said: dict[str, str]  # by label, such as `status`


def would_find(inputs: Inputs) -> bool:
    return any(not _NOT_A_RECORD.fullmatch(_stem(path)) for path in pages_in(inputs, usual_folders(inputs)))


def usual_folders(inputs: Inputs) -> list[str]:
    """Those of the settings, else those that are named for decisions."""
    if listed := inputs.layout.settings.capture.adr:
        return [normpath(folder.replace("\\", "/")) for folder in listed]
    return sorted({found[0] for path in page_paths(inputs) if (found := _USUAL_FOLDER.match(path))})


def pages_in(inputs: Inputs, folders: Sequence[str]) -> list[str]:
    return [path for path in page_paths(inputs) if _is_in(path, folders)]


def _is_in(path: str, folders: Sequence[str]) -> bool:
    return any(folder == "." or f"{path}/".startswith(f"{folder}/") for folder in folders)


def _stem(path: str) -> str:
    return basename(path).rpartition(".")[0]


def gather(inputs: Inputs, folders: Sequence[str] = ()) -> Gathered:
    folders = folders or usual_folders(inputs)
    harvest, records = Harvest(), {}
    stems = Counter(map(_stem, page_paths(inputs)))
    for path in pages_in(inputs, folders):
        if _NOT_A_RECORD.fullmatch(_stem(path)):
            harvest.skip(path, "a template or an index")
        else:
            with harvest.reading(path):
                page = page_at(inputs, path)
                key = _stem(path) if stems[_stem(path)] == 1 else path.rpartition(".")[0]
                if record := _record(inputs, harvest, path, key, page):
                    records[path] = record
    order = order_of(record.said.get("date", "") for record in records.values())
    numbered: dict[tuple[str, int], list[Fact]] = {}
    for path, record in records.items():
        _date(harvest, record, order)
        for scope in ("/", dirname(path)):
            numbered.setdefault((scope, record.fact.fields["number"]), []).append(record.fact)
    for record in records.values():
        _supersede(record, records, numbered)
    return Gathered(CAPTURE, harvest, lambda source: _is_in(source, folders) or not inputs.has(source))


def _record(inputs: Inputs, harvest: Harvest, path: str, key: str, page: Page) -> _Record | None:
    said, sections = _labels(page), list(page.sections())
    number = _NUMBER.match(_stem(path))
    outcome = [b for headings, blocks in sections if any(map(_OUTCOME.fullmatch, headings)) for b in blocks]
    if not page.blocks or not (number or outcome or "status" in said):
        harvest.skip(path, "not a decision record: it has no number, status or decision")
        return None
    title = _NUMBERED_TITLE.sub("", page.title) or _stem(path)
    fact = harvest.fact("DecisionRecord", title, path, key=key)
    fact.description = text_of(page.fields.get("description")) or _summary(outcome)
    fact.fields |= {
        "status": _status(said.get("status", "")),
        "date": "",
        "number": number and int(number[1]),
    }
    fact.body = restated(page.below_title)
    for headings, blocks in sections:
        is_rejected = any(map(_NOT_CHOSEN.search, headings[1:]))
        tie_to_code(inputs, fact, "related_to" if is_rejected else "governs", blocks)
    return _Record(fact, page, said)


def _summary(outcome: Sequence[Block]) -> str:
    """A paragraph that only leads up to a list is followed by it."""
    items = [block.text.strip(" .;") for block in takewhile(lambda block: block.level, outcome[1:])]
    if outcome and outcome[0].kind == "item":
        return one_line("; ".join([outcome[0].text.strip(" .;"), *items]))
    if items and not outcome[0].text.endswith("."):
        return one_line(f"{outcome[0].text} {'; '.join(items)}")
    return first_paragraph(block for block in outcome if " " in block.text) or first_paragraph(outcome)


def _labels(page: Page) -> dict[str, str]:
    """What the frontmatter, a heading or a line such as `Date: ...` near the top says."""
    said: dict[str, str] = {}
    for index, (headings, blocks) in enumerate(page.sections()):
        own = headings[-1] if headings else ""
        lines = [line for block in blocks if block.kind != "code" for line in block.text.split("\n")]
        if own in ("status", "date") and lines:
            said[own] = "\n".join(lines)
        near_top = index < 2 or own in ("status", "metadata")
        for found in filter(None, map(_LABELLED.match, [own, *lines * near_top])):
            said.setdefault(found[1].lower().replace("last updated", "date"), found[2])
        rows = [block.text.lower().split("\t") for block in blocks if block.kind == "row"]
        if near_top and len(rows) == 2 and len(rows[0]) > 3:  # labels across, values below
            said |= {label.strip(): value for label, value in zip(*rows, strict=False)}
    return said | {key: text for key in ("status", "date") if (text := text_of(page.fields.get(key)))}


def _status(text: str) -> str:
    """adr-tools adds `Superseded by` under the old status."""
    if re.search(r"(?im)^\W*super[sc]eded\b", text):
        return "superseded"
    words = re.findall(r"[^\W\d_]+", text.partition("\n")[0].lower())
    return _STATUSES.get(words[0], " ".join(words[:3])) if words else ""


def _date(harvest: Harvest, record: _Record, order: Order | None) -> None:
    text = record.said.get("date") or f"{record.said.get('status', '')} {_stem(record.fact.source)}"
    try:
        record.fact.fields["date"] = date_in(text, order)
    except DateError as error:
        harvest.skip(record.fact.source, f"its date is left out: {error}. Write it as YYYY-MM-DD")


def _supersede(
    record: _Record, records: dict[str, _Record], numbered: dict[tuple[str, int], list[Fact]]
) -> None:
    source = record.fact.source
    for is_old, text, links in _relations(record.page):
        paths = [linked_path(source, link) for link in [*links, *re.findall(r"[\w./-]{1,200}\.md\b", text)]]
        others = [records[path].fact for path in paths if path in records]
        for number in map(int, [] if others else _CITED.findall(text)):
            found = numbered.get((dirname(source), number)) or numbered.get(("/", number), [])
            others += found * (len(found) == 1)
        for other in (other for other in others if other is not record.fact):
            new, old = (other, record.fact) if is_old else (record.fact, other)
            new.tie("supersedes", old)
            if new.fields["status"] not in ("proposed", "rejected"):
                old.fields["status"] = "superseded"


def _relations(page: Page) -> Iterator[tuple[bool, str, list[str]]]:
    """Each statement that one record replaces another: whether this is the old one, its words and links."""
    stated = [
        f"{key.replace('_', ' ')}: {text_of(each)}"
        for key, value in page.fields.items()
        for each in (value if isinstance(value, list) else [value])
        if key == "status" or _RELATION.match(key.replace("_", " "))
    ]
    for block in (*blocks_of("\n\n".join(stated)), *page.blocks):
        lines = block.text.split("\n") if block.kind != "code" else []
        for line in lines:
            found = _RELATION.search(line)
            if found and _LEAD_IN.fullmatch(line, 0, found.start()):
                words = line[found.end() : found.end() + 500]
                is_old = bool(found[2]) or found[1].lower().endswith("d")
                own = [link for link in block.links if len(lines) == 1 or _is_cited(link, words)]
                yield is_old, words, own or block.links * (len(block.links) == 1)


def _is_cited(link: str, words: str) -> bool:
    number = _NUMBER.match(basename(link))
    return bool(number and int(number[1]) in map(int, _CITED.findall(words)))
