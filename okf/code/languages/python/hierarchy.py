"""Ties that come from how classes are put together."""

from collections.abc import Iterator

from okf.code.languages.python.candidates import Candidates
from okf.code.languages.python.evaluation import Evaluator
from okf.code.languages.python.terms import ClassShape, FunctionShape
from okf.code.languages.python.values import Link, Value, Values

# A call of `Base()` never reaches these in a class derived from it.
_CONSTRUCTORS = frozenset(("__init__", "__new__"))


class Hierarchy:
    def __init__(self, evaluator: Evaluator, candidates: Candidates) -> None:
        self._evaluator = evaluator
        self._candidates = candidates
        self._behind: dict[str, list[Values]] = {}

    def links(self, name: str) -> Iterator[Link]:
        """The bases of one of the file's classes, or the methods that one of its methods overrides."""
        shape = self._evaluator.shape(self._evaluator.path, name)
        if type(shape) is ClassShape:
            for base in self._evaluator.bases(Value("class", self._evaluator.path, name)):
                if inherited := self._evaluator.class_shape(base):
                    yield (
                        "implements" if inherited.is_protocol and not shape.is_protocol else "inherits",
                        base,
                    )
        elif type(shape) is FunctionShape:
            owner, _, short = name.rpartition(".")
            is_private = short.startswith("__") and not short.endswith("__")
            if owner and not is_private and short not in _CONSTRUCTORS:
                yield from (("overrides", method) for method in self._overridden(owner, short))

    def _overridden(self, owner: str, name: str) -> Iterator[Value]:
        """The nearest method of that name along each base, and behind a mixin wherever it is mixed in."""
        if owner not in self._behind:
            cls = Value("class", self._evaluator.path, owner)
            bases = [
                self._evaluator.order(base) for base in self._evaluator.bases(cls) if base.kind == "class"
            ]
            mixed = [order[order.index(cls) + 1 :] for order in self._candidates.mixtures(cls)]
            self._behind[owner] = list(dict.fromkeys(bases + mixed))
        for order in self._behind[owner]:
            for method in self._evaluator.class_member(order, name) or ():
                if method.kind in ("function", "property") and method.name.endswith("." + name):
                    yield method
