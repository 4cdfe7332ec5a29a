"""What Java's types extend and implement, and which methods their own replace."""

from collections.abc import Iterator, Sequence

from okf.code.languages.typed.forms import BOUNDS, simple
from okf.code.languages.typed.heirs import bases, family
from okf.code.languages.typed.values import Entity, Found, Type, Value
from okf.code.languages.typed.world import ROOT, TYPE_KINDS, Relation, World


def relations(world: World) -> Iterator[Relation]:
    for entity in world.own():
        declaration = entity.declaration
        if declaration.symbol and declaration.kind in TYPE_KINDS:
            for base in bases(world, entity):
                is_same_kind = base.declaration.kind == declaration.kind
                yield declaration.symbol, "inherits" if is_same_kind else "implements", base, "resolved"
        elif declaration.kind == "function" and not (declaration.static or declaration.private):
            for owner in world.declared(entity.path, declaration.scope)[:1]:
                yield from _replacements(world, entity, owner)


def _replacements(world: World, method: Entity, owner: Entity) -> Iterator[Relation]:
    """A method of a class without a name has no symbol, so the code around it refers to what it replaces."""
    symbol = method.declaration.symbol
    for replaced in _replaced(world, method, owner) if symbol or owner.declaration.around else ():
        yield (
            symbol or owner.declaration.around,
            "overrides" if symbol else "references",
            replaced,
            "resolved",
        )


def _replaced(world: World, method: Entity, owner: Entity) -> Iterator[Entity]:
    """The nearest method on each line of inheritance, also on lines that only a subclass adds."""
    reached = {owner}
    for type in _with_implementing_heirs(world, owner):
        members = world.members(type.type, simple(method.declaration.name), "call")
        own = next((found for found in members if found.entity is method), None)
        same = [
            found
            for found in members
            if own and not found.entity.declaration.static and overrides(world, own, found)
        ]
        classes = [found.entity for found in same if not _is_in_interface(found)]
        if type is not owner and classes[:1] != [method]:
            continue
        for found in same:
            if found.owner and found.owner.entity not in reached:
                reached.update(base.entity for base in world.ancestors(found.owner) if base.entity)
                yield found.entity


def _with_implementing_heirs(world: World, owner: Entity) -> Sequence[Entity]:
    """A type, then those of its subclasses that add an interface."""
    if owner.declaration.kind == "interface" or not owner.declaration.symbol:
        return [owner]
    return world.cached(
        ("implementing", owner),
        lambda: [heir for heir in family(world, owner) if heir is owner or len(heir.declaration.bases) > 1],
    )


def _is_in_interface(found: Found) -> bool:
    return bool(found.owner and found.owner.entity and found.owner.entity.declaration.kind == "interface")


def overrides(world: World, found: Found, base: Found) -> bool:
    """Whether two methods take the same parameters, once type arguments are put in and erased."""
    if len(found.entity.declaration.parameters) != len(base.entity.declaration.parameters):
        return False
    return all(map(_erases_alike, world.parameters(found), world.parameters(base)))


def _erases_alike(one: Value, other: Value) -> bool:
    if not isinstance(one, Type) or not isinstance(other, Type):
        return True
    if other.name == BOUNDS and not one.is_same(other):
        return one.name == ROOT or any(isinstance(bound, Type) and bound.is_same(one) for bound in other.args)
    return one.is_same(other)
