"""The map of a task as Markdown, within a token budget."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from okf.errors import RefusedError
from okf.format.markdown import code_span, escape, prose
from okf.query.card_lines import card_line
from okf.query.context.results import Context, Role, TestFile
from okf.query.results import Provenance
from okf.query.tokens import count_tokens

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


def fitted(whole: Context) -> Context:
    """Entries are cut in this order: files past the anchors, tests, later anchors, knowledge."""
    anchors = sum(file.role == "anchor" for file in whole.files)
    first = min(anchors, 1)
    order = ["file"] * first + ["knowledge"] * len(whole.knowledge) + ["file"] * (anchors - first)
    order += ["test"] * len(whole.tests) + ["file"] * (len(whole.files) - anchors)
    order += ["nearby"] * len(whole.nearby)

    def cut_to(count: int) -> Context:
        kept = order[:count]
        found = replace(
            whole,
            files=whole.files[: kept.count("file")],
            nearby=whole.nearby[: kept.count("nearby")],
            knowledge=whole.knowledge[: kept.count("knowledge")],
            tests=whole.tests[: kept.count("test")],
            left_out=len(order) - len(kept),
        )
        markdown = _page(found)
        return replace(found, markdown=markdown, tokens=count_tokens(markdown))

    if (found := cut_to(len(order))).tokens <= whole.budget:
        return found
    if count := bisect_right(range(1, len(order)), whole.budget, key=lambda count: cut_to(count).tokens):
        return cut_to(count)
    raise RefusedError(
        "over-budget",
        f"the smallest map takes {min(cut_to(1).tokens, found.tokens)} tokens, and the budget is"
        f" {whole.budget}. All of it would fit with --max-tokens {found.tokens}",
    )


def _page(found: Context) -> str:
    first = "Start here" if found.match == "good" else "Nearest"
    parts = [
        _OPENINGS[found.match],
        _section(first, list(_files(found, "anchor"))),
        _section("Other matches", list(_files(found, "match"))),
        _section("Related through the graph", list(_files(found, "related"))),
        _section("Decisions and notes", [f"- {card_line(c)} ({escape(c.why)})" for c in found.knowledge]),
        _section("Tests to run", list(map(_test_line, found.tests))),
        f"{found.left_out} more did not fit in the budget." * bool(found.left_out),
        _closing(found.provenance),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _section(title: str, lines: Sequence[str]) -> str:
    return "\n".join([f"## {title}", *lines]) if lines else ""


def _files(found: Context, role: Role) -> Iterator[str]:
    for place, file in enumerate((*found.files, *found.nearby), 1):
        if file.role != role:
            continue
        yield f"{place}. {code_span(file.path)}: {escape(file.why)}"
        if symbols := [f"{code_span(one.name)} {one.line}-{one.last}" for one in file.symbols]:
            yield " " * len(f"{place}. ") + ", ".join(symbols)


def _test_line(tests: TestFile) -> str:
    more = tests.total - len(tests.names)
    names = ", ".join(map(code_span, tests.names)) + f" and {more} more" * bool(more)
    return f"- {code_span(tests.path)}: {names}"


def _closing(provenance: Provenance) -> str:
    commit = f"As of commit {provenance.commit[:10]} and the working tree. " if provenance.commit else ""
    return f"---\n{commit}{prose(' '.join(provenance.notes())) or _FRESHNESS[provenance.freshness]}"
