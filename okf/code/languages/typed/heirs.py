"""Inheritance in both directions: a method may serve an interface that only an heir of its type has."""

from collections.abc import Iterator, Sequence

from okf.code.languages.typed.forms import Declaration, simple
from okf.code.languages.typed.values import Entity, Type
from okf.code.languages.typed.world import World

_MAX_FAMILY = 500


def heir_keys(prefix: str, declaration: Declaration) -> list[str]:
    """What a file provides for a type that derives from others."""
    return [_heir_key(prefix, base.path[-1]) for base in declaration.bases if base.path]


def _heir_key(prefix: str, base: str) -> str:
    return f"{prefix}-heir:{base}"


def bases(world: World, entity: Entity) -> Iterator[Entity]:
    for ref in entity.declaration.bases:
        base = world.written(entity, ref, {})
        if isinstance(base, Type) and base.entity:
            yield base.entity


def family(world: World, first: Entity) -> Sequence[Entity]:
    """A type and those that derive from it, at any depth."""

    def find() -> Sequence[Entity]:
        found = [first]
        for member in found:
            key = _heir_key(world.prefix, simple(member.declaration.name))
            for path in world.project.providers(key):
                if len(found) >= _MAX_FAMILY:
                    return found
                found += [
                    e
                    for e in _heirs(world, path).get(key, ())
                    if member in bases(world, e) and e not in found
                ]
        return found

    return world.cached(("family", first), find)


def _heirs(world: World, path: str) -> dict[str, list[Entity]]:
    return world.index(path, "heirs", lambda declaration: heir_keys(world.prefix, declaration))
