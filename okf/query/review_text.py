"""A review as a pull-request comment: one screen, the most important first."""

import shlex
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from okf.format.markdown import code_span, escape, shorten
from okf.query.card_lines import label
from okf.query.diff import Change
from okf.query.reach import Group
from okf.query.results import Card
from okf.query.stale import Stale

if TYPE_CHECKING:
    from okf.query.review import Review

_ROWS = 5
_NAMES = 4
_TITLE = 100
_GROUPS: dict[Group, str] = {"knowledge": "Knowledge", "system": "Systems", "code": "Code"}
_KIND_ORDER = ("deleted", "renamed", "changed", "added")


def review_markdown(review: "Review") -> str:
    base = shlex.quote(review.base)
    sections = [
        [f"## okf review: {_headline(review)}"],
        _section("Stale knowledge", _stale_rows(review.stale), rows=2 * _ROWS),
        _section("Governed by", _governing_rows(review)),
        _section("Changed", _changed_rows(review)),
        _section("Also affected", _affected_rows(review)),
        _section("Tests to run", _test_rows(review)),
        [f"**Owners:** {_few([code_span(each.owner) for each in review.owners], 8)}"] * bool(review.owners),
        _section("Blind spots", list(_blind_rows(review)), rows=3, total=review.blind_spots_total),
        [f"<sub>Reproduce with {code_span(f'okf review --base {base}')}; `--json` has longer lists.</sub>"],
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"


def _headline(review: "Review") -> str:
    if not (review.changed or review.other_files):
        return f"nothing has changed since {code_span(review.base)}"
    symbols = sum("::" in (change.code or "") for change in review.changed)
    counts = [
        f"{len({entry.id for entry in review.stale}) or 'nothing'} stale",
        f"{_count(symbols, 'symbol')} changed",
        f"{_count(len(review.tests), 'test')} to run",
    ]
    return ", ".join(counts)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _section(title: str, lines: Sequence[str], *, rows: int = _ROWS, total: int = 0) -> list[str]:
    rest = max(total, len(lines)) - min(rows, len(lines))
    shown = [*lines[:rows], *[f"and {rest:,} more"] * (rest > 0)]
    return [f"**{title}**", *(f"- {line}" for line in shown)] if shown else []


def _few(items: Sequence[str], limit: int = _NAMES, total: int = 0) -> str:
    rest = max(total, len(items)) - min(limit, len(items))
    return ", ".join(items[:limit]) + f" and {rest:,} more" * (rest > 0)


def _name(reference: str) -> str:
    return code_span(shorten(reference.partition("::")[2] or reference, _TITLE))


def _title(title: str) -> str:
    return f"**{escape(shorten(title, _TITLE))}**"


def _stale_rows(entries: Sequence[Stale]) -> list[str]:
    rows = []
    for entry in entries:
        name, verify = _name(entry.target or ""), code_span(f"okf verify {shlex.quote(entry.id)}")
        files = _few([code_span(concept + ".md") for concept in entry.stated_in])
        said = {
            "changed": f"{name} changed. If it still holds, run {verify}",
            "moved": f"{name} moved to {code_span(entry.moved_to or '')}. Run `okf stale --fix`",
            "gone": f"{name} is gone. Change the link in {files}",
            "expired": f"it has expired. If it still holds, run {verify}",
        }
        if entry.problem:
            said["gone"] = f"{name} cannot be found, and its file was not read whole: {escape(entry.problem)}"
        rows.append(f"{_title(entry.title)}: {said[entry.reason]}")
    return rows


def _governing_rows(review: "Review") -> list[str]:
    return [
        f"{_title(card.title)} ({escape(card.type)}, {'stale' if card.stale else card.trust}): "
        + _few([_name(code) for code in card.over])
        for card in review.governing
    ]


def _changed_rows(review: "Review") -> list[str]:
    by_file: dict[str, list[Change]] = {}
    for change in sorted(review.changed, key=lambda change: _KIND_ORDER.index(change.change)):
        by_file.setdefault((change.code or "").partition("::")[0], []).append(change)
    written = [card for card in by_file.pop("", []) if card.type != "Edge"]
    governed = {code.partition("::")[0] for card in review.governing for code in card.over}
    tested = {test.ref.partition("::")[0] for test in review.tests}
    paths = sorted(by_file, key=lambda path: (path not in governed, path in tested))
    rows = [
        f"{_name(change.was or change.ref)} is gone, but is still used by "
        + _few([code_span(user) for user in change.left_behind])
        for change in review.changed
        if change.left_behind
    ]
    rows += [f"{code_span(path)}: {_file_changes(by_file[path])}" for path in paths]
    rows += [f"Knowledge: {_few([_change(card) for card in written])}"] * bool(written)
    others = [code_span(path) for path in review.other_files]
    return rows + [f"Not analysed: {_few(others)}"] * bool(others)


def _file_changes(changes: Sequence[Change]) -> str:
    whole = next((change for change in changes if "::" not in change.ref), None)
    if whole and whole.change != "changed":
        return f"moved from {code_span(whole.was)}" if whole.was else f"file {whole.change}"
    return _few(
        [_change(change) for change in changes if change is not whole] + ["top-level code"] * bool(whole)
    )


def _change(change: Change) -> str:
    note = f"was {_name(change.was)}" if change.was else change.change
    return _label(change) + f" ({note})" * (note != "changed")


def _label(card: Card) -> str:
    return _name(card.code) if card.code else label(card)


def _affected_rows(review: "Review") -> list[str]:
    rows = []
    for group, title in _GROUPS.items():
        names = [_label(hit) for hit in review.affected if hit.group == group]
        rows += [f"{title}: {_few(names, 6, review.affected_totals[group])}"] * bool(names)
    if review.beyond_depth:
        rows.append(
            f"More lies further off: {code_span(f'okf impact --diff {shlex.quote(review.base)} --depth 5')}"
        )
    return rows


def _test_rows(review: "Review") -> list[str]:
    by_file: dict[str, list[str]] = {}
    for test in review.tests:
        by_file.setdefault(test.ref.partition("::")[0], []).append(_name(test.ref))
    rows = [f"{code_span(path)}: {_few(names, 3)}" for path, names in by_file.items()]
    has_code = any(change.code for change in review.changed)
    return rows or ["No known test reaches the changed code."] * has_code


def _blind_rows(review: "Review") -> Iterator[str]:
    for spot in review.blind_spots:
        parts = (
            code_span(text) if at % 2 else escape(text) for at, text in enumerate(spot.reason.split("`"))
        )
        yield f"{code_span(f'{spot.path}:{spot.line}')} {' '.join(filter(None, parts))}"
