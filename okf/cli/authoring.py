"""`new`, `link`, `set`, `mv`, `rm`, `verify` and `types`."""

import textwrap
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from okf.bundle.layout import Layout
from okf.cli.command import REF_HELP, Command, Reply, add_write_flags, read_text
from okf.cli.opening import layout_of
from okf.cli.terminal import inert, paint, warn
from okf.cli.usage import did_you_mean
from okf.format.model import Edge
from okf.query.results import Card
from okf.write import authoring
from okf.write.authoring import Written
from okf.write.fields import read_assignments
from okf.write.vocabulary import Vocabulary, vocabulary

_READ_KEYS = ("title", "description", "tags", "status", "stale_after", "truth_state")
_FORCE = "also change a concept whose truth_state is snapshot, superseded or archived"


def _file(layout: Layout, concept: str) -> str:
    """A concept's file as it is opened from here."""
    file = layout.root / f"{concept}.md"
    return paint(
        inert(str(file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file)), "cyan"
    )


def _done(verb: str, layout: Layout, card: Card, more: str = "") -> Reply:
    return Reply(card, [f"{verb} {_file(layout, card.id)}{more}"])


def _fields(assignments: Iterable[str]) -> dict[str, Any]:
    """Any key may be written, so one that looks like a slip is only warned of."""
    fields = read_assignments(assignments)
    for key in (key for key, value in fields.items() if value is not None and key not in _READ_KEYS):
        for meant in get_close_matches(key, _READ_KEYS, 1, cutoff=0.8):
            warn(f"okf does nothing with the key `{key}`.{did_you_mean(meant)}")
    return fields


def _warned(card: Written) -> Written:
    for warning in card.warnings:
        warn(warning)
    return card


def _rel_and_ref(text: str) -> tuple[str, str]:
    rel, equals, ref = text.partition("=")
    if not (equals and rel.strip() and ref.strip()):
        raise ArgumentTypeError(f"expected REL=REF, not {text!r}")
    return rel.strip(), ref


def _add_set_flag(parser: ArgumentParser, help: str) -> None:
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help=help)


def _new_flags(parser: ArgumentParser) -> None:
    parser.add_argument("type", metavar="TYPE", help="one that `okf types` lists")
    parser.add_argument("title", metavar="TITLE", help="it also names the file")
    parser.add_argument(
        "--link", action="append", default=[], type=_rel_and_ref, metavar="REL=REF", help="an edge from it"
    )
    _add_set_flag(parser, "a field of its frontmatter")
    parser.add_argument("--body-file", metavar="FILE", help="its text, in place of an outline; - is stdin")
    add_write_flags(parser)


def _new(args: Namespace) -> Reply:
    layout, fields = layout_of(args), _fields(args.set)
    body = read_text(args.body_file) if args.body_file else None
    card = authoring.new(
        layout, args.type, args.title, links=args.link, fields=fields, body=body, actor=args.actor
    )
    return _done("Wrote", layout, _warned(card))


def _link_flags(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="FROM", help=REF_HELP)
    parser.add_argument("rel", metavar="REL", help="one that `okf types` lists")
    parser.add_argument("target", metavar="TO", help="the same")
    parser.add_argument("--reason", default="", metavar="TEXT", help="why it holds")
    parser.add_argument("--confidence", type=float, metavar="N", help="from 0 to 1")
    _add_set_flag(parser, "another fact of the edge")
    parser.add_argument("--retract", action="store_true", help="cancel an edge that is wrong")
    add_write_flags(parser, force=_FORCE)


def _link(args: Namespace) -> Reply:
    layout = layout_of(args)
    edge = authoring.link(
        layout,
        args.source,
        args.rel,
        args.target,
        reason=args.reason,
        confidence=args.confidence,
        facts=read_assignments(args.set),
        retract=args.retract,
        actor=args.actor,
        force=args.force,
    )
    said = f"{'Retracted' if args.retract else 'Linked'}: {edge.source} {edge.rel} {edge.target}"
    return Reply(edge, [inert(said), f"  in {_file(layout, edge.facts['concept'])}"])


