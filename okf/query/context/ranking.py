"""Which files go on the map: the anchors, then the best of the other matches and the anchors' neighbours."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from okf.query.context.matches import Match, standing
from okf.query.context.neighbours import Neighbour, Tie
from okf.query.context.task import Task

ANCHORS = 5
WEAK_FILES = 3
REACH_WEIGHT = 0.3  # beside 1 for the best match
ANCHOR_FLOOR = 0.4  # shares of the best score
FLOOR = 0.2


class Choice(NamedTuple):
    path: str
    score: float  # 1 for the best
    match: Match | None
    tie: Tie | None = None


def is_convincing(match: Match) -> bool:
    """Whether the task names it, or it holds much of the first line, or several rare words of the task."""
    is_named = any(clue.kind != "word" and clue.strength >= 0.25 for clue in match.clues)
    return is_named or match.coverage >= 0.45 or match.evidence >= 1.5


def anchors_of(matches: Sequence[Match]) -> list[Match]:
    return [match for match in matches[:ANCHORS] if match.score >= ANCHOR_FLOOR * matches[0].score]


def choose(task: Task, matches: Sequence[Match], reached: Mapping[str, Neighbour]) -> list[Choice]:
    """Reach never reorders the anchors: it does not help to find the first file."""
    anchors = [Choice(match.key, match.score / matches[0].score, match) for match in anchors_of(matches)]
    others = {
        match.key: Choice(match.key, match.score / matches[0].score, match)
        for match in matches[len(anchors) :]
    }
    for path, (rank, tie) in reached.items():
        known = others.get(path) or Choice(path, 0.0, None)
        others[path] = known._replace(score=known.score + REACH_WEIGHT * rank * standing(path, task), tie=tie)
    ranked = sorted(others.values(), key=lambda choice: (-choice.score, choice.path))
    return anchors + [
        choice._replace(score=min(choice.score, anchors[-1].score))
        for choice in ranked
        if choice.score >= FLOOR
    ]
