"""The method that a call on a value of unknown type most likely means."""

from collections.abc import Sequence

from okf.code.languages.typed.forms import BOUNDS, simple
from okf.code.languages.typed.values import LIBRARY, Entity, Type, Value
from okf.code.languages.typed.world import World


def method_key(prefix: str, name: str) -> str:
    """What a file provides if it declares a method of this name."""
    return f"{prefix}-method:{name}"


def guess(world: World, receiver: Value, name: str, arguments: Sequence[Value]) -> Entity | None:
    """The project's only method of this name, if the name is unlikely to be an outside type's too."""
    if isinstance(receiver, Type) and (receiver.static or receiver.name != BOUNDS):
        return None
    methods = world.cached(("guess", name), lambda: _only_method(world, name))
    visible = (method for method in methods if method.path == world.path or not method.declaration.private)
    return next((m for m in visible if len(m.declaration.parameters) == len(arguments)), None)


def _only_method(world: World, name: str) -> Sequence[Entity]:
    paths = world.project.providers(method_key(world.prefix, name))
    if len(paths) != 1 or not _is_compound(name) or name in _functions(world, LIBRARY):
        return ()
    methods = [
        method for method in _functions(world, paths[0]).get(name, ()) if "." in method.declaration.name
    ]
    return methods if len({method.declaration.symbol for method in methods}) == 1 else ()


def _functions(world: World, path: str) -> dict[str, list[Entity]]:
    return world.index(path, "functions", lambda one: [simple(one.name)] if one.kind == "function" else [])


def _is_compound(name: str) -> bool:
    """Whether a name has several words. Libraries are full of the single ones: `get`, `next`, `close`."""
    return "_" in name.strip("_") or name[1:] != name[1:].lower()
