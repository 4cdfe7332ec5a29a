"""The names by which other projects can reach what a Python module holds."""

from collections.abc import Iterable, Iterator, Mapping

from okf.code.facts import Offer
from okf.code.languages.python.evaluation import Evaluator
from okf.code.languages.python.terms import is_nested
from okf.code.languages.python.values import INSTANCES, Value, Values
from okf.code.languages.python.wants import MODULE, SYMBOL
from okf.code.offers import Alias, holder
from okf.code.project import Project

_SYMBOLS = frozenset(("function", "property", "constant", "alias", "class"))


def python_offers(project: Project, modules: Mapping[str, str]) -> Iterator[Offer | Alias]:
    """`modules` has the path of each published module by its dotted name."""
    offers = _Offers(Evaluator(project, "", {}))
    for module, path in modules.items():
        yield from offers.of_module(module, path)
    yield from offers.of_starred()
    yield from offers.of_classes()


class _Offers:
    """Each module and class lists only what it binds itself. The rest is reached through an `Alias`."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._starred: set[str] = set()
        self._classes: set[Value] = set()

    def of_module(self, module: str, path: str) -> Iterator[Offer | Alias]:
        yield Offer(MODULE + module, path, "")
        yield from self._globals(f"{SYMBOL}{module}.", path, self._evaluator.surface(path).names)
        if stars := self._stars(path):
            yield Alias(SYMBOL + module, (holder(path, "import *"),))
            yield Alias(holder(path, "import *"), stars)

    def of_starred(self) -> Iterator[Offer | Alias]:
        """What `import *` takes from each module that is imported so."""
        done: set[str] = set()
        while pending := sorted(self._starred - done):
            done.update(pending)
            for path in pending:
                surface, own = self._evaluator.surface(path), holder(path, "*")
                if surface.exported is None:
                    yield from self._globals(own, path, [key for key in surface.names if key[0] != "_"])
                    yield Alias(own, self._stars(path))
                else:
                    yield from self._globals(own, path, sorted(surface.exported))

    def of_classes(self) -> Iterator[Offer | Alias]:
        evaluator, bases = self._evaluator, dict[Value, None]()
        for cls in sorted(self._classes, key=lambda one: (one.path, one.name)):
            order = [base for base in evaluator.order(cls) if base.kind == "class"]
            bases |= dict.fromkeys(order)
            yield Alias(_with_bases(cls), tuple(holder(base.path, base.name) for base in order))
        for cls in bases:
            shape, order_of = evaluator.class_shape(cls), evaluator.order(cls)
            for key in shape.members | shape.attributes if shape else ():
                name = holder(cls.path, cls.name) + key
                if found := _offers(name, evaluator.class_member(order_of, key)):
                    yield from found
                elif _offers(name, evaluator.class_member(order_of[1:], key)):
                    yield Alias(name)

    def _stars(self, path: str) -> tuple[str, ...]:
        """The last import has the last word."""
        found = [self._evaluator.modules.find(path, star) for star in self._evaluator.surface(path).stars]
        paths = [module.path for module in reversed(found) if module.kind == "module"]
        self._starred.update(paths)
        return tuple(holder(one, "*") for one in paths)

    def _globals(self, start: str, path: str, keys: Iterable[str]) -> Iterator[Offer | Alias]:
        evaluator = self._evaluator
        for key in keys:
            name, values = start + key, evaluator.global_named(path, key) or ()
            offers, objects = _offers(name, values), self._objects(values)
            yield from offers
            classes = [Value("class", one.path, one.name) for one in objects]
            self._classes.update(classes)
            if classes or (not offers and evaluator.surface(path).stars):
                yield Alias(name, tuple(map(_with_bases, classes)))
            for cls in (one for one in objects if one.kind == "class"):
                constructors = evaluator.class_member(evaluator.order(cls), "__init__")
                yield from _offers(f"{name}.__init__", constructors)

    def _objects(self, values: Values) -> list[Value]:
        """A class, the object that a variable holds, or the one that a function returns."""
        evaluator = self._evaluator
        return [
            one
            for value in values
            if not value.guessed
            for one in (evaluator.called(value) if value.kind == "function" else evaluator.settled((value,)))
            if one.kind == "class" or one.kind in INSTANCES
        ]


def _with_bases(cls: Value) -> str:
    return holder(cls.path, cls.name + "()")


def _offers(name: str, values: Values | None) -> list[Offer]:
    symbols = (value for value in values or () if value.kind in _SYMBOLS and not value.guessed)
    return [Offer(name, value.path, value.name) for value in symbols if not is_nested(value.name)]
