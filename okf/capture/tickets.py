"""Tickets, from the JSON or CSV exports of Jira, GitHub, GitLab, Linear and their like."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from okf.capture.dates import DateError, Order, date_in, order_of
from okf.capture.given import Given
from okf.capture.harvest import Fact, Harvest
from okf.capture.inputs import MAX_INPUT_BYTES, Inputs, UnusableError
from okf.capture.named import keyed, tie_to_code
from okf.capture.pages import blocks_of, first_paragraph, restated
from okf.capture.producer import Capture, Gathered
from okf.capture.records import Row, json_records, name_of, names_of, pick, plain_key, with_plain_keys

_DATES = {
    "date": ("created", "createdat", "createdatutc", "createddate", "createdon", "date"),
    "closed": (
        "resolved",
        "resolutiondate",
        "closedat",
        "closedatutc",
        "closeddate",
        "completed",
        "completedat",
    ),
    "due": ("duedate", "due", "dueon"),
}
_KEYS = ("external_id", "status", "level", "kind", "priority", "assignees", "labels", "url", *_DATES)
CAPTURE = Capture("tickets", _KEYS, ("child_of", "tracks"))

_ID = (
    *("issuekey", "key", "identifier", "number", "iid", "externalid", "ticketid", "taskid", "issueid", "id"),
    *("ticket", "issuenumber", "ulid"),
)
_TITLE = ("title", "summary", "subject", "taskname", "name")
_PARENT = ("parentkey", "parent", "parentid", "parentissue", "epiclink", "customfieldepiclink", "epic")
_LEVELS = ("epic", "story", "task", "subtask")
_KINDS = {
    "bug": "bug",
    "defect": "bug",
    "feature": "feature",
    "newfeature": "feature",
    "enhancement": "feature",
}
_ROWS_ABOVE_HEADER = 30


def gather(inputs: Inputs, files: Sequence[Given], order: Order | None = None) -> Gathered:
    harvest = Harvest()
    for file in files:
        with harvest.reading(file.source, csv.Error):
            _tickets(inputs, harvest, file.source, _rows(file.text), order)
    # An export from elsewhere may be a part of the tracker, under the name of an earlier one.
    whole = {file.source for file in files if file.is_inside}
    return Gathered(CAPTURE, harvest, whole.__contains__)


def _rows(text: str) -> list[Row]:
    if not text.lstrip().startswith(("[", "{")):
        return list(_csv_rows(text))
    records = json_records(text, "issues", "issue", "items", "tickets", "value")
    # Jira holds all but the key under `fields`.
    return [
        with_plain_keys({**r["fields"], **r} if isinstance(r.get("fields"), dict) else r) for r in records
    ]


def _csv_rows(text: str) -> Iterator[Row]:
    """The header is the first row that, with some separator, names an id and a title."""
    csv.field_size_limit(MAX_INPUT_BYTES)
    for separator in ",;\t|":
        lines = io.StringIO(text, newline=None)
        for cells in islice(
            csv.reader(lines, delimiter=separator, skipinitialspace=True), _ROWS_ABOVE_HEADER
        ):
            header = ["id" if cell.strip() == "#" else plain_key(cell) for cell in cells]
            if set(header) & set(_ID) and set(header) & set(_TITLE):
                rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
                yield from (_row(header, row) for row in rows if any(map(str.strip, row)) and row != cells)
                return
    raise UnusableError("no header row names both an id (such as Key or ID) and a title (Title or Summary)")


def _row(header: Sequence[str], cells: Sequence[str]) -> Row:
    """Jira repeats a column for each of its values."""
    if any(map(str.strip, cells[len(header) :])):
        raise UnusableError(f"the row of {cells[0]} has more cells than the header. Put its text in quotes")
    row: dict[str, str] = {}
    for key, cell in zip(header, map(str.strip, cells), strict=False):
        if cell:
            row[key] = f"{row[key]}, {cell}" if key == "labels" and key in row else row.get(key, cell)
    return row


def _tickets(inputs: Inputs, harvest: Harvest, source: str, rows: Sequence[Row], order: Order | None) -> None:
    order = order or order_of(name_of(pick(row, *keys)) for row in rows for keys in _DATES.values())
    dates = [_dates(row, number, order) for number, row in enumerate(rows, 1)]
    found: list[tuple[Fact, Row]] = []
    for number, (row, dated) in enumerate(zip(rows, dates, strict=True), 1):
        key, title = name_of(pick(row, *_ID)).lstrip("#"), name_of(pick(row, *_TITLE))
        if not (key and title):
            harvest.skip(source, f"ticket {number} has no {'title' if key else 'id'}")
        elif not row.get("pullrequest"):  # GitHub lists pull requests among issues
            found.append((_ticket(inputs, harvest, source, key, title, row), row))
            found[-1][0].fields |= dated
    if odd := next(_unread_dates(rows, dates), None):
        harvest.skip(source, f"dates such as {odd} are left out. Write them as YYYY-MM-DD")
    if rows and not found:
        raise UnusableError("it holds no ticket with an id and a title")
    by_id = {name_of(pick(row, "issueid", "id")): fact for fact, row in found}
    by_id |= {fact.fields["external_id"]: fact for fact, _ in found}
    for fact, row in found:
        parent = pick(row, *_PARENT)
        if key := name_of(pick(parent, *_ID) if isinstance(parent, dict) else parent).lstrip("#"):
            fact.tie("child_of", by_id.get(key) or keyed(inputs, key, "TicketLink", "Epic", "Story"))


def _dates(row: Row, number: int, order: Order | None) -> dict[str, str]:
    dates = {}
    for field, keys in _DATES.items():
        text = name_of(pick(row, *keys))
        try:
            dates[field] = date_in(text, order)
        except DateError as error:
            raise UnusableError(f"ticket {number}: {error}. Give --dates dmy or --dates mdy") from None
    return dates


def _unread_dates(rows: Sequence[Row], dates: Sequence[dict[str, str]]) -> Iterator[str]:
    for row, dated in zip(rows, dates, strict=True):
        texts = (name_of(pick(row, *keys)) for field, keys in _DATES.items() if not dated[field])
        yield from (text for text in texts if re.search(r"\d", text))


def _ticket(inputs: Inputs, harvest: Harvest, source: str, key: str, title: str, row: Row) -> Fact:
    url = name_of(pick(row, "htmlurl", "weburl", "url"))
    project = re.search(r"/([^/]+)(?:/-)?/issues/\d+$", url)  # each repository counts from 1
    fact = harvest.fact("TicketLink", title, source, key=f"{project[1]} {key}" if project else key)
    labels = names_of(pick(row, "labels", "tags"))
    sort = plain_key(name_of(pick(row, "issuetype", "workitemtype", "type", "level", "tracker")))
    kinds = (sort, *map(plain_key, [name_of(row.get("kind")), *labels]))
    fact.fields |= {
        "external_id": key,
        "status": name_of(pick(row, "status", "state")).lower(),
        "level": next((level for level in _LEVELS if sort in (level, f"user{level}")), ""),
        "kind": next((_KINDS[kind] for kind in kinds if kind in _KINDS), ""),
        "priority": name_of(row.get("priority")),
        "assignees": names_of(pick(row, "assignees"))
        or names_of([pick(row, "assignee", "assignedto", "owner")]),
        "labels": labels,
        "url": url,
    }
    blocks = blocks_of(_words(pick(row, "description", "body", "desc")))
    fact.description, fact.body = first_paragraph(blocks), restated(blocks)
    tie_to_code(inputs, fact, "tracks", [*blocks_of(title), *blocks])
    return fact


def _words(value: object) -> str:
    """Text, or the text of a document in Atlassian's format."""
    if not isinstance(value, dict):
        return value if isinstance(value, str) else ""
    inner = value.get("content")
    words = "".join(map(_words, inner)) if isinstance(inner, list) else _words(value.get("text"))
    return words + "\n\n" * (value.get("type") in ("paragraph", "heading", "hardBreak"))
