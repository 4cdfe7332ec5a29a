"""`store push`, `status`, `drop` and `query`."""

import json
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator

from okf.cli.command import Command, Reply, read_text
from okf.cli.opening import layout_of
from okf.cli.terminal import inert, paint, plural, warn
from okf.stores.asking import StoreStatus, store_query, store_status
from okf.stores.driver import Table
from okf.stores.push import Dropped, Pushed, drop, push


def _store_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--store", required=True, metavar="URL", help="ladybug:PATH or falkor://HOST:PORT")


def _push_flags(parser: ArgumentParser) -> None:
    _store_flag(parser)
    parser.add_argument("--domain", metavar="NAME", help="default: as last time, or the repository's name")
    parser.add_argument("--require-fresh", action="store_true", help="refuse a code layer that is stale")


def _push(args: Namespace) -> Reply:
    done = push(layout_of(args), args.store, args.domain, require_fresh=args.require_fresh)
    if not done.synced:
        warn("the code layer is stale, and the store now says so. Run `okf sync`, then push again")
    if done.unreadable:
        warn(f"{plural(len(done.unreadable), 'file')} left out ({done.unreadable[0]}). Run `okf validate`")
    at = f" at {done.commit[:10]}" if done.commit else ""
    counts = f"{done.written:,} written, {done.removed:,} removed, {done.unchanged:,} unchanged"
    return Reply(done, [f"Pushed {done.domain}{at}: {plural(done.concepts, 'concept')} ({counts})."])


def _status(args: Namespace) -> Reply:
    found = store_status(args.store)
    return Reply(found, _status_text(found))


def _status_text(found: StoreStatus) -> Iterator[str]:
    width = max((len(one.name) for one in found.domains), default=0)
    for one in found.domains:
        commit = one.commit[:10] + " with changes" * (not one.committed) if one.commit else "no commit"
        counts = f"{plural(one.concepts, 'concept')}, {plural(one.edges, 'edge')}"
        problem = paint(f"  {one.state.upper()}: {one.problem}", "yellow") if one.problem else ""
        yield f"{inert(f'{one.name:<{width}}  {commit}')}  index {one.index_version}  {counts}{problem}"
    if not found.domains:
        yield "The store is empty. Run `okf store push`."


def _drop_flags(parser: ArgumentParser) -> None:
    _store_flag(parser)
    named = parser.add_mutually_exclusive_group()
    named.add_argument("name", nargs="?", metavar="DOMAIN", help="default: this repository's")
    named.add_argument("--domain", metavar="NAME", help="the same, as in `push`")


def _drop(args: Namespace) -> Reply:
    name = args.domain if args.name is None else args.name
    done = drop(args.store, name, layout_of(args) if name is None else None)
    return Reply(done, [f"Dropped {inert(done.domain)}: {plural(done.removed, 'concept')}."])


def _parameter(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (equals and name.isidentifier()):
        raise ArgumentTypeError(f"expected NAME=TEXT, not {text!r}")
    return name, value


def _query_flags(parser: ArgumentParser) -> None:
    parser.add_argument("cypher", metavar="CYPHER", help="a query that only reads, or - for stdin")
    _store_flag(parser)
    parser.add_argument(
        "--param", action="append", default=[], type=_parameter, metavar="NAME=TEXT", help="a value for $NAME"
    )


def _query(args: Namespace) -> Reply:
    table = store_query(args.store, read_text("-") if args.cypher == "-" else args.cypher, dict(args.param))
    if table.cut:
        warn(f"the server sends at most {len(table.rows):,} rows, so there may be more. Use SKIP and LIMIT")
    return Reply(table, ("\t".join(map(_cell, row)) for row in (table.columns, *table.rows)))


def _cell(value: object) -> str:
    is_plain = isinstance(value, str) and value.isprintable()
    return inert(str(value) if is_plain else json.dumps(value, ensure_ascii=False))


COMMANDS = {
    "store": {
        "push": Command(
            _push,
            _push_flags,
            Pushed,
            "okf store push --store falkor://localhost:6379 --domain billing",
            "send what has changed in this bundle",
        ),
        "status": Command(
            _status,
            _store_flag,
            StoreStatus,
            "okf store status --store ladybug:~/graph",
            "list the domains, each with its commit",
        ),
        "drop": Command(
            _drop, _drop_flags, Dropped, "okf store drop billing --store ladybug:~/graph", "remove a domain"
        ),
        "query": Command(
            _query,
            _query_flags,
            Table,
            "okf store query 'MATCH (c:Concept) RETURN c.type, count(*)' --store ladybug:~/graph",
            "run Cypher that only reads",
        ),
    }
}
