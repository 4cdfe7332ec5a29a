"""Anchors, then reach, then a map that fits its budget."""

from bisect import bisect_right
from collections.abc import Sequence

from msgspec.structs import replace

from okf.errors import InputError, RefusedError
from okf.query.context.checks import tests_for
from okf.query.context.index.store import with_index
from okf.query.context.knowledge import knowledge_for
from okf.query.context.matches import find_matches
from okf.query.context.neighbours import code_of, neighbours
from okf.query.context.page import write_page
from okf.query.context.ranking import ANCHORS, WEAK_FILES, Choice, anchors_of, choose, is_convincing
from okf.query.context.reasons import reason
from okf.query.context.results import Context, File, Quality, Role, Symbol
from okf.query.context.task import read_task
from okf.query.pack import count_tokens, token_budget
from okf.query.view import View

LIMIT = 10


def context(view: View, task: str, *, limit: int = LIMIT, max_tokens: int | None = None) -> Context:
    """At most `limit` files. A map over its budget is cut; `RefusedError` if no entry of it fits."""
    if not view.source:
        raise InputError("no-source", "context reads the source, so it needs a checkout and not only a graph")
    if limit < 1:
        raise InputError("usage", f"the limit must be at least 1, not {limit}")
    asked, budget = read_task(task), token_budget(max_tokens)
    files, concepts = with_index(view.source, lambda index: find_matches(index, asked, view.shows, limit))
    anchors = anchors_of(files)
    if any(map(is_convincing, files[:ANCHORS])):
        chosen = choose(asked, files, neighbours(view.graph, anchors))[:limit]
        code = code_of(view.graph, anchors[:limit])
        knowledge = knowledge_for(view, code, concepts)
        tests = tests_for(view, [node for node in code if node.symbol and node.path == anchors[0].key])
        quality: Quality = "good"
    else:
        knowledge, tests = knowledge_for(view, [], concepts), []
        chosen = [] if knowledge else choose(asked, anchors[:WEAK_FILES], {})[:limit]
        quality = "good" if knowledge else "weak" if chosen else "none"
    shown = _files(view, chosen, len(anchors))
    return _fitted(Context(quality, shown, knowledge, tests, 0, 0, budget, "", view.provenance))


def _files(view: View, chosen: Sequence[Choice], anchors: int) -> list[File]:
    """A related file shows the symbol at its end of the edge, before those that match."""
    spans = view.source.spans([choice.path for choice in chosen if choice.tie]) if view.source else {}
    files = []
    for place, (path, score, match, tie) in enumerate(chosen):
        ends = {node.symbol for node in tie[1:] if node.path == path} if tie else set()
        symbols = [
            Symbol(span.name, span.line, span.last) for span in spans.get(path, ()) if span.name in ends
        ]
        matching = match.chunks if match else []
        symbols[1:] = [Symbol(c.name, c.line, c.last) for c in matching if c.name and c.name not in ends]
        role: Role = "anchor" if place < anchors else "related" if tie else "match"
        files.append(File(path, round(score, 3), reason(path, match, tie), symbols, role, tie and tie.edge))
    return files


def _fitted(whole: Context) -> Context:
    """Entries go in this order: related files, tests, later anchors, knowledge, the first anchor."""
    anchors = sum(file.role == "anchor" for file in whole.files)
    first = min(anchors, 1)
    order = ["file"] * first + ["knowledge"] * len(whole.knowledge) + ["file"] * (anchors - first)
    order += ["test"] * len(whole.tests) + ["file"] * (len(whole.files) - anchors)

    def cut_to(count: int) -> Context:
        kept = order[:count]
        found = replace(
            whole,
            files=whole.files[: kept.count("file")],
            knowledge=whole.knowledge[: kept.count("knowledge")],
            tests=whole.tests[: kept.count("test")],
            left_out=len(order) - count,
        )
        markdown = write_page(found)
        return replace(found, markdown=markdown, tokens=count_tokens(markdown))

    if (found := cut_to(len(order))).tokens <= whole.budget:
        return found
    count = bisect_right(range(1, len(order)), whole.budget, key=lambda count: cut_to(count).tokens)
    if not count:
        least = min(cut_to(min(len(order), 1)).tokens, found.tokens)
        raise RefusedError(
            "over-budget",
            f"the smallest map takes {least} tokens, and the budget is {whole.budget}."
            f" All of it would fit with --max-tokens {found.tokens}",
        )
    return cut_to(count)
