"""Text as index terms. A task and the source pass through the same functions."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from okf.format.names import fold

# Fields share one table, so a term of any field but the body carries one of these marks.
NAME = "="  # a word of the chunk's qualified name, or of a concept's title
PATH = "/"  # a word of the file's path
DEFINES = "#"  # the last part of a symbol's name, exactly as it is declared
PHRASE = '"'  # three words in a row within a string literal

WORD = re.compile(r"\w+")
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+")
_ENDING = re.compile(r"(?:(?<=\w{3})(?:ation|ate[sd]?|ating|ing|ed|ies|ied|es|e|y)|(?<=\w\w[^su])s)$")
_DOUBLED = re.compile(r"(?<=\w\w([bdgmnprt]))\1$")
_LITERAL = re.compile(r""""([^"\n]{12,300})"|'([^'\n]{12,300})'|`([^`\n]{12,300})`""")
_PLAIN_WORD = re.compile(r"[^\W\d]\w*")
_LONGEST_WORD = 80
_FILLER = """
    a about after all also am an and any are as at be because been before being but by can could did do does
    doesn don for from had has have he her here his how i if in into is isn it its just me more my no not of
    on one only or other our please same self she should since so some such than thanks that the their them
    then there these they this those to too us ve very was we were what when where which while who why will
    with would you your
"""
_STOP_WORDS = frozenset(_FILLER.split())


@lru_cache(maxsize=1 << 17)
def terms_of(word: str) -> tuple[str, ...]:
    return tuple(spellings(word))


def spellings(word: str) -> dict[str, str]:
    """The stems of a word's parts and, if it has several parts, the whole: `bulk`, `creat`, `bulkcreat`."""
    if len(word) > _LONGEST_WORD and word.isascii():
        return {}
    runs = _UNSPACED.findall(word)
    pairs = [run[at : at + 2] for run in runs for at in range(max(1, len(run) - 1))]
    parts = _PART.findall(_UNSPACED.sub("_", word) if runs else word)
    kept = [part for part in parts if len(part) > 1 and fold(part) not in _STOP_WORDS]
    if parts and not runs and word.replace("_", "") != parts[0]:
        kept.append(word)
    return {_stem(fold(part).replace("_", "")): part for part in kept} | {pair: pair for pair in pairs}


def _stem(word: str) -> str:
    return _DOUBLED.sub("", _ENDING.sub("", word))


def count_terms(text: str) -> dict[str, int]:
    counts: dict[str, int] = {}
    for word, count in Counter(WORD.findall(text)).items():
        for term in terms_of(word):
            counts[term] = counts.get(term, 0) + count
    return counts


def phrases_of(line: str) -> Iterator[str]:
    words = _PLAIN_WORD.findall(line.lower())
    for three in zip(words, words[1:], words[2:], strict=False):
        if not _STOP_WORDS.issuperset(three):
            yield PHRASE + " ".join(three)


def quoted_phrases(source: str) -> Iterator[str]:
    """The phrases of the messages in some source code."""
    for found in _LITERAL.finditer(source):
        literal = found[0]
        if literal.count(" ") > 1:
            yield from phrases_of(literal)
