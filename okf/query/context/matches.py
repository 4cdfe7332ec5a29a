"""The source files and concepts that match a task, best first."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from heapq import nlargest
from math import fsum
from typing import NamedTuple

from okf.format.names import qualified
from okf.query.context.chatter import CHATTER
from okf.query.context.clues import Clue, Kind, find_clues
from okf.query.context.index.chunks import Chunk
from okf.query.context.index.documents import CONCEPT
from okf.query.context.index.store import ChunkIndex
from okf.query.context.index.terms import count_terms
from okf.query.context.lexical import Lexical
from okf.query.context.task import Task
from okf.query.view import View

SHORTLIST = 100
MAX_SYMBOLS = 3
WHOLE_WEIGHT, PATH_WEIGHT = 0.7, 0.4  # beside 1 for the best chunk
CLUE_WEIGHTS: dict[Kind, float] = {
    "path": 1.2,
    "folder": 0.6,
    "frame": 0.7,
    "module": 0.6,
    "symbol": 0.65,
    "message": 0.6,
}
ASIDE_SHARE = 0.4  # what is left of the score of a test or an example

_TEST = re.compile(
    r"(^|/)(tests|__tests__|spec|e2e|testdata|src/test|[^/]*\.Tests)/|^(test|testing)/|(^|/)(test_[^/]*|tests|conftest)\.py$"
    r"|[._](test|spec|unittest)\.\w+$|[a-z]Tests?\.(java|cs|kt)$"
)
_EXAMPLE = re.compile(r"^(docs?|examples?|samples?|tutorials?|bench\w*)/|/(examples|benchmarks|benches)/")


class Match(NamedTuple):
    """Chatter counts towards the score alone."""

    member: str
    local: str  # a source path or a concept's id, as its own bundle has it
    score: float
    coverage: float  # the share of the first line's worth that the best chunk and the file's name hold
    evidence: float  # the worth of all the task's terms that those hold, in `Lexical.unit`s
    breadth: int  # the number of those terms
    is_in_name: bool  # its own name or a best chunk's has a word of the first line
    chunks: list[Chunk]  # the best first
    words: list[str]
    clues: list[Clue]  # the strongest of each kind

    @property
    def key(self) -> str:
        return qualified(self.member, self.local)


class Matches(NamedTuple):
    files: list[Match]
    concepts: list[Match]


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def standing(path: str, task: Task) -> float:
    """How far a file of this kind is likely to be the one to change."""
    is_aside = not task.is_about_tests if is_test(path) else _EXAMPLE.search(path)
    return ASIDE_SHARE if is_aside else 1.0


def find_matches(index: ChunkIndex, task: Task, view: View, count: int) -> Matches:
    """At least `count` files if that many match at all. Only the paths that the view shows take part."""
    scorer = _Scorer(index, task)
    files, concepts = {}, {}
    for one in sorted(scorer.candidates, key=index.documents.__getitem__):
        key, _, _, member = index.documents[one]
        if key.startswith(CONCEPT):
            concepts[one] = 1.0
        elif view.within(member).shows(key):
            files[one] = standing(key, task)
    return Matches(scorer.best_of(files, max(count, SHORTLIST)), scorer.best_of(concepts, SHORTLIST))


class _Scorer:
    def __init__(self, index: ChunkIndex, task: Task) -> None:
        self._index, self._task, self._lexical = index, task, Lexical(index, task)
        self._whole, self._paths = self._lexical.whole_scores(), self._lexical.path_scores()
        self._clues: dict[int, list[Clue]] = defaultdict(list)
        for clue in find_clues(index, task):
            self._clues[clue.document].append(clue)
        self.candidates = {*self._whole, *self._paths, *self._clues}

    def best_of(self, standings: Mapping[int, float], count: int) -> list[Match]:
        """Chunks are scored only for a shortlist. What the task says outright is not weighted down."""
        rough = self._rough_scores(standings)
        chunks = self._index.chunks(nlargest(count, rough, key=rough.__getitem__))
        scores = self._lexical.chunk_scores(chunks)
        tops = {one: max(found) for one, found in scores.items()}
        best = self._best(tops, standings)
        terms = self._lexical.terms_in({one: scores[one].index(top) for one, top in tops.items()})
        found = [
            self._match(
                one,
                rough[one] + standings[one] * tops[one] / best,
                terms[one],
                _best_chunks(chunks[one], [score / best for score in scores[one]], self._clues[one]),
            )
            for one in chunks
        ]
        return sorted(found, key=lambda match: (-match.score, match.key))

    def _rough_scores(self, standings: Mapping[int, float]) -> dict[int, float]:
        best_whole, best_path = self._best(self._whole, standings), self._best(self._paths, standings)
        scores = {}
        for one, share in standings.items():
            words = WHOLE_WEIGHT * self._whole[one] / best_whole + PATH_WEIGHT * self._paths[one] / best_path
            clues = _strongest(self._clues[one]) if one in self._clues else []
            scores[one] = share * words + sum(
                worth_of(clue) * (1.0 if clue.kind == "path" else share) for clue in clues
            )
        return scores

    def _best(self, scores: Mapping[int, float], standings: Mapping[int, float]) -> float:
        """What scores are measured against. It has a floor, so that the best of a poor lot stays poor."""
        found = (score * standings[one] for one, score in scores.items() if one in standings)
        return max(self._lexical.unit / 3, max(found, default=0))

    def _match(self, document: int, score: float, terms: list[str], chunks: list[Chunk]) -> Match:
        worth, headline = self._lexical.worth, self._task.headline
        key, _, _, member = self._index.documents[document]
        stem = key.rpartition("/")[2].partition(".")[0]
        names = " ".join([stem, *(chunk.name for chunk in chunks)])
        telling = {*terms, *headline.intersection(count_terms(stem))} - CHATTER
        return Match(
            member=member,
            local=key.removeprefix(CONCEPT),
            score=score,
            coverage=fsum(map(worth.__getitem__, headline & telling))
            / (fsum(map(worth.__getitem__, headline)) or 1.0),
            evidence=fsum(map(worth.__getitem__, telling)) / self._lexical.unit,
            breadth=len(telling),
            is_in_name=not (headline - CHATTER).isdisjoint(count_terms(names)),
            chunks=chunks,
            words=list(dict.fromkeys(self._task.words[term].spelling for term in terms)),
            clues=_strongest(self._clues[document]),
        )


def worth_of(clue: Clue) -> float:
    return CLUE_WEIGHTS[clue.kind] * clue.strength


def _strongest(clues: Iterable[Clue]) -> list[Clue]:
    by_kind: dict[Kind, Clue] = {}
    for clue in sorted(clues, key=worth_of, reverse=True):
        by_kind.setdefault(clue.kind, clue)
    return list(by_kind.values())


def _chunk_meant(chunks: Sequence[Chunk], clue: Clue) -> int | None:
    """A frame may be from another version of the file, so its function counts before its line."""
    around = [at for at, one in enumerate(chunks) if one.name and one.line <= clue.line <= one.last]
    if clue.chunk is not None:
        around = [at for at in around if chunks[at].name.rpartition(".")[2] == clue.text]
    return max(around, key=lambda at: chunks[at].line, default=clue.chunk)


def _best_chunks(chunks: Sequence[Chunk], scores: list[float], clues: Sequence[Clue]) -> list[Chunk]:
    """The symbols that come near the file's best, each once."""
    for clue in clues:
        if (at := _chunk_meant(chunks, clue)) is not None:
            scores[at] += 2 * worth_of(clue)
    best: dict[str, Chunk] = {}
    floor = 0.6 * max(scores)
    for at in nlargest(4 * MAX_SYMBOLS, range(len(chunks)), key=scores.__getitem__):
        if scores[at] > floor:
            best.setdefault(chunks[at].name, chunks[at])
    return list(best.values())[:MAX_SYMBOLS]
