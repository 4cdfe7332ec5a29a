"""`tests`, `history` and `report`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from okf.cli.command import REF_HELP, Command, Reply, add_read_flags, at_least
from okf.cli.impact import add_subject_flags, wants_diff
from okf.cli.impact_text import blind_spots_text, co_changes_text
from okf.cli.lists import cut, heading, more
from okf.cli.opening import reading, reading_bundle
from okf.cli.report_text import report_text
from okf.cli.terminal import card_text, inert, paint, plural, warn
from okf.query import history, report
from okf.query.bounds import MOST
from okf.query.diff import touched_since
from okf.query.reaching_tests import ReachingTests, reaching_tests, reaching_tests_of_diff


def _tests_flags(parser: ArgumentParser) -> None:
    add_subject_flags(parser)
    parser.add_argument(
        "--format", choices=("text", "pytest"), default="text", help="pytest prints an id to run on each line"
    )
    parser.add_argument(
        "--coverage", type=Path, metavar="FILE", help="add the tests that coverage.py saw run the code"
    )
    parser.add_argument(
        "--limit",
        type=at_least(0),
        metavar="N",
        help=f"tests (default: {MOST}); --format pytest always has all",
    )
    add_read_flags(parser)


def _tests(args: Namespace) -> Reply:
    limit = None if args.format == "pytest" else MOST if args.limit is None else args.limit
    if wants_diff(args):
        with reading_bundle(args, live=True) as bundle:
            touched = touched_since(bundle, args.diff)
            result = reaching_tests_of_diff(touched, basis=args.basis, coverage=args.coverage, limit=limit)
    else:
        with reading(args) as view:
            result = reaching_tests(view, args.refs, basis=args.basis, coverage=args.coverage, limit=limit)
    if args.format == "pytest":
        return Reply(result, _pytest_text(result))
    return Reply(result, _tests_text(result, in_full=args.limit is not None))


def _pytest_text(result: ReachingTests) -> Iterator[str]:
    if not result.pytest_ids:
        warn("no pytest test is known to reach this. Given no ids, pytest runs every test")
    if others := sum(not test.ref.partition("::")[0].endswith(".py") for test in result.tests):
        warn(f"left out: {plural(others, 'test')} in other languages than Python")
    yield from map(inert, result.pytest_ids or ())


def _tests_text(result: ReachingTests, *, in_full: bool) -> Iterator[str]:
    if not result.roots:
        yield "No symbol or concept has changed."
    elif not result.total:
        yield "No known test reaches this. Tests that run it in another process do not show."
    else:
        yield heading("Tests", result.total).lstrip()
    for test in result.tests:
        notes = [test.basis, *["seen by coverage"] * (test.covered and test.basis != "coverage")]
        notes += [f"depth {test.depth}"] * bool(test.depth)
        yield f"  {card_text(test, with_type=False)}  {paint(', '.join(notes), 'dim')}"
    if result.total > len(result.tests):
        yield more(len(result.tests), result.total)
    if unmatched := result.cut_from.get("unmatched", len(result.unmatched)):
        yield heading("Seen by coverage, but not in the graph", unmatched)
        yield from cut([f"  {inert(context)}" for context in result.unmatched], in_full, total=unmatched)
    yield from blind_spots_text(result.blind_spots, result.blind_spots_total, in_full)


def _history_flags(parser: ArgumentParser) -> None:
    parser.add_argument("ref", metavar="REF", help=REF_HELP)
    parser.add_argument(
        "--limit",
        type=at_least(0),
        default=history.LIMIT,
        metavar="N",
        help=f"commits (default: {history.LIMIT})",
    )
    add_read_flags(parser)


def _history(args: Namespace) -> Reply:
    with reading_bundle(args) as view:
        result = history.history(view, args.ref, limit=args.limit)
    return Reply(result, _history_text(result))


def _history_text(result: history.History) -> Iterator[str]:
    yield card_text(result.root)
    yield (
        heading("Commits", len(result.commits))
        if result.commits or result.more
        else "\nNo commit has it yet."
    )
    for commit in result.commits:
        said = f"{commit.date[:10]}  {inert(commit.subject)}  {paint(inert(commit.author), 'dim')}"
        yield f"  {paint(commit.commit[:10], 'yellow')}  {said}"
    if result.more:
        yield "  and older ones: raise --limit"
    if result.shallow:
        yield "  This clone is shallow, so older commits are missing. `git fetch --unshallow` gets them."
    yield from co_changes_text(result.co_changes, in_full=True)


def _report_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--limit", type=at_least(0), metavar="N", help=f"entries in each list (default: {report.LIMIT})"
    )
    add_read_flags(parser)


def _report(args: Namespace) -> Reply:
    with reading_bundle(args, live=True) as view:
        result = report.report(view, limit=report.LIMIT if args.limit is None else args.limit)
    return Reply(result, report_text(result, in_full=args.limit is not None))


COMMANDS = {
    "history": Command(_history, _history_flags, history.History, "okf history Cart.checkout"),
    "report": Command(_report, _report_flags, report.Report, "okf report --only src/"),
    "tests": Command(
        _tests,
        _tests_flags,
        ReachingTests,
        "okf tests Cart.checkout\npytest $(okf tests --diff --format pytest)",
    ),
}
