"""Which interfaces a Go type satisfies, and so which of their methods its own stand behind."""

from collections.abc import Iterator, Sequence
from posixpath import dirname

from okf.code.facts import CodeBasis
from okf.code.languages.go import keys
from okf.code.languages.typed.forms import BOUNDS, TUPLE, TypeRef, outer, qualify, simple
from okf.code.languages.typed.heirs import bases, family
from okf.code.languages.typed.values import Entity, Found, Type, Value
from okf.code.languages.typed.world import Relation, World


def relations(world: World) -> Iterator[Relation]:
    for entity in world.own():
        declaration = entity.declaration
        if declaration.symbol and declaration.kind in ("type", "interface"):
            yield from ((declaration.symbol, "inherits", base, "resolved") for base in bases(world, entity))
            yield from _implemented(world, entity)
        elif declaration.symbol and declaration.receiver.path:
            yield from _overridden(world, entity)


def _implemented(world: World, entity: Entity) -> Iterator[Relation]:
    """The interfaces that a type satisfies, of those that ask for a method that it declares itself."""
    name, type = entity.declaration.name, entity.type
    for path in world.project.providers(keys.methods_key(world.surface(entity.path).package, name)):
        for method in _index(world, path).get(keys.methods_key("", name), ()):
            for asking in _asking(world, method):
                for interface in family(world, asking):
                    if interface.declaration.kind == "interface" and (
                        basis := _satisfies(world, type, interface)
                    ):
                        yield entity.declaration.symbol, "implements", interface, basis


def _overridden(world: World, method: Entity) -> Iterator[Relation]:
    """A method stands behind an interface's if its type satisfies that, or one that embeds its type does."""
    owner, name = world.written(method, method.declaration.receiver, {}), simple(method.declaration.name)
    if not isinstance(owner, Type) or not owner.entity:
        return
    for interface in _asking(world, method):
        for heir in (member.type for member in family(world, owner.entity)):
            is_promoted = any(found.entity is method for found in world.members(heir, name, "call"))
            if is_promoted and (basis := _satisfies(world, heir, interface)):
                for asked in world.declared(interface.path, qualify(interface.declaration.name, name)):
                    yield method.declaration.symbol, "overrides", asked, basis
                break


def _index(world: World, path: str) -> dict[str, list[Entity]]:
    return world.index(path, "methods", lambda declaration: keys.method_keys("", declaration))


def _asking(world: World, method: Entity) -> Sequence[Entity]:
    """The interfaces that a method may serve: they have one of its name and signature, and can see it."""

    def find() -> Iterator[Entity]:
        is_exported = simple(method.declaration.name)[:1].isupper()
        for key in keys.interface_keys(method.declaration):
            for path in world.project.providers(key):
                if dirname(path) == dirname(method.path) or (is_exported and not path.endswith("_test.go")):
                    asked = (
                        one
                        for one in _index(world, path)[key]
                        if _is_same_signature(world, Found(method), Found(one))
                    )
                    yield from (e for one in asked for e in world.declared(path, outer(one.declaration.name)))

    return world.remember(("asking", method), lambda: tuple(find()), ())


def _satisfies(world: World, type: Type, interface: Entity) -> CodeBasis | None:
    """`inferred` where the interface embeds one from outside, whose methods cannot be checked."""

    def check() -> CodeBasis | None:
        basis: CodeBasis = "resolved"
        for part in world.ancestors(interface.type):
            if not part.entity:
                basis = basis if part.name == BOUNDS else "inferred"
                continue
            for name in part.entity.declaration.members:
                asked, found = world.members(part, name, "call"), world.members(type, name, "call")
                if not found or not asked or not _is_same_signature(world, found[0], asked[0]):
                    return None
        return basis

    return world.remember(("satisfies", type, interface), check, None)


def _is_same_signature(world: World, found: Found, asked: Found) -> bool:
    if found.entity.declaration.kind != "function":
        return False
    return _is_same(_signature(world, found), _signature(world, asked))


def _signature(world: World, found: Found) -> Value:
    declaration = found.entity.declaration
    ref = TypeRef((TUPLE,), (declaration.type, *declaration.parameters))
    return world.remember(
        ("signature", found), lambda: world.written(found.entity, ref, world.bindings(found)), None
    )


def _is_same(one: Value, other: Value) -> bool:
    """Whether two types may be identical. A type parameter, whose bounds are its arguments, may be any."""
    if not isinstance(one, Type) or not isinstance(other, Type):
        return True
    if any(type.name == BOUNDS and type.args for type in (one, other)):
        return True
    return (
        one.is_same(other) and len(one.args) == len(other.args) and all(map(_is_same, one.args, other.args))
    )
