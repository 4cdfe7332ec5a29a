"""`search`, `show` and `links`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Collection, Iterable, Iterator, Sequence

from okf.cli.command import REF_HELP, Command, Reply, add_read_flags, at_least
from okf.cli.lists import more
from okf.cli.opening import reading
from okf.cli.terminal import card_text, inert, paint, plural, warn
from okf.cli.usage import did_you_mean, nearest
from okf.format.markdown import BEGIN, END
from okf.format.names import fold
from okf.format.yaml_text import dump_fields
from okf.query.bounds import MOST
from okf.query.lookup import Links, Shown, links, show
from okf.query.results import describe_rel
from okf.query.search import LIMIT, SearchResult, search

_IN_HEADING = ("type", "title", "code", "links", "generated")


def _search_flags(parser: ArgumentParser) -> None:
    parser.add_argument("text", nargs="*", metavar="TEXT", help="terms that must all occur")
    parser.add_argument("--type", action="append", default=[], help="only concepts of this type")
    parser.add_argument("--tag", action="append", default=[], help="only concepts with this tag")
    parser.add_argument("--limit", type=at_least(0), default=LIMIT, metavar="N", help=f"default: {LIMIT}")
    add_read_flags(parser, fts=True, spanning=True)


def _search(args: Namespace) -> Reply:
    with reading(args) as view:
        result = search(view, " ".join(args.text), types=args.type, tags=args.tag, limit=args.limit)
        if not result.total:
            types = {name for family in view.ontology.families.values() for name in family.types}
            known = set(map(fold, types))
            _warn_of_slips("type", [t for t in args.type if fold(t.rpartition(":")[2]) not in known], types)
    filters = [f"--{flag}" for flag in ("type", "tag", "only") if getattr(args, flag)]
    return Reply(result, _search_text(result, filters))


def _warn_of_slips(kind: str, typed: Iterable[str], known: Collection[str]) -> None:
    """A bundle may use names that no family has, so an unknown one is no error."""
    for name in typed:
        warn(f'no family has the {kind} "{name}".{did_you_mean(nearest(name, known))}')


def _search_text(result: SearchResult, filters: Sequence[str]) -> Iterator[str]:
    for hit in result.results:
        yield card_text(hit)
        if said := hit.description if hit.code and hit.description else hit.snippet:
            yield f"    {said}"
    if len(result.results) < result.total:
        yield f"The best {len(result.results)} of {result.total:,} matches. --limit shows more."
    elif not result.total:
        within = f" within that {' and '.join(filters)}" * bool(filters)
        yield f"No concept holds all of those terms{within}. Source bodies are not searched."
    yield from map(inert, result.provenance.notes())


def _show_flags(parser: ArgumentParser) -> None:
    parser.add_argument("ref", metavar="REF", help=REF_HELP)
    add_read_flags(parser, spanning=True)


def _show(args: Namespace) -> Reply:
    with reading(args) as view:
        result = show(view, args.ref)
    return Reply(result, _show_text(result))


def _show_text(result: Shown) -> Iterator[str]:
    yield card_text(result)
    hidden = _IN_HEADING if result.code else _IN_HEADING[:2]
    fields = {key: value for key, value in result.frontmatter.items() if key not in hidden}
    yield paint(inert(dump_fields({"file": result.id + ".md", "trust": result.trust, **fields})), "dim")
    yield "\n" + inert(result.body.replace(BEGIN + "\n", "").replace(END + "\n", "").strip("\n"))


def _links_flags(parser: ArgumentParser) -> None:
    parser.add_argument("ref", metavar="REF", help=REF_HELP)
    parser.add_argument("--in", dest="inbound", action="store_true", help="only edges that lead to it")
    parser.add_argument("--out", dest="outbound", action="store_true", help="only edges that leave it")
    parser.add_argument("--rel", action="append", default=[], help="only edges with this rel")
    parser.add_argument(
        "--limit", type=at_least(0), default=MOST, metavar="N", help=f"edges each way (default: {MOST})"
    )
    add_read_flags(parser, spanning=True)


def _links(args: Namespace) -> Reply:
    both = args.inbound == args.outbound
    with reading(args) as view:
        inbound, outbound = both or args.inbound, both or args.outbound
        result = links(view, args.ref, inbound=inbound, outbound=outbound, rels=args.rel, limit=args.limit)
        if not result.total:
            _warn_of_slips(
                "rel", [rel for rel in args.rel if not view.ontology.knows_rel(rel)], view.ontology.rel_names
            )
    return Reply(result, _links_text(result))


def _links_text(result: Links) -> Iterator[str]:
    yield card_text(result.root)
    cards = {card.id: card for card in result.nodes}
    outbound = [(edge, edge.target) for edge in result.edges if edge.source == result.root.id]
    inbound = [(edge, edge.source) for edge in result.edges if edge.source != result.root.id]
    for title, edges, total in (
        ("Out", outbound, result.outbound_total),
        ("In", inbound, result.inbound_total),
    ):
        if total:
            yield f"{title}: {plural(total, 'edge')}"
        for edge, other in sorted(edges, key=lambda pair: pair[0].rel):
            yield f"  {inert(describe_rel(edge)):<12} {card_text(cards[other])}"
        if total > len(edges):
            yield more(len(edges), total)
    if not result.total:
        yield "No such edges."
    yield from map(inert, result.provenance.notes())


COMMANDS = {
    "search": Command(_search, _search_flags, SearchResult, "okf search retry --type DecisionRecord"),
    "show": Command(_show, _show_flags, Shown, "okf show src/shop/cart.py:12"),
    "links": Command(_links, _links_flags, Links, "okf links Cart.checkout --in --rel calls"),
}
