"""Guesses at a member whose receiver is of unknown type. Each kind of guess is one that is usually right."""

import re

from okf.code.languages.python.candidates import Candidates, is_telling
from okf.code.languages.python.evaluation import Evaluator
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

    def mixed_in(self, receiver: Value, name: str) -> Values:
        """In a mixin, `self.name` and `super().name` are what the classes that use it supply."""
        cls = Value("class", receiver.path, receiver.name)
        found = [
            member
            for order in self._candidates.mixtures(cls)
            for member in self._evaluator.class_member(
                order[order.index(cls) + 1 :] if receiver.kind == "super" else order, name
            )
            or ()
        ]
        return _routines(found, _MOST_MIXTURES)

    def named_after(self, receiver: str, name: str) -> Values:
        """`cart.total()` is `Cart.total`, if there is one class of that name that has it."""
        classes = self._candidates.called(receiver) if len(receiver) > 2 and is_telling(name) else []
        return _routines([member for cls in classes for member in self._members(cls, name)], 1)

    def only_one(self, name: str) -> Values:
        """The project's one method of that name, not counting its overrides."""
        if name not in self._families:
            self._families[name] = self._only_one(name) if is_telling(name) else ()
        return self._families[name]

    def _only_one(self, name: str) -> Values:
        classes = dict.fromkeys(self._candidates.defining(name))
        is_near = any(cls.path == self._evaluator.path for cls in classes)
        if self._uses_libraries and not is_near and not _SEVERAL_WORDS.search(name):
            return ()  # a library's objects may well have a method of this one word
        roots = [cls for cls in classes if classes.keys().isdisjoint(self._evaluator.order(cls)[1:])]
        return _routines(self._members(roots[0], name), 1) if len(roots) == 1 else ()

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
