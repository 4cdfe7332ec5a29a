"""The report on the code graph, as text."""

from collections.abc import Iterator, Sequence

from okf.cli.lists import cut, heading
from okf.cli.terminal import inert, paint, plural
from okf.query.report import Cycle, LanguageFigures, Report

_COLUMNS = ("files", "symbols", "resolved", "inferred", "unresolved", "outside", "share")
_BRIEF = 10


def report_text(result: Report, *, in_full: bool) -> Iterator[str]:
    yield f"Parsed {plural(result.files.parsed, 'file')}.\n\n"
    yield from _languages(result.languages)
    skipped = [inert(f"  {file.path}: {file.reason}") for file in result.files.skipped]
    hubs = [
        f"  {inert(hub.code)}  {plural(hub.users, 'user')} in {plural(hub.files, 'file')}"
        for hub in result.hubs
    ]
    unused = [f"  {inert(one.code)}  {paint(f'line {one.line}', 'dim')}" for one in result.unused]
    cycles = [
        _cycle(cycle, result.cut_from.get(f"cycles.{at}.files", len(cycle.files)))
        for at, cycle in enumerate(result.cycles)
    ]
    for title, lines, total in (
        ("Skipped, in whole or in part", skipped, result.cut_from.get("files.skipped", len(skipped))),
        ("Hubs", hubs, len(hubs)),
        ("Import cycles", cycles, result.cycles_total),
        ("Nothing in the repository seems to use these", unused, result.unused_total),
    ):
        yield heading(title, total)
        yield from cut(lines, in_full, _BRIEF, total)


def _languages(languages: Sequence[LanguageFigures]) -> Iterator[str]:
    yield paint(f"{'language':<13}" + "".join(f"{column:>11}" for column in _COLUMNS), "bold")
    for one in languages:
        calls = one.calls
        counts = (one.files, one.symbols, calls.resolved, calls.inferred, calls.unresolved, calls.outside)
        share = "-" if one.resolved_share is None else f"{one.resolved_share:.0%}"
        yield f"{one.language:<13}" + "".join(f"{count:>11,}" for count in counts) + f"{share:>11}"
    yield paint("The share is that of resolved calls among those not known to go outside the project.", "dim")


def _cycle(cycle: Cycle, files: int) -> str:
    if files > len(cycle.files) == len(cycle.example):
        return inert("  " + " -> ".join([*cycle.example, "…"])) + paint(f"  (among {files:,} files)", "dim")
    more = f"  (one of several among {files:,} files)" * (files > len(cycle.example))
    return inert("  " + " -> ".join([*cycle.example, cycle.example[0]])) + paint(more, "dim")
