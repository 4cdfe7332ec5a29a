"""`status`, `doctor` and `config`."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from okf.bundle.layout import find_layout, nearest_config
from okf.cli.command import Command, Reply, add_read_flags
from okf.cli.opening import checkout_of, read_options
from okf.cli.terminal import inert, paint, plural, warn
from okf.errors import InputError
from okf.hosts.doctor import Diagnosis, doctor
from okf.query.status import Status, find_status, status
from okf.write.config import Configuration, set_config, show_config

_COLOURS = {"ok": "green", "warning": "yellow", "error": "bold red"}


def _status(args: Namespace) -> Reply:
    options = read_options(args)
    result = status(checkout_of(args), options) if args.session else find_status(args.bundle, options)
    for warning in result.warnings:
        warn(warning)
    return Reply(result, _status_text(result))


def _status_text(result: Status) -> Iterator[str]:
    yield f"{paint(result.state, 'bold')}: {result.advice}"
    if result.bundle:
        edges = "" if result.edges is None else f", {plural(result.edges, 'edge')}"
        yield f"{result.bundle}: {plural(result.concepts, 'concept')}{edges}"
    if result.unreadable:
        yield f"{plural(result.unreadable, 'file')} cannot be read. Run `okf validate`"


def _doctor(args: Namespace) -> Reply:
    result = doctor(args.bundle)
    return Reply(result, _doctor_text(result), int(not result.ok))


def _doctor_text(result: Diagnosis) -> Iterator[str]:
    for check in result.checks:
        yield f"{paint(f'{check.status:<8}', _COLOURS[check.status])}{check.name:<10}{inert(check.detail)}"
        if check.fix:
            yield f"{'':<18}Fix: {check.fix}"


def _config_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "words", nargs="*", metavar="WORD", help="nothing for all settings, KEY, set KEY VALUE, or unset KEY"
    )
    parser.add_argument("--user", action="store_true", help="change your own file, not okf.toml")


def _config(args: Namespace) -> Reply:
    file = _config_file(args.bundle)
    match args.words:
        case ["set", key, value]:
            result = set_config(file, key, value, user=args.user)
        case ["set", pair] if "=" in pair:
            result = set_config(file, *pair.split("=", 1), user=args.user)
        case ["unset", key]:
            result = set_config(file, key, None, user=args.user)
        case [] | ["list"]:
            result = show_config(file)
        case ["get", key] | [key] if key not in ("set", "unset", "get"):
            result = show_config(file, key)
        case _:
            raise InputError("usage", "expected KEY, set KEY VALUE or unset KEY. See `okf config --help`")
    for warning in result.warnings:
        warn(warning)
    return Reply(result, _config_text(result))


def _config_file(bundle: str | None) -> Path | None:
    try:
        return find_layout(bundle).config_file
    except InputError as error:  # it may be the very setting that is about to be put right
        if bundle and error.code == "no-bundle":
            raise
        return nearest_config(Path(bundle or ".").resolve())


def _config_text(result: Configuration) -> Iterator[str]:
    lines = [f"{each.key} = {json.dumps(each.value, ensure_ascii=False)}" for each in result.settings]
    width = min(max(map(len, lines)), 40)
    for line, setting in zip(lines, result.settings, strict=True):
        yield f"{line:<{width}}  " + paint(f"# {setting.source}", "dim")


COMMANDS = {
    "status": Command(_status, add_read_flags, Status, "okf status"),
    "doctor": Command(_doctor, lambda _parser: None, Diagnosis, "okf doctor"),
    "config": Command(
        _config,
        _config_flags,
        Configuration,
        "okf config\nokf config set hook.mode task\nokf config set hook.auto_init true --user",
    ),
}
