"""`why`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from okf.cli.command import REF_HELP, Command, Reply, add_read_flags, at_least
from okf.cli.opening import reading
from okf.cli.terminal import card_text, inert, paint
from okf.query.why import LIMIT, Reason, Why, why


def _flags(parser: ArgumentParser) -> None:
    parser.add_argument("ref", metavar="REF", help=REF_HELP)
    parser.add_argument(
        "--limit", type=at_least(1), default=LIMIT, metavar="N", help=f"of each kind (default: {LIMIT})"
    )
    add_read_flags(parser)


def _why(args: Namespace) -> Reply:
    with reading(args) as view:
        result = why(view, args.ref, limit=args.limit)
    return Reply(result, _text(result))


def _text(result: Why) -> Iterator[str]:
    yield card_text(result.root)
    groups = {
        "Decisions": result.decisions,
        "Meetings": result.meetings,
        "Changes": result.changes,
        "Tickets": result.tickets,
        "Also": result.related,
    }
    titles = {card.id: card.title for card in (result.root, *result.decisions, *result.related)}
    for heading, reasons in groups.items():
        if reasons:
            yield "\n" + paint(heading, "bold underline")
            yield from (line for reason in reasons for line in _reason(reason, titles))
    if result.left_out:
        yield f"\n{result.left_out} more: raise --limit."
    if not any(groups.values()):
        yield "\nThe bundle records no reason. Try `okf history`, or fill it with `okf capture`."


def _reason(reason: Reason, titles: dict[str, str]) -> Iterator[str]:
    newer = ", ".join(titles.get(concept, concept) for concept in reason.superseded_by)
    state = f"superseded by {newer}" if newer else reason.status
    yield f"  {card_text(reason)}"
    if reason.description and reason.description.replace("`", "").rstrip(".") != reason.title:
        yield f"    {inert(reason.description)}"
    rel = reason.via.rel
    tie = f"{rel} {reason.about}" if reason.via.source == reason.id else f"{reason.about} {rel} it"
    tie = "" if newer and rel == "supersedes" else tie + " (inferred)" * (reason.via.basis == "inferred")
    yield "    " + paint(inert("; ".join(filter(None, (reason.date, state, tie)))), "dim")


COMMANDS = {"why": Command(_why, _flags, Why, "okf why src/shop/ship.py::validate_weight")}
