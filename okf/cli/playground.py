"""`playground`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from okf.cli.command import Command, Reply, add_read_flags, read_text
from okf.cli.opening import reading_bundle
from okf.cli.terminal import inert, plural
from okf.errors import InputError
from okf.playground.extract import extract
from okf.playground.facts import Facts, decode_facts
from okf.playground.site import Playground, write_facts, write_pages


def _flags(parser: ArgumentParser) -> None:
    output = parser.add_mutually_exclusive_group(required=True)
    output.add_argument("-o", "--output", type=Path, metavar="DIR", help="write the pages to this folder")
    output.add_argument("--extract", type=Path, metavar="FILE", help="write only the facts, as JSON")
    parser.add_argument(
        "--facts",
        action="append",
        metavar="FILE",
        help="render this fact file instead of the bundle; several give a menu",
    )
    parser.add_argument("--source", action="store_true", help="include source bodies, with secrets redacted")
    add_read_flags(parser)


def _playground(args: Namespace) -> Reply:
    if args.facts and (args.extract or args.source or args.only or args.session):
        message = "--facts reads no bundle, so it takes no --extract, --source, --only or --session"
        raise InputError("usage", message)
    bundles = [decode_facts(read_text(file), file) for file in args.facts or ()] or [_extract(args)]
    result = write_facts(bundles[0], args.extract) if args.extract else write_pages(bundles, args.output)
    return Reply(result, _text(result, args.output))


def _extract(args: Namespace) -> Facts:
    # An absolute path would tie the pages to this machine.
    flags = ["--bundle", args.bundle] if args.bundle and not Path(args.bundle).is_absolute() else []
    flags += ["--session", args.session] if args.session else []
    with reading_bundle(args) as view:
        return extract(view, flags=flags, source=args.source)


def _text(result: Playground, folder: Path | None) -> Iterator[str]:
    yield f"Wrote {plural(len(result.files), 'file')} for {plural(result.concepts, 'concept')}:"
    yield from (f"  {file.size // 1000:6,} kB  {file.path}" for file in result.files)
    yield from map(inert, result.notices)
    if folder:
        yield f"Open {(folder / 'index.html').resolve().as_uri()}"


COMMANDS = {"playground": Command(_playground, _flags, Playground, "okf playground -o site")}
