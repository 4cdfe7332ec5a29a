"""Anchors, then reach, then a map that fits its budget."""

from collections.abc import Sequence

from okf.code.source import Source
from okf.errors import InputError
from okf.query.context.checks import tests_for
from okf.query.context.index.store import with_index
from okf.query.context.knowledge import convincing, knowledge_for
from okf.query.context.matches import Match, find_matches
from okf.query.context.neighbours import code_of, linked_code, neighbours
from okf.query.context.page import fitted
from okf.query.context.ranking import ANCHORS, WEAK_FILES, Choice, anchors_of, choose, confidence
from okf.query.context.reasons import reason
from okf.query.context.results import Context, File, Quality, Symbol
from okf.query.context.task import read_task
from okf.query.tokens import token_budget
from okf.query.view import View

LIMIT = 10
MAX_NEARBY = 4

_FULL_CONFIDENCE = 2.5


def context(view: View, task: str, *, limit: int = LIMIT, max_tokens: int | None = None) -> Context:
    """At most `limit` files. A map over its budget is cut; `RefusedError` if no entry of it fits."""
    if not (source := view.source):
        raise InputError("no-source", "context reads the source, so it needs a checkout and not only a graph")
    if limit < 1:
        raise InputError("usage", f"the limit must be at least 1, not {limit}")
    asked, budget = read_task(task), token_budget(max_tokens)
    files, concepts = with_index(source, lambda index: find_matches(index, asked, view.shows, limit))
    concepts = convincing(view, concepts)
    sureness = max(map(confidence, files[:ANCHORS]), default=0)
    if sureness < 1:
        files = [] if concepts else anchors_of(files)[:WEAK_FILES]
    anchors = anchors_of(files) if sureness >= 1 else []
    reached = neighbours(view.graph, anchors) | linked_code(view.graph, concepts)
    present = source.survey.tree().stamps
    chosen = choose(asked, files, {path: one for path, one in reached.items() if path in present}, limit)
    shown = _files(
        source,
        chosen[: limit + min(MAX_NEARBY, limit // 2)],
        min(1, sureness / _FULL_CONFIDENCE) if files else 1,
    )
    code = code_of(view.graph, anchors[:limit])
    whole = Context(
        match=_quality(anchors or concepts, files),
        files=shown[:limit],
        nearby=shown[limit:],
        knowledge=knowledge_for(view, code, concepts),
        tests=tests_for(view, code, files),
        left_out=0,
        tokens=0,
        budget=budget,
        markdown="",
        provenance=view.provenance,
    )
    return fitted(whole)


def _quality(sure: Sequence[Match], guesses: Sequence[Match]) -> Quality:
    return "good" if sure else "weak" if guesses else "none"


def _files(source: Source, chosen: Sequence[Choice], scale: float) -> list[File]:
    """A file that was reached shows the symbol at its end of the edge, before those that match."""
    spans = source.spans([choice.path for choice in chosen if choice.tie])
    files = []
    for path, score, role, match, tie in chosen:
        ends = {node.symbol for node in (tie.source, tie.target) if node.path == path} if tie else set()
        symbols = [Symbol(one.name, one.line, one.last) for one in spans.get(path, ()) if one.name in ends][
            :1
        ]
        matching = match.chunks[: None if role == "anchor" else 1] if match else []
        symbols += [Symbol(one.name, one.line, one.last) for one in matching if one.name not in {"", *ends}]
        why = reason(path, match, tie, role)
        files.append(File(path, round(score * scale, 3), why, symbols, role, tie.edge if tie else None))
    return files
