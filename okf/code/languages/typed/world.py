"""The declarations of a project as one file sees them: written types, ancestors and members."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from okf.code.facts import CodeBasis, CodeRel
from okf.code.languages.typed.forms import (
    BOUNDS,
    FUNCTION,
    SHAPES,
    Declaration,
    Import,
    Role,
    Surface,
    TypeRef,
    Uses,
    qualify,
    simple,
)
from okf.code.languages.typed.values import (
    LIBRARY,
    OUTSIDE,
    Bindings,
    Entity,
    Found,
    Functions,
    Module,
    Type,
    Value,
    applied,
    instance,
)
from okf.code.project import Project

T = TypeVar("T")
M = TypeVar("M")
Meaning = Sequence[Found] | Type | Module | None  # what a name leads to
Relation = tuple[str, CodeRel, Entity, CodeBasis]  # from a symbol of the file at hand

ROOT = "Object"  # the library's type for the members that every type has
TYPE_KINDS = ("type", "interface", "alias")
_MAX_NESTING = 24  # of aliases, re-exports and initialisers that wait on one another
_MAX_ANCESTORS = 200
_EMPTY = Surface()


class World(ABC):
    """Lasts for the resolution of one file. A language supplies its module system."""

    library: Surface
    prefix: str  # of the language's keys in `Facts.provides`
    has_overloads = False
    outside_is_closed = False  # whether a call that leaves the project never gives back a type of its own

    def __init__(self, path: str, project: Project) -> None:
        self.path = path
        self.project = project
        self.uses = project.uses(path, Uses)
        self._surfaces = {LIBRARY: self.library}
        self._entities: dict[tuple[str, str], tuple[Entity, ...]] = {}
        self._memo: dict[Hashable, Any] = {}
        self._nesting = 0

    @abstractmethod
    def lookup(self, path: str, scope: str, name: str, role: Role) -> Meaning:
        """What a bare name means in a scope of a file."""

    @abstractmethod
    def module_member(self, module: Module, name: str, role: Role) -> Meaning:
        """What a name means in a package or module."""

    @abstractmethod
    def imported_files(self, used: Sequence[str]) -> Iterable[str]:
        """The files that the file at hand imports, given those whose declarations it names."""

    @abstractmethod
    def relations(self) -> Iterable[Relation]:
        """What the file's types inherit and implement, and what its methods override."""

    def targets(self, chosen: Sequence[Found], arguments: Sequence[Value]) -> tuple[list[Entity], CodeBasis]:
        """What a call reaches of the functions that suit it: each build's own version of the nearest."""
        return [found.entity for found in chosen if found.owner == chosen[0].owner], "resolved"

    def attached(self, type: Type, name: str) -> Sequence[Entity]:
        """The members of a type that are declared apart from it."""
        return ()

    def adopted(self, type: Type) -> Iterable[Value]:
        """The bases of a type that are declared apart from it."""
        return ()

    def remember(self, key: Hashable, compute: Callable[[], T], meanwhile: M) -> T | M:
        """Compute something once. A cycle, or too long a chain, gets `meanwhile`."""
        if key not in self._memo:
            if self._nesting >= _MAX_NESTING:
                return meanwhile
            self._memo[key] = meanwhile
            self._nesting += 1
            self._memo[key] = compute()
            self._nesting -= 1
        known: T | M = self._memo[key]
        return known

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute something once that waits on no other name."""
        if key not in self._memo:
            self._memo[key] = compute()
        known: T = self._memo[key]
        return known

    def surface(self, path: str) -> Surface:
        if path not in self._surfaces:
            self._surfaces[path] = self.project.surface(path, Surface) or _EMPTY
        return self._surfaces[path]

    def imports(self, path: str) -> tuple[Import, ...]:
        return self.surface(path).imports + (self.uses.local.imports if path == self.path else ())

    def imports_of(self, path: str, scope: str, name: str) -> Sequence[Import]:
        """The imports that bind a name, or `*`, in one scope of a file."""

        def group() -> dict[tuple[str, str], list[Import]]:
            groups: dict[tuple[str, str], list[Import]] = {}
            for entry in self.imports(path):
                groups.setdefault((entry.scope, entry.name), []).append(entry)
            return groups

        return self.cached(("imports", path), group).get((scope, name), ())

    def declared(self, path: str, key: str) -> tuple[Entity, ...]:
        if (path, key) not in self._entities:
            found = self.surface(path).declarations.get(key, ())
            if path == self.path:
                found += self.uses.local.declarations.get(key, ())
            self._entities[path, key] = tuple(Entity(path, declaration) for declaration in found)
        return self._entities[path, key]

    def index(
        self, path: str, purpose: str, keys: Callable[[Declaration], Iterable[str]]
    ) -> dict[str, list[Entity]]:
        """A file's declarations by other keys than their names."""

        def build() -> dict[str, list[Entity]]:
            index: dict[str, list[Entity]] = {}
            for name, declarations in self.surface(path).declarations.items():
                for position, declaration in enumerate(declarations):
                    for key in keys(declaration):
                        index.setdefault(key, []).append(self.declared(path, name)[position])
            return index

        return self.cached((purpose, path), build)

    def own(self) -> Iterator[Entity]:
        """Everything that the file at hand declares."""
        for key in {**self.surface(self.path).declarations, **self.uses.local.declarations}:
            yield from self.declared(self.path, key)

    def outside(self, name: str) -> Type:
        """A type from outside the project. It is known by its last name alone."""
        if name not in self.library.declarations:
            return Type(name, static=True)
        entity = next((e for e in self.declared(LIBRARY, name) if e.declaration.kind in TYPE_KINDS), None)
        known = self.named(entity) if entity else None
        return known if isinstance(known, Type) else Type(name, static=True)

    def named(self, entity: Entity) -> Value:
        """The type that a declaration names, seen through aliases."""
        if entity.declaration.kind != "alias":
            return Type(simple(entity.declaration.name), entity, static=True)
        meant = self.value_type(Found(entity))
        return applied(meant, meant.args, static=True) if isinstance(meant, Type) else None

    def select(self, of: Value, name: str, role: Role) -> Meaning:
        """What `of.name` means."""
        if isinstance(of, Module):
            return self.module_member(of, name, role)
        if not isinstance(of, Type):
            return None
        found = self.members(of, name, role)
        return found or (
            self.outside(name) if role == "type" and not of.is_own and of.name != BOUNDS else None
        )

    def follow(self, path: str, scope: str, names: Sequence[str], role: Role) -> Meaning:
        """What a qualified name means."""
        meaning = self.lookup(path, scope, names[0], role if len(names) == 1 else "type")
        for position, name in enumerate(names[1:], 2):
            meaning = self.select(self.value(meaning), name, role if position == len(names) else "type")
        return meaning

    def value(self, meaning: Meaning) -> Value:
        if meaning is None or isinstance(meaning, Type | Module):
            return meaning
        if not meaning:
            return None
        first = meaning[0]
        kind = first.entity.declaration.kind
        if kind in ("function", "variant"):
            return Functions(tuple(meaning))
        if kind == "value" or (kind == "alias" and first.owner):
            return self.value_type(first)
        return self.named(first.entity)

    def value_type(self, found: Found) -> Value:
        entity = found.entity
        return self.remember(
            found, lambda: self.written(entity, entity.declaration.type, self.bindings(found)), None
        )

    def parameters(self, found: Found) -> Sequence[Value]:
        def evaluate() -> Sequence[Value]:
            bindings = self.bindings(found)
            return [self.written(found.entity, ref, bindings) for ref in found.entity.declaration.parameters]

        return self.cached(("parameters", found), evaluate)

    def written(self, entity: Entity, ref: TypeRef, bindings: Bindings) -> Value:
        """A value of a type that is written in a declaration."""
        return self.evaluate(entity.path, entity.declaration.scope, ref, bindings)

    def evaluate(self, path: str, scope: str, ref: TypeRef, bindings: Bindings) -> Value:
        if not ref.path:
            return None
        if ref.form == "variable" and (bound := bindings.get(ref.path[0])):
            return self._associated(bound, ref.path[1:])
        args = [self.evaluate(path, scope, arg, bindings) for arg in ref.args]
        if ref.form == "variable":
            return self._associated(applied(Type(BOUNDS), args), ref.path[1:])
        if ref.path[0] in SHAPES:
            return applied(Type("".join(ref.path)), args)
        meaning = self.follow(path, scope, ref.path, ref.form)
        if ref.form == "type" and args and (alias := _generic_alias(meaning)):
            return self.value_type(Found(alias, given=tuple(args)))
        value = self.value(meaning)
        if isinstance(value, Functions):
            first = value.candidates[0]
            return self.value_type(first) if ref.form == "call" else None
        if not isinstance(value, Type):
            return None
        if ref.form != "type" and not value.is_own and value.static:
            return OUTSIDE
        return applied(value, args) if args else instance(value)

    def _associated(self, value: Value, names: Sequence[str]) -> Value:
        for name in names:
            value = self.value(self.select(value, name, "type"))
        return instance(value)

    def bindings(self, found: Found) -> dict[str, Value]:
        """The values of the type parameters that are in scope in a declaration."""
        declaration, owner = found.entity.declaration, found.owner
        bindings: dict[str, Value] = {"Self": found.receiver}
        if owner and declaration.receiver.path:
            _match(declaration.receiver, owner, bindings)
        elif owner and owner.entity:
            bindings.update(zip(owner.entity.declaration.generics, owner.args, strict=False))
        if declaration.generics:
            bindings.update(dict.fromkeys(declaration.generics))
            bindings.update(zip(declaration.generics, found.given, strict=False))
        return bindings

    def ancestors(self, type: Type) -> Sequence[Type]:
        """A type, then all that it takes members from, nearest first."""
        start = applied(type, type.args) if type.static else type
        return self.remember(("ancestors", start), lambda: self._ancestors(start), (start,))

    def _ancestors(self, type: Type) -> Sequence[Type]:
        found, seen = [type], {(type.entity, type.name)}
        for ancestor in found:
            for base in self._bases(ancestor):
                is_new = isinstance(base, Type) and (
                    base.name == BOUNDS or (base.entity, base.name) not in seen
                )
                if isinstance(base, Type) and is_new and len(found) < _MAX_ANCESTORS:
                    seen.add((base.entity, base.name))
                    found.append(base)
        return found

    def _bases(self, type: Type) -> Iterator[Value]:
        if type.name == BOUNDS:
            yield from type.args
            return
        if entity := type.entity:
            declaration = entity.declaration
            bindings = dict(zip(declaration.generics, type.args, strict=False))
            for ref in (*declaration.bases, declaration.type):
                yield self.written(entity, ref, bindings)
        yield from self.adopted(type)

    def ancestor(self, type: Value, name: str) -> Type | None:
        """A value as the shape or outside type of this name."""
        ancestors = self.ancestors(type) if isinstance(type, Type) else ()
        return next((base for base in ancestors if base.name == name and not base.is_own), None)

    def members(self, type: Type, name: str, role: Role) -> Sequence[Found]:
        """The nearest member of this name, or all that may be overloads of it."""
        return self.remember((type, name, role), lambda: self._members(type, name, role), ())

    def _members(self, type: Type, name: str, role: Role) -> Sequence[Found]:
        found: list[Found] = []
        for base in self._search_order(type):
            entities = [e for e in self.direct_members(base, name) if self.fits(e.declaration, role)]
            found += (Found(entity, base, type) for entity in entities if self.inherits(type, base, entity))
            if found and not (self.has_overloads and role in ("call", "handle")):
                break
        return found

    def _search_order(self, type: Type) -> Iterator[Type]:
        """A type's bases are looked at only when needed, since they may name its own members."""
        yield type
        yield from self.ancestors(type)[1:]
        yield self.outside(ROOT)

    def direct_members(self, type: Type, name: str) -> Sequence[Entity]:
        entity = type.entity
        nested = self.declared(entity.path, qualify(entity.declaration.name, name)) if entity else ()
        return (*nested, *self.attached(type, name))

    def fits(self, declaration: Declaration, role: Role) -> bool:
        """Whether a declaration is in the namespace that `role` looks in."""
        return True

    def inherits(self, type: Type, base: Type, member: Entity) -> bool:
        return True

    def is_open(self, type: Type) -> bool:
        """Whether a type may have members that come from outside the project."""
        return any(not base.is_own and base.name not in (BOUNDS, FUNCTION) for base in self.ancestors(type))


def _generic_alias(meaning: Meaning) -> Entity | None:
    if not isinstance(meaning, Sequence) or not meaning:
        return None
    declaration = meaning[0].entity.declaration
    return meaning[0].entity if declaration.kind == "alias" and declaration.generics else None


def _match(ref: TypeRef, value: Value, bindings: dict[str, Value]) -> None:
    """Bind the type parameters in a receiver's type to what stands in their places."""
    if ref.form == "variable":
        bindings[ref.path[0]] = value
    elif isinstance(value, Type):
        for arg, given in zip(ref.args, value.args, strict=False):
            _match(arg, given, bindings)
