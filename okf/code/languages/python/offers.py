"""The names by which other projects can reach what a Python module holds."""

from collections.abc import Iterator, Mapping

from okf.code.facts import Offer
from okf.code.languages.python.evaluation import Evaluator
from okf.code.languages.python.modules import package_folder
from okf.code.languages.python.terms import is_nested
from okf.code.languages.python.values import INSTANCES, Value, Values
from okf.code.languages.python.wants import MODULE, SYMBOL
from okf.code.project import Project

_SYMBOLS = frozenset(("function", "property", "constant", "alias", "class"))


def python_offers(project: Project, modules: Mapping[str, str]) -> Iterator[Offer]:
    """`modules` has the path of each published module by its dotted name."""
    evaluator = Evaluator(project, "", {})
    for module, path in modules.items():
        yield Offer(MODULE + module, path, "")
        surface = evaluator.surface(path)
        # Any module has all that it imports, but only these are there to hand it on.
        hands_on = package_folder(path) is not None or surface.exported or not surface.definitions
        for name in _names_in(evaluator, path):
            values, offered = evaluator.global_named(path, name) or (), f"{SYMBOL}{module}.{name}"
            yield from (Offer(offered, value.path, value.name) for value in _symbols(values))
            for value in values:
                if not value.guessed and (hands_on or value.path == path or value.kind in INSTANCES):
                    yield from _members(evaluator, offered, value)


def _symbols(values: Values) -> list[Value]:
    return [v for v in values if v.kind in _SYMBOLS and not v.guessed and not is_nested(v.name)]


def _names_in(evaluator: Evaluator, path: str) -> list[str]:
    """Those that a module binds, and those that it may have by `import *`."""
    paths = [path]
    for one in paths:
        starred = (evaluator.modules.find(one, star) for star in evaluator.surface(one).stars)
        paths += [module.path for module in starred if module.kind == "module" and module.path not in paths]
    return list(dict.fromkeys(name for one in paths for name in evaluator.surface(one).names))


def _members(evaluator: Evaluator, name: str, value: Value) -> Iterator[Offer]:
    """The methods of a class, of the object that a variable holds, or of the one that a function returns."""
    holders = evaluator.called(value) if value.kind == "function" else evaluator.settled((value,))
    for holder in holders:
        if holder.kind != "class" and holder.kind not in INSTANCES:
            continue
        order = evaluator.order(holder)
        shapes = filter(None, map(evaluator.class_shape, order))
        for key in dict.fromkeys(key for shape in shapes for key in shape.members):
            if holder.kind == "class" or not key.startswith("__"):
                for member in _symbols(evaluator.class_member(order, key) or ()):
                    yield Offer(f"{name}.{key}", member.path, member.name)
