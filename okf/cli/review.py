"""`stale` and `review`."""

import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from okf.cli.authoring import add_write_flags
from okf.cli.command import Command, Reply, add_read_flags, layout_of, read_options, reading_bundle
from okf.cli.terminal import inert, paint, plural
from okf.query.review import Review, review
from okf.query.stale import Stale, Staleness, stale
from okf.write.following import follow_moves

_NAMED = 3


def _stale_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--base", metavar="REF", help="only what has gone stale since HEAD left REF")
    parser.add_argument("--fix", action="store_true", help="follow moves and renames, and carry notes along")
    add_write_flags(parser, force="with --fix, also change a concept whose `truth_state` closes it")
    add_read_flags(parser)


def _stale(args: Namespace) -> Reply:
    if args.fix:
        result = follow_moves(
            layout_of(args), read_options(args), base=args.base, actor=args.actor, force=args.force
        )
    else:
        with reading_bundle(args, live=True) as view:
            result = stale(view, base=args.base)
    return Reply(result, _stale_text(result, args.base), int(bool(result.stale)))


def _stale_text(result: Staleness, base: str | None) -> Iterator[str]:
    yield from (inert(f"fixed    {each.id}: {each.target} is now {each.moved_to}") for each in result.fixed)
    for left in result.notes_left:
        yield inert(f"left     {left.id}: its notes belong in {left.to}, but {left.reason}")
    for entry in result.stale:
        reason = paint(entry.reason.ljust(8), "yellow")
        yield f"{reason} {paint(inert(entry.title), 'bold')}  {paint(inert(entry.id), 'cyan')}"
        yield from (f"         {inert(line)}" for line in _advice(entry))
    count, since = len({entry.id for entry in result.stale}), f" since {base}" * bool(base)
    checked = f"{plural(result.anchored, 'anchored link')} checked"
    yield f"{plural(count, 'concept') if count else 'Nothing'} stale{since}; {checked}."
    if result.unanchored:
        more = len(result.unanchored_in) - _NAMED
        yield inert(
            f"{plural(result.unanchored, 'link')} to code without an anchor, so a change goes unseen until"
            f" `okf verify`: {', '.join(result.unanchored_in[:_NAMED])}" + f" and {more:,} more" * (more > 0)
        )


def _advice(entry: Stale) -> Iterator[str]:
    verify = f"If it still holds: okf verify {shlex.quote(entry.id)}"
    if entry.reason == "expired":
        yield verify
    elif entry.reason == "changed":
        yield from (f"{entry.target}, or a constant that it uses, has changed.", verify)
    elif entry.reason == "moved":
        yield from (f"{entry.target} is now {entry.moved_to}.", "To follow it: okf stale --fix")
    elif entry.problem:
        yield f"{entry.target} cannot be found, and its file was not read whole: {entry.problem}."
        yield "See to that before you change the link."
    else:
        perhaps = f" Perhaps it is now {' or '.join(entry.candidates[:_NAMED])}." * bool(entry.candidates)
        yield f"{entry.target} is no longer there.{perhaps}"
        yield f"Change or remove the link in {', '.join(concept + '.md' for concept in entry.stated_in)}"


def _review_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--base", metavar="REF", help="what the branch merges into (default: the default branch)"
    )
    add_read_flags(parser)


def _review(args: Namespace) -> Reply:
    with reading_bundle(args, live=True) as view:
        result = review(view, args.base)
    return Reply(result, [inert(result.markdown.rstrip("\n"))])


COMMANDS = {
    "stale": Command(_stale, _stale_flags, Staleness, "okf stale --base main\nokf stale --fix"),
    "review": Command(_review, _review_flags, Review, "okf review --base origin/main"),
}
