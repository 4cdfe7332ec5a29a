"""The source files and concepts that match a task, best first."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from heapq import nlargest
from typing import NamedTuple

from okf.query.context.clues import Clue, Kind, find_clues
from okf.query.context.index.chunks import Chunk
from okf.query.context.index.documents import CONCEPT
from okf.query.context.index.store import ChunkIndex
from okf.query.context.lexical import Lexical
from okf.query.context.task import Task

SHORTLIST = 100
MAX_SYMBOLS = 3
WHOLE_WEIGHT, PATH_WEIGHT = 0.7, 0.2  # beside 1 for the best chunk
CLUE_WEIGHTS: dict[Kind, float] = {
    "path": 0.4,
    "frame": 0.3,
    "module": 0.3,
    "symbol": 0.3,
    "word": 0.1,
    "message": 0.2,
}
ASIDE_SHARE = 0.5  # what is left of the score of a test or an example

_TEST = re.compile(
    r"(^|/)(tests|__tests__|spec|testdata|src/test)/|^(test|testing)/|(^|/)(test_[^/]*|tests|conftest)\.py$"
    r"|[._](test|spec|unittest)\.\w+$|[a-z]Tests?\.(java|cs|kt)$"
)
_EXAMPLE = re.compile(r"^(docs?|examples?|samples?|tutorials?|bench\w*)/|/(examples|benchmarks|benches)/")


class Match(NamedTuple):
    key: str
    score: float
    coverage: float  # the share of the first line's worth that the best chunk holds
    evidence: float  # the worth of all the task's terms that it holds, in terms that occur only once
    chunks: list[Chunk]  # the best first
    words: list[str]
    clues: list[Clue]  # the strongest of each kind


class Matches(NamedTuple):
    files: list[Match]
    concepts: list[Match]


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def standing(path: str, task: Task) -> float:
    """How far a file of this kind is likely to be the one to change."""
    if path.startswith(CONCEPT) or (task.is_about_tests and is_test(path)):
        return 1.0
    return ASIDE_SHARE if is_test(path) or _EXAMPLE.search(path) else 1.0


def find_matches(index: ChunkIndex, task: Task, shows: Callable[[str], bool], count: int) -> Matches:
    """At least `count` files if that many match at all. Only the paths that `shows` accepts take part."""
    lexical, keys = Lexical(index, task), {number: one.key for number, one in index.documents.items()}
    clues: dict[int, list[Clue]] = defaultdict(list)
    for clue in find_clues(index, task):
        clues[clue.document].append(clue)
    whole, paths = lexical.whole_scores(), lexical.path_scores()
    seen = [one for one in {*whole, *paths, *clues} if keys[one].startswith(CONCEPT) or shows(keys[one])]
    seen.sort(key=keys.__getitem__)
    files = [one for one in seen if not keys[one].startswith(CONCEPT)]
    share = {one: standing(keys[one], task) for one in seen}
    best_whole, best_path = _best(whole, share), _best(paths, share)
    rough = {
        one: WHOLE_WEIGHT * whole[one] / best_whole + PATH_WEIGHT * paths[one] / best_path for one in seen
    }
    for one in share.keys() & clues.keys():
        rough[one] += sum(CLUE_WEIGHTS[clue.kind] * clue.strength for clue in _strongest(clues[one]))
    shortlist = nlargest(max(count, SHORTLIST), files, key=lambda one: rough[one] * share[one])
    shortlist += nlargest(
        SHORTLIST, (one for one in seen if keys[one].startswith(CONCEPT)), key=rough.__getitem__
    )
    chunks = index.chunks(shortlist)
    scores = lexical.chunk_scores(chunks)
    tops = {one: max(found) for one, found in scores.items()}
    best_chunk = _best(tops, {one: share[one] for one in shortlist})
    terms = lexical.terms_in({one: scores[one].index(top) for one, top in tops.items()})
    headline = sum(lexical.worth[term] for term in sorted(task.headline)) or 1.0
    found = [
        Match(
            key=keys[one],
            score=(tops[one] / best_chunk + rough[one]) * share[one],
            coverage=sum(lexical.worth[term] for term in terms[one] if term in task.headline) / headline,
            evidence=lexical.evidence(terms[one]),
            chunks=_best_chunks(chunks[one], [score / best_chunk for score in scores[one]], clues[one]),
            words=list(dict.fromkeys(task.words[term] for term in terms[one])),
            clues=_strongest(clues[one]),
        )
        for one in shortlist
    ]
    found.sort(key=lambda match: (-match.score, match.key))
    return Matches(
        [match for match in found if not match.key.startswith(CONCEPT)],
        [match._replace(key=match.key[1:]) for match in found if match.key.startswith(CONCEPT)],
    )


def _best(scores: Mapping[int, float], share: Mapping[int, float]) -> float:
    return max((scores.get(one, 0) * part for one, part in share.items()), default=0) or 1.0


def _strongest(clues: Iterable[Clue]) -> list[Clue]:
    by_kind: dict[Kind, Clue] = {}
    for clue in sorted(clues, key=lambda clue: -CLUE_WEIGHTS[clue.kind] * clue.strength):
        by_kind.setdefault(clue.kind, clue)
    return list(by_kind.values())


def _best_chunks(chunks: Sequence[Chunk], scores: list[float], clues: Sequence[Clue]) -> list[Chunk]:
    """The symbols that come near the file's best, each once."""
    for clue in clues:
        around = [
            at for at, chunk in enumerate(chunks) if chunk.name and chunk.line <= clue.line <= chunk.last
        ]
        at = max(around, key=lambda at: chunks[at].line, default=clue.chunk)
        if at is not None:
            scores[at] += 2 * CLUE_WEIGHTS[clue.kind] * clue.strength
    best: dict[str, Chunk] = {}
    floor = 0.6 * max(scores)
    for at in nlargest(4 * MAX_SYMBOLS, range(len(chunks)), key=scores.__getitem__):
        if scores[at] > floor:
            best.setdefault(chunks[at].name, chunks[at])
    return list(best.values())[:MAX_SYMBOLS]
