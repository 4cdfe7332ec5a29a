"""A table of terms in the making."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable

from okf.code.languages.typescript.terms import UNKNOWN, Either, Outside, Term


class Table:
    """Equal terms share a place. A term that may refer to itself gets its place first, and is made later."""

    def __init__(self) -> None:
        self.terms: list[Term] = [Either(), Outside()]
        self._places: dict[Hashable, int] = {term: place for place, term in enumerate(self.terms)}
        self._waiting: deque[tuple[int, Callable[[], Term]]] = deque()

    def add(self, term: Term) -> int:
        place = self._places.setdefault(term, len(self.terms))
        if place == len(self.terms):
            self.terms.append(term)
        return place

    def either(self, options: Iterable[int]) -> int:
        known = tuple(dict.fromkeys(option for option in options if option != UNKNOWN))
        return known[0] if len(known) == 1 else self.add(Either(known))

    def later(self, key: Hashable, make: Callable[[], Term]) -> int:
        """The place of the term that `make` will give, once for each `key`."""
        place = self._places.setdefault(key, len(self.terms))
        if place == len(self.terms):
            self.terms.append(Either())
            self._waiting.append((place, make))
        return place

    def finish(self) -> tuple[Term, ...]:
        while self._waiting:
            place, make = self._waiting.popleft()
            self.terms[place] = make()
        return tuple(self.terms)