def _set_flags(parser: ArgumentParser) -> None:
    parser.add_argument("ref", metavar="REF", help=REF_HELP)
    parser.add_argument("fields", nargs="+", metavar="KEY=VALUE", help="KEY= takes the key out")
    add_write_flags(parser, force=_FORCE)


def _set(args: Namespace) -> Reply:
    layout, fields = layout_of(args), _fields(args.fields)
    card = authoring.set_fields(layout, args.ref, fields, actor=args.actor, force=args.force)
    return _done(f"Set {inert(', '.join(fields))} in", layout, _warned(card))


def _mv_flags(parser: ArgumentParser) -> None:
    parser.add_argument("ref", metavar="REF", help=REF_HELP)
    parser.add_argument("path", metavar="PATH", help="a file or folder, from the bundle's root")
    add_write_flags(parser, force=_FORCE)


def _mv(args: Namespace) -> Reply:
    layout = layout_of(args)
    card = authoring.move(layout, args.ref, args.path, actor=args.actor, force=args.force)
    return _done("Moved to", layout, card)


def _rm_flags(parser: ArgumentParser) -> None:
    parser.add_argument("ref", metavar="REF", help=REF_HELP)
    add_write_flags(parser, force="even if other concepts point at it, or its truth_state keeps it")


def _rm(args: Namespace) -> Reply:
    layout = layout_of(args)
    return _done("Removed", layout, authoring.remove(layout, args.ref, actor=args.actor, force=args.force))


def _verify_flags(parser: ArgumentParser) -> None:
    parser.add_argument("ref", metavar="REF", help=REF_HELP)
    parser.add_argument("--until", metavar="DATE", help="when it is to be looked at again (stale_after)")
    add_write_flags(parser, force=_FORCE)


def _verify(args: Namespace) -> Reply:
    layout = layout_of(args)
    card = authoring.verify(layout, args.ref, until=args.until, actor=args.actor, force=args.force)
    return _done("Verified", layout, card, f": {card.trust}" + ". Still stale: see `okf stale`" * card.stale)


def _types_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "family", nargs="?", metavar="FAMILY", help="one family, with catalogs and legal ends"
    )
    parser.add_argument("--actor", metavar="NAME", help="what this actor may write")


def _types(args: Namespace) -> Reply:
    found = vocabulary(layout_of(args), family=args.family, actor=args.actor)
    return Reply(found, map(inert, _family_text(found)) if args.family else _overview_text(found))


def _overview_text(found: Vocabulary) -> Iterator[str]:
    families = dict.fromkeys([*(each.family for each in found.types), *(each.family for each in found.rels)])
    for family in families:
        yield paint(family, "bold")
        for label, items in (("types", found.types), ("rels", found.rels)):
            if names := inert(", ".join(each.name for each in items if each.family == family)):
                yield textwrap.fill(names, 100, initial_indent=f"  {label:<7}", subsequent_indent=" " * 9)
    if families:
        yield "\n`okf types FAMILY` gives each type's catalog and each rel's legal ends."
    else:
        yield f"[actors] in okf.toml gives {found.actor} no families, so it may write nothing."


def _family_text(found: Vocabulary) -> Iterator[str]:
    yield "Types:"
    for kind in found.types:
        needs = f"  needs {', '.join(kind.required)}" if kind.required else ""
        yield f"  {kind.name:<27} {kind.catalog}/{needs}"
    yield "Rels:"
    for rel in found.rels:
        yield f"  {rel.name:<27} {'; '.join(rel.ends) or '* -> *'}"


COMMANDS = {
    "new": Command(
        _new,
        _new_flags,
        Written,
        'okf new DecisionRecord "Cap parcels at 30 kg" --link governs=validate_weight',
    ),
    "link": Command(
        _link,
        _link_flags,
        Edge,
        'okf link decisions/retry mitigates risks/outage --reason "Outages are short."',
    ),
    "set": Command(_set, _set_flags, Written, "okf set decisions/retry status=accepted tags=network,billing"),
    "mv": Command(_mv, _mv_flags, Card, "okf mv decisions/retry decisions/network/"),
    "rm": Command(_rm, _rm_flags, Card, "okf rm decisions/retry"),
    "verify": Command(_verify, _verify_flags, Card, "okf verify decisions/retry"),
    "types": Command(_types, _types_flags, Vocabulary, "okf types project"),
}
