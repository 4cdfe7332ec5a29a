"""`trace` and its subcommands."""

import shlex
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from okf.cli.command import Command, Reply, add_write_flags, read_text
from okf.cli.opening import layout_of
from okf.cli.terminal import inert, plural
from okf.cli.validating import validation_text
from okf.errors import InputError
from okf.format.model import Edge
from okf.query.validate import Validation
from okf.query.view import open_view
from okf.write.trace.feature import TraceRel
from okf.write.trace.junit import Case, read_report
from okf.write.trace.linking import trace_link
from okf.write.trace.reports import Summary, summary, validate_trace
from okf.write.trace.scope import Gate, Scope, gate, scope, widen
from okf.write.trace.settling import Settlement, settle
from okf.write.trace.starting import Started, start


def _feature(parser: ArgumentParser) -> None:
    parser.add_argument("feature", metavar="FEATURE", help="its folder's name under trace/")


def _init_flags(parser: ArgumentParser) -> None:
    _feature(parser)
    parser.add_argument(
        "--from", dest="plan", required=True, metavar="PLAN.md", help="has lines like `- [ ] REQ-001: text`"
    )
    add_write_flags(parser)


def _init(args: Namespace) -> Reply:
    file = None if args.plan == "-" else Path(args.plan)
    result = start(layout_of(args), args.feature, read_text(args.plan), file=file, actor=args.actor)
    groups = {"Added": result.added, "Updated": result.updated, "Unchanged": result.unchanged}
    lines = [f"{title}: {', '.join(ids)}" for title, ids in groups.items() if ids]
    for each in result.unlisted:
        retire = f"okf set {shlex.quote(f'{result.feature}/{each}')} status=deprecated"
        lines.append(f"{each} is no longer in the plan. It stays until you run: {retire}")
    return Reply(result, map(inert, lines))


def _link_flags(code: str, parser: ArgumentParser) -> None:
    _feature(parser)
    parser.add_argument("requirement", metavar="REQ", help="such as REQ-001")
    parser.add_argument("code", metavar=code, help="path::Name, or any other REF to code")
    parser.add_argument("--confidence", type=float, metavar="N", help="from 0 to 1")
    parser.add_argument("--method", metavar="TEXT", help="how the link was found")
    parser.add_argument("--evidence", metavar="TEXT", help="why it holds")
    parser.add_argument("--commit", default="HEAD", metavar="REF", help="default: HEAD")
    add_write_flags(parser)


def _link(rel: TraceRel, args: Namespace) -> Reply:
    edge = trace_link(
        layout_of(args),
        args.feature,
        args.requirement,
        rel,
        args.code,
        confidence=args.confidence,
        method=args.method,
        evidence=args.evidence,
        commit=args.commit,
        actor=args.actor,
    )
    ends = (args.code, args.requirement) if rel == "implements" else (args.requirement, args.code)
    return Reply(edge, [inert(f"{ends[0]} {rel} {ends[1]}: {edge.facts['trace_status']}")])


def _scope_flags(parser: ArgumentParser) -> None:
    _feature(parser)
    parser.add_argument("--add", action="append", default=[], metavar="PATH", help="a file, folder or glob")
    parser.add_argument("--reason", default="", metavar="TEXT", help="why the feature needs it")
    add_write_flags(parser)


def _scope(args: Namespace) -> Reply:
    if args.add:
        result = widen(layout_of(args), args.feature, args.add, args.reason, actor=args.actor)
    elif args.reason:
        raise InputError("usage", "--reason goes with --add PATH")
    else:
        with open_view(layout_of(args)) as view:
            result = scope(view, args.feature)
    reasons = {each.path: f"  (added: {each.reason})" for each in result.widened}
    lines = [path + reasons.get(path, "") for path in result.files]
    lines += [f"{path}  (always inside)" for path in result.always if path not in result.files]
    return Reply(
        result, map(inert, lines + ["No code is proposed yet: see `okf trace propose`."] * (not result.files))
    )


