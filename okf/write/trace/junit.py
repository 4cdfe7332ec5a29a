"""What a JUnit XML report says of a test in the graph. Each runner spells its tests in its own way."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring

from okf.code.languages import language_of
from okf.errors import InputError

Outcome = Literal["passed", "failed", "skipped", "absent"]

_WORD = re.compile(r"\w+")
_ARGUMENTS = re.compile(r"[(\[].*", re.DOTALL)
_MAX_NESTING = 20
_SCRIPTS = ("javascript", "typescript")


class Case(NamedTuple):
    classname: str
    name: str
    file: str
    suites: tuple[str, ...]  # the names of those around it, outermost first
    outcome: Outcome


def read_report(data: bytes, name: str) -> list[Case]:
    try:
        root = fromstring(data)
    except (ParseError, LookupError, ValueError) as error:
        raise InputError("bad-report", f"{name} is not a JUnit XML report: {error}") from None
    if root.tag not in ("testsuite", "testsuites"):
        raise InputError("bad-report", f"{name} is not a JUnit XML report: it starts with <{root.tag}>")
    parents = {child: parent for parent in root.iter() for child in parent}
    return [
        Case(
            case.get("classname", ""),
            case.get("name", ""),
            case.get("file", ""),
            _suites(case, parents),
            _outcome(case),
        )
        for case in root.iter("testcase")
    ]


def outcome_of(references: Iterable[str], cases: Sequence[Case]) -> Outcome:
    """`references` are the names under which one test runs. It passed if a run did, and none failed."""
    found = {case.outcome for reference in references for case in _runs(reference, cases)}
    ranked: tuple[Outcome, ...] = ("failed", "passed", "skipped")
    return next((outcome for outcome in ranked if outcome in found), "absent")


def _suites(case: Element, parents: Mapping[Element, Element]) -> tuple[str, ...]:
    names: list[str] = []
    while (case := parents[case]).tag == "testsuite" and case in parents and len(names) < _MAX_NESTING:
        names.insert(0, case.get("name", ""))
    return tuple(names)


def _outcome(case: Element) -> Outcome:
    tags = {child.tag for child in case}
    if tags & {"failure", "error"}:
        return "failed"
    return (
        "skipped"
        if "skipped" in tags or case.get("status") in ("skipped", "notrun", "disabled")
        else "passed"
    )


def _runs(reference: str, cases: Sequence[Case]) -> Iterator[Case]:
    path, _, symbol = reference.partition("::")
    language = language_of(path) or ""
    wanted = _WORD.findall(symbol.removesuffix(" (test)"))
    for case in cases:
        if wanted and any(wanted[-1] in text for text in (case.name, case.classname, *case.suites)):
            is_run = _is_script_run if language in _SCRIPTS else _is_run
            if is_run(path, wanted, case):
                yield case


def _is_script_run(path: str, wanted: list[str], case: Case) -> bool:
    """A test is named by the titles of the suites around it and its own, and a suite stands for its tests."""
    file = case.file or (case.classname if language_of(case.classname) else "")
    if file and not _one_ends_the_other(_WORD.findall(file), _WORD.findall(path)):
        return False
    if case.classname == "test":  # Node's own runner nests a suite's cases in it
        titles = [*case.suites, case.name]
    elif file == case.classname or case.classname in case.name:
        titles = case.name.split(" > ")
    else:
        titles = [case.classname, case.name]
    return any(_WORD.findall(" ".join(titles[: end + 1])) == wanted for end in range(len(titles)))


def _is_run(path: str, wanted: list[str], case: Case) -> bool:
    """The qualified name, or that of the class around it, ends with the symbol's, and starts as its path."""
    classname = _WORD.findall(case.classname)
    name = _WORD.findall(_ARGUMENTS.sub("", case.name).partition("/")[0])
    return any(
        words[-len(wanted) :] == wanted and _is_place(path, words[: -len(wanted)], case.file)
        for words in (classname + name, classname)
    )


def _is_place(path: str, qualifier: list[str], file: str) -> bool:
    module = _WORD.findall(path.rpartition(".")[0])
    folder = _WORD.findall(path.rpartition("/")[0])
    match language_of(path):
        case "python":
            return _one_ends_the_other(qualifier or _WORD.findall(file)[:-1], module)
        case "java":
            return not qualifier or _one_ends_the_other(qualifier, folder)
        case "go":
            return not folder or qualifier[-1:] == folder[-1:]
        case "rust":
            stem = module[-2] if module[-1] == "mod" and module[1:] else module[-1]
            return stem in ("lib", "main") or qualifier[-1:] == [stem]
    return True


def _one_ends_the_other(one: list[str], other: list[str]) -> bool:
    """A runner may start in a folder above or below the repository's root."""
    length = min(len(one), len(other))
    return length > 0 and one[-length:] == other[-length:]
