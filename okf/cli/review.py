"""`stale` and `review`."""

import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from okf.cli.command import Command, Reply, add_read_flags, add_write_flags, at_least
from okf.cli.opening import checkout_of, read_options, reading_bundle
from okf.cli.terminal import inert, paint, plural
from okf.query.bounds import MOST
from okf.query.review import Review, review
from okf.query.stale import Stale, Staleness, stale
from okf.write.following import follow_moves

_NAMED = 3


def _add_limit(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--limit", type=at_least(0), default=MOST, metavar="N", help=f"entries in each list (default: {MOST})"
    )


def _stale_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--base", metavar="REF", help="only what has gone stale since HEAD left REF")
    parser.add_argument("--fix", action="store_true", help="follow moves and renames, and carry notes along")
    add_write_flags(parser, force="with --fix, also change a concept whose `truth_state` closes it")
    _add_limit(parser)
    add_read_flags(parser)


def _stale(args: Namespace) -> Reply:
    if args.fix:
        result = follow_moves(
            checkout_of(args),
            read_options(args),
            base=args.base,
            actor=args.actor,
            force=args.force,
            limit=args.limit,
        )
    else:
        with reading_bundle(args, live=True) as view:
            result = stale(view, base=args.base, limit=args.limit)
    return Reply(result, _stale_text(result, args.base), int(bool(result.concepts)))


def _stale_text(result: Staleness, base: str | None) -> Iterator[str]:
    yield from (inert(f"fixed    {each.id}: {each.target} is now {each.moved_to}") for each in result.fixed)
    for left in result.notes_left:
        yield inert(f"left     {left.id}: its notes belong in {left.to}, but {left.reason}")
    for entry in result.stale:
        reason = paint(entry.reason.ljust(8), "yellow")
        yield f"{reason} {paint(inert(entry.title), 'bold')}  {paint(inert(entry.id), 'cyan')}"
        yield from (f"         {inert(line)}" for line in _advice(entry))
    for name, kept in (("fixed", result.fixed), ("notes_left", result.notes_left), ("stale", result.stale)):
        if total := result.cut_from.get(name):
            yield f"and {total - len(kept):,} more {name.replace('_', ' ')}: --limit {total} shows all"
    count, since = result.concepts, f" since {base}" * bool(base)
    checked = f"{plural(result.anchored, 'anchored link')} checked"
    yield f"{plural(count, 'concept') if count else 'Nothing'} stale{since}; {checked}."
    if result.unanchored:
        named = result.unanchored_in[:_NAMED]
        more = result.cut_from.get("unanchored_in", len(result.unanchored_in)) - len(named)
        yield inert(
            f"{plural(result.unanchored, 'link')} to code without an anchor, so a change goes unseen until"
            f" `okf verify`: {', '.join(named)}" + f" and {more:,} more" * (more > 0)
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
    _add_limit(parser)
    add_read_flags(parser)


def _review(args: Namespace) -> Reply:
    with reading_bundle(args, live=True) as view:
        result = review(view, args.base, limit=args.limit)
    return Reply(result, [inert(result.markdown.rstrip("\n"))])


COMMANDS = {
    "stale": Command(_stale, _stale_flags, Staleness, "okf stale --base main\nokf stale --fix"),
    "review": Command(_review, _review_flags, Review, "okf review --base origin/main"),
}
