"""Which files go on the map: the matches in their own order, then the anchors' neighbours."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from okf.query.context.matches import Match, is_test, standing, worth_of
from okf.query.context.neighbours import Neighbour, Tie
from okf.query.context.results import Role
from okf.query.context.task import Task

ANCHORS = 5
WEAK_FILES = 3
REACH_WEIGHT = 0.2  # this and the floors are shares of the best score
ANCHOR_FLOOR = 0.5
MATCH_FLOOR = 0.15


class Choice(NamedTuple):
    path: str
    score: float  # 1 for the best match
    role: Role
    match: Match | None
    tie: Tie | None


def confidence(match: Match) -> float:
    """1 or more if the task names it, or it holds much of the first line, or several of the rare words."""
    named = max(map(worth_of, match.clues), default=0)
    # One word can be found in some name, and two in some comment or in the sentence that names a test.
    is_in_name = match.is_in_name and not is_test(match.local)
    beyond_chance = min(1.0, match.breadth / 2) * (1.0 if is_in_name else min(1.0, match.breadth / 3))
    return max(named / 0.2, beyond_chance * max(match.coverage / 0.3, match.evidence / 0.7))


def anchors_of(matches: Sequence[Match]) -> list[Match]:
    return [match for match in matches[:ANCHORS] if match.score >= ANCHOR_FLOOR * matches[0].score]


def choose(
    task: Task, matches: Sequence[Match], reached: Mapping[str, Neighbour], limit: int
) -> list[Choice]:
    """Up to `limit` matches, then every other file that was reached.

    Reach does not reorder the matches: measured on projects' histories, it gains too little there.
    """
    anchors, by_path = len(anchors_of(matches)), {match.key: match for match in matches}
    shares = {match.key: match.score / matches[0].score for match in matches}
    ties = {path: neighbour.tie for path, neighbour in reached.items()}
    first = [
        Choice(path, share, "anchor" if place < anchors else "match", by_path[path], ties.get(path))
        for place, (path, share) in enumerate(list(shares.items())[:limit])
        if share >= MATCH_FLOOR
    ]
    others = {
        path: shares.get(path, 0)
        + REACH_WEIGHT * reached[path].rank * standing(ties[path].end_in(path).path, task)
        for path in reached.keys() - {choice.path for choice in first}
    }
    ceiling = first[-1].score if first else 1.0
    return first + [
        Choice(path, min(others[path], ceiling), "related", by_path.get(path), ties[path])
        for path in sorted(others, key=lambda path: (-others[path], path))
    ]
