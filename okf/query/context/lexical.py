"""BM25 over whole documents, which picks a shortlist, and BM25F over the chunks of that shortlist."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import log
from typing import NamedTuple

from okf.query.context.index.chunks import Chunk
from okf.query.context.index.store import ChunkIndex, Posting, counts_by_chunk
from okf.query.context.index.terms import NAME, PATH
from okf.query.context.task import Task, Word
from okf.query.context.zones import Zone

ZONE_WEIGHTS: dict[Zone, float] = {"headline": 3.0, "prose": 1.0, "code": 0.6, "log": 0.4}
REPEAT_WEIGHT = 0.2
TOPIC_EFFECT = 0.2
NAME_WEIGHT = 3.0
CHUNK_SATURATION, CHUNK_LENGTH_EFFECT = 2.0, 0.7  # k1 and b of BM25
DOCUMENT_SATURATION, DOCUMENT_LENGTH_EFFECT = 1.2, 0.5


class _Term(NamedTuple):
    text: str
    weight: float
    body: list[Posting]
    name: list[Posting]


def rarity(holding: int, total: int) -> float:
    return log(1 + (total - holding + 0.5) / (holding + 0.5))


def _term(index: ChunkIndex, text: str, word: Word) -> _Term:
    """A word that recurs in the files that have it is a topic. One as rare but scattered says less."""
    body = index.postings(text)
    recurrence = sum(posting[1] for posting in body) / len(body) if body else 1.0
    weight = ZONE_WEIGHTS[word.zone] * (1 + REPEAT_WEIGHT * log(word.times)) * recurrence**TOPIC_EFFECT
    return _Term(text, weight, body, index.postings(NAME + text))


class Lexical:
    def __init__(self, index: ChunkIndex, task: Task) -> None:
        self._index = index
        self._documents = index.documents
        self._terms = [_term(index, text, word) for text, word in task.words.items()]
        self._length = max(1, sum(document.length for document in self._documents.values()))
        self._size = max(1, sum(document.size for document in self._documents.values()))
        self.unit = ZONE_WEIGHTS["headline"] * rarity(1, self._size)  # a headline word that occurs only once
        self.worth = {
            term.text: term.weight * rarity(sum(posting[2] for posting in term.body), self._size)
            for term in self._terms
        }

    def whole_scores(self) -> dict[int, float]:
        average = self._length / max(1, len(self._documents))
        damping = {
            number: DOCUMENT_SATURATION * (1 + DOCUMENT_LENGTH_EFFECT * (document.length / average - 1))
            for number, document in self._documents.items()
        }
        scores: dict[int, float] = defaultdict(float)
        for term in self._terms:
            worth = term.weight * rarity(len(term.body), len(damping))
            for document, count, _, _ in term.body:
                scores[document] += worth * count / (count + damping[document])
        return scores

    def path_scores(self) -> dict[int, float]:
        scores: dict[int, float] = defaultdict(float)
        for term in self._terms:
            postings = self._index.postings(PATH + term.text)
            for document, _, _, _ in postings:
                scores[document] += term.weight * rarity(len(postings), len(self._documents))
        return scores

    def chunk_scores(self, chunks: Mapping[int, Sequence[Chunk]]) -> dict[int, list[float]]:
        average = self._length / self._size
        damping = {
            document: [1 + CHUNK_LENGTH_EFFECT * (chunk.length / average - 1) for chunk in held]
            for document, held in chunks.items()
        }
        scores = {document: [0.0] * len(held) for document, held in chunks.items()}
        for term in self._terms:
            worth = self.worth[term.text]
            names = {posting[0]: posting[3] for posting in term.name}
            for document, _, _, by_chunk in term.body:
                if document in scores:
                    totals, lengths = scores[document], damping[document]
                    counts = {chunk: n / lengths[chunk] for chunk, n in counts_by_chunk(by_chunk).items()}
                    for chunk in counts_by_chunk(names[document]) if document in names else ():
                        counts[chunk] = counts.get(chunk, 0) + NAME_WEIGHT
                    for chunk, count in counts.items():
                        totals[chunk] += worth * count / (count + CHUNK_SATURATION)
        return scores

    def terms_in(self, best: Mapping[int, int]) -> dict[int, list[str]]:
        """The task's terms that one chunk of each document holds, the most telling first."""
        found: dict[int, dict[str, None]] = {document: {} for document in best}
        for term in sorted(self._terms, key=lambda term: -self.worth[term.text]):
            for document, _, _, by_chunk in (*term.body, *term.name):
                if document in best and best[document] in counts_by_chunk(by_chunk):
                    found[document][term.text] = None
        return {document: list(terms) for document, terms in found.items()}
