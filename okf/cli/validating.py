"""`validate`."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator

from okf.cli.command import Command, Reply, add_read_flags, checkout_of, opened, read_options
from okf.cli.terminal import inert, paint, plural
from okf.query.validate import Validation, fails, validate
from okf.write.fix import validate_and_fix

_COLOURS = {"error": "red", "warning": "yellow", "info": "dim"}
_NOTES_OF_A_KIND = 5


def _flags(parser: ArgumentParser) -> None:
    parser.add_argument("--strict", action="store_true", help="also fail on warnings and unknown types")
    parser.add_argument("--fix", action="store_true", help="quote values that are not YAML; update catalogs")
    add_read_flags(parser)


def _validate(args: Namespace) -> Reply:
    if args.fix:
        result = validate_and_fix(checkout_of(args), read_options(args), strict=args.strict)
    else:
        with opened(args) as view:
            result = validate(view, strict=args.strict)
    return Reply(result, validation_text(result, args.strict), int(not result.ok))


def validation_text(result: Validation, strict: bool) -> Iterator[str]:
    yield from (f"fixed {inert(path)}" for path in result.fixed)
    notes: Counter[str] = Counter()
    for finding in result.findings:
        notes[finding.code] += finding.severity == "info" and not fails(finding, strict)
        if notes[finding.code] <= _NOTES_OF_A_KIND:
            severity = paint(finding.severity, _COLOURS[finding.severity])
            place = inert(f"{finding.path}:{finding.line}")
            yield f"{place}: {severity}: {inert(finding.message)} [{finding.code}]"
    for code, count in notes.items():
        if count > _NOTES_OF_A_KIND:
            yield f"and {count - _NOTES_OF_A_KIND:,} more of [{code}] (--json lists each)"
    counts = Counter[str](finding.severity for finding in result.findings)
    found = ", ".join(plural(counts[kind], kind.replace("info", "note")) for kind in _COLOURS)
    yield f"{plural(result.concepts, 'concept')}: {found}."


COMMANDS = {"validate": Command(_validate, _flags, Validation, "okf validate --strict")}
