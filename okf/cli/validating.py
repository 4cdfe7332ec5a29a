"""`validate`."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from okf.cli.command import Command, Reply, add_read_flags, at_least
from okf.cli.opening import checkout_of, opened, read_options
from okf.cli.terminal import inert, paint, plural
from okf.errors import InputError
from okf.query.bounds import MOST
from okf.query.validate import Validation, fails, validate
from okf.write.fix import validate_and_fix

_COLOURS = {"error": "red", "warning": "yellow", "info": "dim"}
_NOTES_OF_A_KIND = 5


def _flags(parser: ArgumentParser) -> None:
    parser.add_argument("--strict", action="store_true", help="also fail on warnings and unknown types")
    parser.add_argument("--fix", action="store_true", help="quote values that are not YAML; update catalogs")
    parser.add_argument(
        "--limit", type=at_least(0), metavar="N", help=f"findings of each code (default: {MOST})"
    )
    parser.add_argument(
        "--workspace", dest="members", metavar="FILE", help="check `federation:` links against these members"
    )
    add_read_flags(parser)


def _validate(args: Namespace) -> Reply:
    limit = MOST if args.limit is None else args.limit
    if args.members:
        from okf.query.federation.view import open_workspace

        if args.fix:
            raise InputError("usage", "--fix mends one bundle, so it does not go with --workspace")
        with opened(args) as view, open_workspace(Path(args.members).expanduser(), None) as workspace:
            result = validate(view, strict=args.strict, limit=limit, workspace=workspace)
    elif args.fix:
        result = validate_and_fix(checkout_of(args), read_options(args), strict=args.strict, limit=limit)
    else:
        with opened(args) as view:
            result = validate(view, strict=args.strict, limit=limit)
    return Reply(
        result, validation_text(result, args.strict, in_full=args.limit is not None), int(not result.ok)
    )


def validation_text(result: Validation, strict: bool, *, in_full: bool = False) -> Iterator[str]:
    yield from (f"fixed {inert(path)}" for path in result.fixed)
    if fixed := result.cut_from.get("fixed"):
        yield f"and {fixed - len(result.fixed):,} more fixed"
    shown: Counter[str] = Counter()
    for finding in result.findings:
        is_note = finding.severity == "info" and not fails(finding, strict)
        if in_full or not is_note or shown[finding.code] < _NOTES_OF_A_KIND:
            shown[finding.code] += 1
            severity = paint(finding.severity, _COLOURS[finding.severity])
            place = inert(f"{finding.path}:{finding.line}")
            yield f"{place}: {severity}: {inert(finding.message)} [{finding.code}]"
    for code, count in result.codes.items():
        if count > shown[code]:
            yield f"and {count - shown[code]:,} more of [{code}]: --limit {count} shows all"
    found = ", ".join(plural(count, kind.replace("info", "note")) for kind, count in result.totals.items())
    yield f"{plural(result.concepts, 'concept')}: {found}."


COMMANDS = {"validate": Command(_validate, _flags, Validation, "okf validate --strict")}
