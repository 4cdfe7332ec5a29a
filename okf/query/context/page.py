"""The map of a task as Markdown."""

from collections.abc import Iterator, Sequence

from okf.format.markdown import code_span, escape
from okf.query.briefing import card_line
from okf.query.context.results import Context, File, TestFile
from okf.query.results import Provenance

_ADVICE = "Name a path, a symbol or an error message, or try `okf search`."
_OPENINGS = {
    "good": "",
    "weak": f"Nothing matches the task well, so these are only guesses. {_ADVICE}",
    "none": f"Nothing matches the task. {_ADVICE}",
}
_FRESHNESS = {
    "fresh": "The code layer is fresh.",
    "stale": "The code layer is stale, so related files and tests may be missing: run `okf sync`.",
    "unknown": "Whether the code layer is current is not known: run `okf status`.",
}


def write_page(found: Context) -> str:
    anchors = [file for file in found.files if file.role == "anchor"]
    parts = [
        _OPENINGS[found.match],
        _section("Start here" if found.match == "good" else "Nearest", list(_files(anchors, 1))),
        _section("Related", list(_files(found.files[len(anchors) :], len(anchors) + 1))),
        _section("Decisions and notes", [f"- {card_line(c)} ({escape(c.why)})" for c in found.knowledge]),
        _section("Tests to run", list(map(_test_line, found.tests))),
        f"{found.left_out} more did not fit in {found.budget} tokens." * bool(found.left_out),
        _closing(found.provenance),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _section(title: str, lines: Sequence[str]) -> str:
    return "\n".join([f"## {title}", *lines]) if lines else ""


def _files(files: Sequence[File], start: int) -> Iterator[str]:
    for place, file in enumerate(files, start):
        yield f"{place}. {code_span(file.path)}: {escape(file.why)}"
        if symbols := [f"{code_span(one.name)} {one.line}-{one.last}" for one in file.symbols]:
            yield " " * len(f"{place}. ") + ", ".join(symbols)


def _test_line(tests: TestFile) -> str:
    more = tests.total - len(tests.names)
    names = ", ".join(map(code_span, tests.names)) + f" and {more} more" * bool(more)
    return f"- {code_span(tests.path)}: {names}"


def _closing(provenance: Provenance) -> str:
    commit = f"As of commit {provenance.commit[:10]} and the working tree. " if provenance.commit else ""
    return f"---\n{commit}{_FRESHNESS[provenance.freshness]}"
