"""One version of a source file, as the words and digests of its symbols."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256

from okf.code.facts import Span
from okf.code.parsing import facts_of
from okf.code.places import last_part
from okf.code.wording.definitions import definition_words, file_words
from okf.code.wording.dialects import dialect_of
from okf.code.wording.members import member_spans

BODY_DIGITS = 16
CONSTANT_DIGITS = 8


class SourceFile:
    """The empty name stands for all of it."""

    def __init__(self, path: str, lines: Sequence[str], spans: Iterable[Span]) -> None:
        self.path = path
        self.spans: dict[str, list[Span]] = {}
        self._lines = lines
        self._dialect = dialect_of(path)
        self._by_line: dict[int, list[Span]] = {}
        self._words: dict[str, list[str]] = {}
        self._members: dict[str, SourceFile] = {}
        for span in spans:
            self.spans.setdefault(span.name, []).append(span)
            for line in {span.first, span.last}:
                self._by_line.setdefault(line, []).append(span)

    def has(self, name: str) -> bool:
        return not name or name in self.spans

    def words(self, name: str) -> list[str]:
        if name not in self._words:
            self._words[name] = list(self._defined(name)) if name else file_words(self._lines, self._dialect)
        return self._words[name]

    def body(self, name: str) -> str:
        return _digest(self.words(name), BODY_DIGITS)

    def bodies(self) -> dict[str, str]:
        """The digest of the file and of each symbol."""
        found = {name: self.body(name) for name in ("", *self.spans)}
        self._words.clear()
        return found

    def constant(self, name: str) -> str:
        """`name` is that of a symbol, or one that `members` gives."""
        file = self if self.has(name) else self._members_of(name.rpartition(".")[0])
        return _digest([last_part(name), *file.words(name)], CONSTANT_DIGITS)

    def members(self, owner: str) -> list[str]:
        """The constants of a class or an enum that are no symbols."""
        return [name for name in self._members_of(owner).spans if not self.has(name)]

    def is_within(self, name: str, outer: str) -> bool:
        """Whether the words of `outer` hold those of `name`."""
        if not outer or name == outer:
            return True
        if not name.startswith(outer + "."):
            return False
        inner = self.spans.get(name)
        return not inner or any(span.first <= inner[0].line <= span.last for span in self.spans[outer])

    def mentioned_by(self, name: str) -> Iterator[str]:
        """The file's other definitions that a symbol names: bare, or as members of what it is in or names."""
        words = self.words(name)
        bare = {word for before, word in zip(["", *words], words, strict=False) if before != "."}
        anywhere = set(words)
        owners = {each for each in self.spans if name.startswith(each + ".") or last_part(each) in bare}
        members = (member for owner in sorted(owners) for member in self.members(owner))
        for other in (*self.spans, *members):
            owner, _, last = other.rpartition(".")
            is_named = last in anywhere and owner in owners if owner else last in bare
            if is_named and not self.is_within(other, name):
                yield other

    def _defined(self, name: str) -> Iterator[str]:
        for span in self.spans.get(name, ()):
            sharing = dict.fromkeys([*self._by_line[span.first], *self._by_line[span.last]])
            beside = [each for each in sharing if not each.name.startswith(name + ".")]
            yield from definition_words(self._lines, span, beside, self._dialect)

    def _members_of(self, owner: str) -> "SourceFile":
        if owner not in self._members:
            spans = self.spans.get(owner, ())
            inner = [each for span in spans for each in member_spans(self._lines, span, self._dialect)]
            self._members[owner] = SourceFile(self.path, self._lines, inner)
        return self._members[owner]


def parsed_file(path: str, source: bytes) -> SourceFile:
    """`source` is normalised."""
    try:
        spans = facts_of(path, source).spans
    except RecursionError:
        spans = ()
    return SourceFile(path, source.decode().split("\n"), spans)


def _digest(words: Iterable[str], digits: int) -> str:
    return sha256("".join(f"{len(word)}:{word}" for word in words).encode()).hexdigest()[:digits]
