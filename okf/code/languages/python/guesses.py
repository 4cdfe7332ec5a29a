"""Guesses at a member whose receiver is of unknown type. Each kind of guess is one that is usually right."""

import re

from okf.code.languages.python.candidates import Candidates, is_telling
from okf.code.languages.python.evaluation import Evaluator
from okf.code.languages.python.terms import Attribute
from okf.code.languages.python.values import Value, Values, as_guesses

_MOST_MIXTURES = 3
_SHORTEST_PREFIX = 3
_SEVERAL_WORDS = re.compile(r"[a-z0-9](_[a-zA-Z]|[A-Z])")


class Guesser:
    def __init__(self, evaluator: Evaluator, candidates: Candidates, *, uses_libraries: bool) -> None:
        self._evaluator = evaluator
        self._candidates = candidates
        self._uses_libraries = uses_libraries
        self._families: dict[str, Values] = {}

    def properties(self, term: Attribute) -> Values:
        """What reading `term` may run. Plain attributes abound, so only an unmistakable name will do."""
        if "_" not in term.name or self._candidates.is_data(term.name):
            return ()
        return tuple(member for member in self.members(term, "") if member.kind == "property")

    def members(self, term: Attribute, receiver: str) -> Values:
        """The methods or properties that `term` may be, where the code calls its base `receiver`."""
        holders = self._evaluator.evaluate(self._evaluator.path, term.base)
        if any(holder.kind in ("module", "unfound") for holder in holders):
            return ()
        if len(holders) == 1 and holders[0].kind in ("self", "super"):
            own = holders[0]
            if self._seen_from(own, self._evaluator.order(own), term.name) and own.kind == "self":
                return ()  # an attribute that the class sets to something unknown
            supplied = self._mixed_in(own, term.name)
            if supplied or own.kind == "super":
                return supplied
        return self.named_after(receiver, term.name) or self._only_one(term.name)

    def _mixed_in(self, own: Value, name: str) -> Values:
        """In a mixin, `self.name` and `super().name` are what the classes that use it supply."""
        orders = self._candidates.mixtures(Value("class", own.path, own.name))
        return _routines(
            [member for order in orders for member in self._seen_from(own, order, name)], _MOST_MIXTURES
        )

    def _seen_from(self, own: Value, order: Values, name: str) -> Values:
        start = order.index(Value("class", own.path, own.name)) + 1 if own.kind == "super" else 0
        return self._evaluator.class_member(order[start:], name) or ()

    def named_after(self, receiver: str, name: str) -> Values:
        """`cart.total()` is `Cart.total`, if there is one class of that name that has it."""
        classes = self._candidates.called(receiver) if len(receiver) > 2 and is_telling(name) else []
        return _routines([member for cls in classes for member in self._members(cls, name)], 1)

    def _only_one(self, name: str) -> Values:
        """The project's one method of that name, not counting its overrides."""
        if name not in self._families:
            self._families[name] = self._root_of_family(name) if is_telling(name) else ()
        return self._families[name]

    def _root_of_family(self, name: str) -> Values:
        classes = dict.fromkeys(self._candidates.defining(name))
        is_near = any(cls.path == self._evaluator.path for cls in classes)
        if self._uses_libraries and not is_near and not _SEVERAL_WORDS.search(name):
            return ()  # a library's objects may well have a method of this one word
        roots = (cls for cls in classes if len(classes) == 1 or self._is_root(cls, classes))
        first, second = next(roots, None), next(roots, None)
        return _routines(self._members(first, name), 1) if first and not second else ()

    def _is_root(self, cls: Value, family: dict[Value, None]) -> bool:
        return family.keys().isdisjoint(self._evaluator.order(cls)[1:])

    def starting_with(self, holder: Value, prefix: str) -> Values:
        """`getattr(self, "visit_" + kind)` is any method whose name starts so."""
        if len(prefix) < _SHORTEST_PREFIX or holder.kind not in ("class", "instance", "self"):
            return ()
        shapes = filter(None, map(self._evaluator.class_shape, self._evaluator.order(holder)))
        names = dict.fromkeys(name for shape in shapes for name in shape.members if name.startswith(prefix))
        return tuple(method for name in names for method in _routines(self._members(holder, name), 1))

    def _members(self, cls: Value, name: str) -> list[Value]:
        return list(self._evaluator.class_member(self._evaluator.order(cls), name) or ())


def _routines(members: list[Value], most: int) -> Values:
    found = tuple(dict.fromkeys(member for member in members if member.kind in ("function", "property")))
    return as_guesses(found) if len(found) <= most else ()
