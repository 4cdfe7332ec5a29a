"""`init` and `sync`."""

import os
import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from okf.bundle.git import git
from okf.bundle.layout import Layout, checkout_around
from okf.bundle.reconcile import Skipped
from okf.cli.command import Command, Reply
from okf.cli.opening import layout_of
from okf.cli.terminal import inert, paint, plural
from okf.query.view import open_view
from okf.write.sync import SyncReport, sync

_SHOWN = 8


def _init_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "repository", nargs="?", type=Path, metavar="REPO", help="default: the one you are in"
    )
    parser.add_argument("--local-code", action="store_true", help="keep the code layer out of Git")


def _init(args: Namespace) -> Reply:
    from okf.write.init import set_up

    layout = set_up(
        args.repository, bundle=Path(args.bundle) if args.bundle else None, local_code=args.local_code
    )
    report = sync(layout)
    return Reply(report, _welcome(layout, report))


def _welcome(layout: Layout, report: SyncReport) -> Iterator[str]:
    from okf.query.overview import overview

    with open_view(layout) as view:
        files, size, example, captures = overview(view)
    yield from sync_text(report, check=False, paths=False)
    amount = f"{size / 1e6:.1f} MB" if size > 1e6 else f"{max(size / 1e3, 1):.0f} kB"
    yield f"{_from_here(layout.root)}/ holds {plural(files, 'concept')} in {amount} of Markdown."
    kept = " (Git ignores its code layer)" if layout.settings.code.local else ""
    if checkout_around(layout.repository):
        yield f"Commit it{kept} with okf.toml, and run `okf sync` when the source has changed."
    else:
        yield f"{layout.repository} is in no Git repository. Sessions, history and reviews need one."
    if layout.settings.code.local and _is_layer_tracked(layout):
        folder = shlex.quote(_from_here(layout.root / layout.settings.code.dir))
        yield f"Git still tracks the layer that was committed. To stop that: git rm -r --cached {folder}"
    if captures:
        yield (
            "\nThese may find something here: "
            + ", ".join(f"`okf capture {name}`" for name in captures)
            + "."
        )
        yield f"To run them with every sync: okf config set capture.run {','.join(captures)}"
    if example:
        yield "\nTry:"
        if not Path.cwd().resolve().is_relative_to(layout.repository):
            yield f"  cd {shlex.quote(_from_here(layout.repository))}"
        yield "  " + paint(f"okf pack {shlex.quote(example)}", "bold")
        yield "  " + paint(f"okf impact {shlex.quote(example)}", "bold")


def _from_here(path: Path) -> str:
    """On Windows no relative path leads to another drive."""
    return Path(os.path.relpath(path) if path.drive == Path.cwd().drive else path).as_posix()


def _is_layer_tracked(layout: Layout) -> bool:
    marker = f"{layout.settings.code.dir}/.generator"
    return bool(checkout_around(layout.root) and git(layout.root, "ls-files", "--", marker))


def _sync_flags(parser: ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group()
    either.add_argument(
        "--check", action="store_true", help="write nothing, and exit 1 if anything would change"
    )
    either.add_argument("--rebuild", action="store_true", help="start the caches afresh")
    parser.add_argument("--history", action="store_true", help="also record files that change together")


def _sync(args: Namespace) -> Reply:
    report = sync(layout_of(args), check=args.check, rebuild=args.rebuild, history=args.history)
    return Reply(report, sync_text(report, check=args.check), int(args.check and bool(report.paths)))


def sync_text(report: SyncReport, *, check: bool, paths: bool = True) -> Iterator[str]:
    changed, written = report.written + report.removed, plural(report.written, "concept")
    parsed = f"Parsed {plural(report.files.parsed, 'file')}. " if report.files.parsed else ""
    if not changed:
        yield f"{parsed}Up to date: {plural(report.unchanged, 'concept')} unchanged."
    elif check:
        yield f"Out of date: `okf sync` would write {written} and remove {report.removed:,}."
    else:
        rest = f", removed {report.removed:,}, left {report.unchanged:,} unchanged"
        yield f"{parsed}Wrote {written}{rest * bool(report.removed or report.unchanged)}."
    if paths:
        yield from (f"  {inert(path)}" for path in report.paths[:_SHOWN])
        if changed > _SHOWN:
            yield f"  and {changed - _SHOWN:,} more"
    yield from _skipped_text(report.files.skipped, report.files.skipped_total)


def _skipped_text(skipped: Sequence[Skipped], total: int) -> Iterator[str]:
    if not skipped:
        return
    by_reason: dict[str, list[str]] = {}
    for file in skipped:
        by_reason.setdefault(file.reason, []).append(file.path)
    is_cut = total > len(skipped)
    lists = f"`okf report --limit {total}`" if is_cut else "--json"
    yield f"Skipped, in whole or in part: {plural(total, 'file')} ({lists} lists each)"
    for reason, paths in list(by_reason.items())[: 2 * _SHOWN]:
        more = f" and {'at least ' * is_cut}{len(paths) - 1:,} more" if len(paths) > 1 else ""
        yield inert(f"  {paths[0]}{more}: {reason}")


COMMANDS = {
    "init": Command(_init, _init_flags, SyncReport, "okf init ~/src/shop"),
    "sync": Command(_sync, _sync_flags, SyncReport, "okf sync --check"),
}
