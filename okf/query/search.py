"""`okf search`: concepts that hold every term."""

import re
from collections.abc import Sequence

from msgspec import Struct

from okf.errors import InputError
from okf.format.markdown import one_line
from okf.format.names import fold
from okf.query.results import Card, Provenance
from okf.query.view import BundleView, View
from okf.read.graph import Text

LIMIT = 20

_LINK = re.compile(r"\[([^\[\]]{0,300})\]\([^()]{0,600}\)")
_BODY_CAP = 8
_SNIPPET_LENGTH = 160


class SearchHit(Card, frozen=True, kw_only=True):
    score: int | float
    snippet: str


class SearchResult(Struct, frozen=True):
    results: list[SearchHit]
    total: int
    provenance: Provenance


def search(
    view: View, text: str, *, types: Sequence[str] = (), tags: Sequence[str] = (), limit: int = LIMIT
) -> SearchResult:
    """A hit is of one of `types`, if any are given, and has all of `tags`."""
    terms = fold(text.encode(errors="replace").decode()).split()
    if not terms and not types and not tags:
        raise InputError("usage", "search needs some text, a type or a tag")
    kinds, wanted_tags = {fold(name.rpartition(":")[2]) for name in types}, set(map(fold, tags))
    scored: list[tuple[float, Text]] = []
    for candidate in view.graph.texts(terms):
        is_wanted = fold(candidate.type) in kinds if kinds else candidate.type != "Catalog"
        if is_wanted and wanted_tags <= set(fold(candidate.tags).split("\n")):
            score = _score(candidate, terms)
            if score is not None:
                scored.append((score, candidate))
    if isinstance(view, BundleView) and view.options.engine == "fts":
        ranks = view.ladder.bm25(terms)
        scored = [(float(f"{ranks.get(hit.concept, 0):.6g}"), hit) for _, hit in scored]
    top = sorted(scored, key=lambda hit: (-hit[0], hit[1].concept))[: max(limit, 0)]
    nodes = view.graph.nodes([hit.concept for _, hit in top])
    cards = view.cards(nodes[hit.concept] for _, hit in top)
    hits = [
        SearchHit.of(card, score=score, snippet=_snippet(hit, terms))
        for card, (score, hit) in zip(cards, top, strict=True)
    ]
    return SearchResult(hits, len(scored), view.provenance)


def _score(text: Text, terms: Sequence[str]) -> int | None:
    """None unless every term occurs."""
    title, description, tags, body = map(fold, text[2:])
    total = 0
    for term in terms:
        score = 10 * title.count(term) + 5 * description.count(term) + 4 * tags.count(term)
        score += min(body.count(term), _BODY_CAP)
        if not score:
            return None
        total += score
    return total


def _snippet(text: Text, terms: Sequence[str]) -> str:
    """The line that holds most terms. Headings repeat the title, and link targets are noise."""
    lines = [
        text.description,
        *(line for line in text.body.split("\n") if not line.startswith(("# ", "<!--"))),
    ]
    holding = [line for line in lines if any(term in fold(line) for term in terms)] or lines[:1]
    best = max(holding, key=lambda line: sum(term in fold(line) for term in terms))
    best = one_line(_LINK.sub(r"\1", best))
    at = min((found for term in terms if (found := fold(best).find(term)) >= 0), default=0)
    start = max(0, min(at - _SNIPPET_LENGTH // 4, len(best) - _SNIPPET_LENGTH))
    return (
        "…" * bool(start)
        + best[start : start + _SNIPPET_LENGTH]
        + "…" * (start + _SNIPPET_LENGTH < len(best))
    )