def _gate_flags(parser: ArgumentParser) -> None:
    _feature(parser)
    parser.add_argument(
        "--base", metavar="REF", help="what the branch merges into (default: the default branch)"
    )


def _gate(args: Namespace) -> Reply:
    with open_view(layout_of(args)) as view:
        result = gate(view, args.feature, args.base)
    return Reply(result, map(inert, _gate_text(result)), int(bool(result.outside)))


def _gate_text(result: Gate) -> Iterator[str]:
    if not result.outside:
        yield f"Every change since {result.base} is inside the scope of {result.feature}."
        return
    yield f"{plural(len(result.outside), 'file')} changed outside the scope of {result.feature}:"
    yield from (f"  {path}" for path in result.outside)
    yield f"Undo that, or run: okf trace scope {shlex.quote(result.feature)} --add PATH --reason TEXT"


def _settle_flags(parser: ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("feature", nargs="?", metavar="FEATURE", help="its folder's name under trace/")
    which.add_argument("--all", action="store_true", help="every feature")
    parser.add_argument(
        "--junit", action="extend", nargs="+", metavar="FILE", help="the JUnit XML reports of a test run"
    )
    add_write_flags(parser)


def _settle(args: Namespace) -> Reply:
    cases = [case for name in args.junit for case in _cases(name)] if args.junit else None
    result = settle(layout_of(args), args.feature, cases=cases, actor=args.actor)
    lines = [
        f"{each.feature}/{each.requirement} {each.rel} {each.code}: {each.was} -> {each.now}"
        for each in result.changed
    ]
    lines += [
        f"{each.feature}/{each.requirement} waits: {'; '.join(each.reasons)}" for each in result.waiting
    ]
    return Reply(result, map(inert, [*lines, f"{plural(len(result.changed), 'link')} changed."]))


def _cases(name: str) -> list[Case]:
    return read_report(sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes(), name)


def _validate(args: Namespace) -> Reply:
    with open_view(layout_of(args)) as view:
        result = validate_trace(view, args.feature)
    return Reply(result, validation_text(result, False), int(not result.ok))


def _summary(args: Namespace) -> Reply:
    with open_view(layout_of(args)) as view:
        result = summary(view, args.feature)
    return Reply(result, [inert(result.markdown.rstrip("\n"))])


def _linking(rel: TraceRel, code: str, example: str, about: str) -> Command:
    return Command(partial(_link, rel), partial(_link_flags, code), Edge, f"okf trace {example}", about)


COMMANDS = {
    "trace": {
        "init": Command(
            _init,
            _init_flags,
            Started,
            "okf trace init heavy --from plan.md",
            "make a plan's requirements concepts",
        ),
        "propose": _linking(
            "affects",
            "CODE",
            "propose heavy REQ-001 validate_weight --confidence 0.8",
            "say what code must change",
        ),
        "implements": _linking(
            "implements",
            "CODE",
            "implements heavy REQ-001 validate_weight",
            "say what code meets a requirement",
        ),
        "verified-by": _linking(
            "verified_by",
            "TEST",
            "verified-by heavy REQ-001 test_heavy",
            "say what test proves a requirement",
        ),
        "scope": Command(
            _scope,
            _scope_flags,
            Scope,
            'okf trace scope heavy --add src/shop/flags.py --reason "Holds the switch"',
            "list or widen the files that a feature may change",
        ),
        "gate": Command(
            _gate,
            _gate_flags,
            Gate,
            "okf trace gate heavy --base main",
            "fail if a file outside the scope changed",
        ),
        "settle": Command(
            _settle,
            _settle_flags,
            Settlement,
            "okf trace settle --all --junit junit.xml",
            "update each link's status",
        ),
        "validate": Command(
            _validate, _feature, Validation, "okf trace validate heavy", "check a feature's trace"
        ),
        "summary": Command(
            _summary, _feature, Summary, "okf trace summary heavy", "write the matrix for the pull request"
        ),
    }
}
