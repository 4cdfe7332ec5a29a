"""Pull requests, as `gh`, `glab` or the forges' APIs give them in JSON."""

import re
from collections.abc import Iterator, Sequence

from okf.capture.dates import date_in
from okf.capture.given import Given
from okf.capture.harvest import Fact, Harvest
from okf.capture.inputs import Inputs, UnusableError
from okf.capture.named import keyed, ticket_keys
from okf.capture.pages import blocks_of, first_paragraph, restated
from okf.capture.producer import Capture, Gathered
from okf.capture.records import Row, json_records, name_of, names_of, pick, with_plain_keys
from okf.capture.touched import Revisions, edits_of, symbols_in_patch
from okf.format.names import by_id, by_title

_KEYS = ("pr_number", "status", "date", "merged_at", "branch", "author", "labels", "url", "commit")
CAPTURE = Capture("pr", _KEYS, ("affects", "implements"))

_CLOSES = re.compile(r"(?i)\b(?:clos(?:e[sd]?)|fix(?:e[sd])?|resolve[sd]?|implements):? +#(\d+)")
_CONCEPT = re.compile(r"\b(?:features|decisions|requirements)/[\w-]+")
_WORK = ("TicketLink", "Epic", "Story", "Task", "Subtask", "Bug", "Requirement", "Feature")


def gather(inputs: Inputs, files: Sequence[Given]) -> Gathered:
    """A change is history, so none is ever removed."""
    harvest = Harvest()
    for file in files:
        with harvest.reading(file.source):
            rows = [with_plain_keys(record) for record in json_records(file.text, "pull_request", "items")]
            if not all(_number(row) and name_of(row.get("title")) for row in rows):
                raise UnusableError("a pull request needs a `number` and a `title`")
            for row in rows:
                _change(inputs, harvest, file.source, row)
    return Gathered(CAPTURE, harvest, lambda _source: False)


def _number(row: Row) -> int:
    text = name_of(pick(row, "number", "iid", "prnumber"))
    return int(text) if text.isdecimal() else 0


def _end(row: Row, side: str, key: str) -> str:
    return name_of(row[side].get(key)) if isinstance(row.get(side), dict) else ""


def _revisions(row: Row) -> Revisions:
    commits = row.get("commits")
    is_merged = _status(row) == "merged"  # GitHub gives an open one a trial merge commit
    return Revisions(
        number=_number(row),
        merge=name_of(pick(row, "mergecommit", "mergecommitsha", "squashcommitsha")) * is_merged,
        head=name_of(pick(row, "headrefoid", "sha"))
        or _end(row, "head", "sha")
        or (name_of(commits[-1]) if isinstance(commits, list) and commits else ""),
        base=name_of(pick(row, "mergebase", "baserefoid"))
        or _end(row, "diffrefs", "base_sha")
        or _end(row, "base", "sha"),
        branch=name_of(pick(row, "headrefname", "sourcebranch", "branch")) or _end(row, "head", "ref"),
        target=name_of(pick(row, "baserefname", "targetbranch")) or _end(row, "base", "ref"),
    )


def _status(row: Row) -> str:
    return "merged" if row.get("mergedat") else name_of(row.get("state")).lower().replace("opened", "open")


def _change(inputs: Inputs, harvest: Harvest, source: str, row: Row) -> None:
    revisions, text = _revisions(row), str(pick(row, "body", "description") or "")
    merged_at, blocks = name_of(row.get("mergedat")), blocks_of(text)
    date = date_in(merged_at or name_of(row.get("createdat")))
    fact = harvest.fact("CodeChange", name_of(row["title"]), source, key=f"pr-{revisions.number}")
    fact.description, fact.body = first_paragraph(blocks), restated(blocks)
    author = pick(row, "author", "user")
    fact.fields |= {
        "pr_number": revisions.number,
        "status": _status(row),
        "date": date,
        "merged_at": merged_at,
        "branch": revisions.branch,
        "author": name_of(pick(author, "login", "username", "name") if isinstance(author, dict) else author),
        "labels": names_of(row.get("labels")),
        "url": name_of(pick(row, "htmlurl", "weburl", "url")),
        "commit": revisions.merge,
    }
    _tie_code(inputs, harvest, fact, revisions, dict(_files(row)))
    words = f"{fact.title}\n{revisions.branch}\n{text}"
    for key in (*ticket_keys(words), *_CLOSES.findall(words)):
        fact.tie("implements", keyed(inputs, key, *_WORK))
    for concept in _CONCEPT.findall(words):
        names = [by_id(concept), by_title(concept.partition("/")[2])]
        if len(found := inputs.graph.meant_by(names)) == 1:
            fact.tie("implements", found[0])


def _files(row: Row) -> Iterator[tuple[str, str]]:
    """Each path, with its patch where the JSON has it."""
    files = pick(row, "files", "changes")
    for file in files if isinstance(files, list) else ():
        entry = file if isinstance(file, dict) else {"path": file}
        if path := name_of(pick(entry, "path", "filename", "new_path")):
            yield path, str(pick(entry, "patch", "diff") or "")


def _tie_code(
    inputs: Inputs, harvest: Harvest, fact: Fact, revisions: Revisions, files: dict[str, str]
) -> None:
    places = edits_of(inputs.layout, revisions)
    for place in places or ():
        if not files or place.path in files:
            fact.tie("affects", inputs.code(place.code))
    seen, whole = {place.path for place in places or ()}, False
    for path in files.keys() - seen:
        if file := inputs.code(path):
            symbols = [
                inputs.code(f"{path}::{name}") for name in symbols_in_patch(inputs.layout, path, files[path])
            ]
            whole = whole or not any(symbols)
            for node in symbols if any(symbols) else [file]:
                fact.tie("affects", node, inferred=True)
    if places is None and (whole or not files):
        tied = "whole files" if files else "no code"
        why = f"this clone lacks the commits of #{revisions.number}, so it is tied to {tied}"
        harvest.skip(fact.source, f"{why}. Fetch them, and capture it again")
