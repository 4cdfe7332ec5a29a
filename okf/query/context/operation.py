"""Anchors, then reach, then a map that fits its budget."""

from collections.abc import Mapping, Sequence

from okf.code.source import Source
from okf.errors import InputError
from okf.format.model import Node
from okf.query.context.checks import tests_for
from okf.query.context.index.store import with_index
from okf.query.context.knowledge import convincing, knowledge_for
from okf.query.context.matches import Match, find_matches
from okf.query.context.neighbours import code_of, file_of, linked_code, neighbours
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
    """At most `limit` files. A map over its budget is cut; `RefusedError` if no entry of it fits.

    The members of a federation are ranked as though they were one repository.
    """
    sources = {member: own for member in view.members or [""] if (own := view.within(member).source)}
    if not sources:
        raise InputError("no-source", "context reads the source, so it needs a checkout and not only a graph")
    if limit < 1:
        raise InputError("usage", f"the limit must be at least 1, not {limit}")
    asked, budget = read_task(task), token_budget(max_tokens)
    files, concepts = with_index(sources, lambda index: find_matches(index, asked, view, limit))
    concepts = convincing(view, concepts)
    sureness = max(map(confidence, files[:ANCHORS]), default=0)
    if sureness < 1:
        files = [] if concepts else anchors_of(files)[:WEAK_FILES]
    anchors = anchors_of(files) if sureness >= 1 else []
    reached = neighbours(view.graph, anchors) | linked_code(view.graph, concepts)
    reached = {path: one for path, one in reached.items() if _is_present(sources, one.tie.end_in(path))}
    chosen = choose(asked, files, reached, limit)
    shown = _files(
        sources,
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


def _is_present(sources: Mapping[str, Source], node: Node) -> bool:
    return node.path in sources[node.member].survey.tree().stamps


def _symbols(sources: Mapping[str, Source], nodes: Sequence[Node]) -> dict[str, Symbol]:
    """Where each of these is now, by its file. A file has one at most."""
    spans = {
        member: sources[member].spans([node.path for node in nodes if node.member == member])
        for member in {node.member for node in nodes}
    }
    return {
        file_of(node): Symbol(one.name, one.line, one.last)
        for node in nodes
        for one in reversed(spans[node.member].get(node.path, ()))
        if one.name == node.symbol
    }


def _files(sources: Mapping[str, Source], chosen: Sequence[Choice], scale: float) -> list[File]:
    """A file that was reached shows the symbol at its end of the edge, before those that match."""
    tied = _symbols(sources, [choice.tie.end_in(choice.path) for choice in chosen if choice.tie])
    files = []
    for path, score, role, match, tie in chosen:
        symbols = [tied[path]] if path in tied else []
        listed = {"", *(one.name for one in symbols)}
        matching = match.chunks[: None if role == "anchor" else 1] if match else []
        symbols += [Symbol(one.name, one.line, one.last) for one in matching if one.name not in listed]
        why = reason(path, match, tie, role)
        files.append(File(path, round(score * scale, 3), why, symbols, role, tie.edge if tie else None))
    return files
