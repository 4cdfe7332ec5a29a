"""The members and traits that `impl` blocks give Rust's types, wherever in the project they stand."""

from collections.abc import Iterator, Sequence
from typing import cast

from okf.code.facts import CodeBasis
from okf.code.languages.rust import keys, library
from okf.code.languages.rust.declarations import read_source
from okf.code.languages.rust.macro_names import find_macro
from okf.code.languages.rust.modules import Modules
from okf.code.languages.typed import calls
from okf.code.languages.typed.forms import BOUNDS, OPAQUE, TUPLE, Role, Surface, qualify, simple
from okf.code.languages.typed.values import LIBRARY, OUTSIDE, Entity, Found, Type, Value, holds_own
from okf.code.languages.typed.world import Meaning, Relation


class RustWorld(Modules):
    library = cast("Surface", read_source("lib.rs", library.source()).surface)
    prefix = "rust"

    def lookup(self, path: str, scope: str, name: str, role: Role) -> Meaning:
        if not name.endswith("!"):
            return super().lookup(path, scope, name, role)
        macro = find_macro(self, scope, name[:-1].split("/"))
        return [Found(macro)] if macro else OUTSIDE

    def select(self, of: Value, name: str, role: Role) -> Meaning:
        if not isinstance(of, Type):
            return super().select(of, name, role)
        if name.isdigit() and (whole := self.ancestor(of, TUPLE)):
            element = whole.arg(int(name[:4]))
            return element if isinstance(element, Type) else None
        found = super().select(of, name, role)
        if not isinstance(found, Sequence):
            return found or (self._blanket(of, name) if role == "call" else None)
        if role == "value":
            return self._field(of, name)
        inherent = [one for one in found if not one.entity.declaration.bases]
        return inherent or found

    def _field(self, of: Type, name: str) -> Sequence[Found]:
        """A field, which a method of the same name does not hide."""
        for base in self.ancestors(of):
            entity = base.entity
            for field in self.declared(entity.path, qualify(entity.declaration.name, name)) if entity else ():
                if field.declaration.kind == "value":
                    return [Found(field, base, of)]
        return ()

    def _impls(self, key: str, home: str = LIBRARY) -> Iterator[Entity]:
        for path in dict.fromkeys((home, self.path, *self.project.providers(key))):
            yield from self.declared(path, key)

    def _given(self, type: Type, member: str = "") -> Sequence[Entity]:
        """The `impl` blocks of a type, or the items of this name in them."""
        home = type.entity.path if type.entity else LIBRARY
        aliases = self.index(home, "aliases", lambda one: one.type.path[-1:] if one.kind == "alias" else ())
        names = dict.fromkeys(
            (type.name, *(simple(alias.declaration.name) for alias in aliases.get(type.name, ())))
        )
        found = (entity for name in names for entity in self._impls(keys.impl_key(name, member), home))
        return [
            e
            for e in found
            if self._applies(self._subject(e), type) and (type.is_own or self._is_in_reach(e))
        ]

    def _applies(self, subject: Value, type: Type) -> bool:
        """Whether an `impl` for `subject` may be one for `type`."""
        if not isinstance(subject, Type) or not subject.is_same(type):
            return False
        return all(map(self._accepts, subject.args, type.args))

    def _accepts(self, wanted: Value, given: Value) -> bool:
        """Whether a type argument may be the wanted one. Only the project's own types and traits tell."""
        if not isinstance(wanted, Type) or not isinstance(given, Type) or given.name == OPAQUE:
            return True
        if wanted.name != BOUNDS:
            return given.name == BOUNDS or wanted.is_same(given) or not (wanted.is_own or given.is_own)
        traits = (bound for bound in wanted.args if isinstance(bound, Type) and bound.is_own)
        return not holds_own(given) or all(any(map(trait.is_same, self.ancestors(given))) for trait in traits)

    def _is_in_reach(self, entity: Entity) -> bool:
        """Whether an `impl` is in this crate, or is of a trait and in a crate that this one depends on."""
        crate = self.crate_of(entity.path)
        if not entity.is_own or crate == self.crate_of(self.path):
            return True
        return bool(entity.declaration.bases) and crate in self.crates(self.path).values()

    def _subject(self, entity: Entity) -> Value:
        return self.remember(
            ("subject", entity), lambda: self.written(entity, entity.declaration.receiver, {}), None
        )

    def _trait(self, entity: Entity) -> Entity | None:
        """The project's trait that an `impl`, or the one around an item, implements."""
        trait = self.written(entity, entity.declaration.bases[0], {}) if entity.declaration.bases else None
        return trait.entity if isinstance(trait, Type) and trait.is_own else None

    def attached(self, type: Type, name: str) -> Sequence[Entity]:
        return self._given(type, name)

    def adopted(self, type: Type) -> Iterator[Value]:
        for entity in self._given(type):
            yield self.written(entity, entity.declaration.bases[0], self.bindings(Found(entity, type, type)))

    def _blanket(self, of: Type, name: str) -> Sequence[Found]:
        """A method of a trait that is implemented for every type with some bounds, which `of` meets."""
        for entity in self._impls(keys.impl_key(keys.ANY_TYPE)):
            subject, trait = self._subject(entity), self._trait(entity)
            bounds = (
                [bound for bound in subject.args if isinstance(bound, Type)]
                if isinstance(subject, Type)
                else []
            )
            declared = (
                self.declared(trait.path, qualify(trait.declaration.name, name))
                if trait and self._is_in_reach(entity)
                else ()
            )
            if declared and all(any(map(bound.is_same, self.ancestors(of))) for bound in bounds):
                return [Found(declared[0], None, of)]
        return ()

    def targets(self, chosen: Sequence[Found], arguments: Sequence[Value]) -> tuple[list[Entity], CodeBasis]:
        """Of several `impl`s of one generic trait, such as `From`, only the arguments tell which is meant."""
        first = chosen[0]
        entities = self._dispatched(first, arguments) or [found.entity for found in chosen]
        bases = first.entity.declaration.bases
        if not (bases and bases[0].args and first.entity.is_own and first.entity.declaration.parameters):
            return entities, "resolved"
        is_proven = any(isinstance(argument, Type) and argument.is_own for argument in arguments)
        is_foreign = not (self._trait(first.entity) or (first.owner and first.owner.is_own))
        if is_foreign and not (is_proven and calls.suits(self, first, arguments)):
            return [], "resolved"
        return entities, "resolved" if len({entity.path for entity in entities}) == 1 else "inferred"

    def _dispatched(self, found: Found, arguments: Sequence[Value]) -> list[Entity]:
        """The `impl` that `Trait::method(value)` reaches, where the value's type is known."""
        trait, value = found.owner.entity if found.owner else None, arguments[0] if arguments else None
        if (
            not (found.receiver and found.receiver.static and isinstance(value, Type))
            or found.entity.declaration.static
        ):
            return []
        items = self._given(value, simple(found.entity.declaration.name))
        return [item for item in items if trait and self._trait(item) is trait]

    def relations(self) -> Iterator[Relation]:
        for entity in self.own():
            declaration = entity.declaration
            if declaration.kind == "interface" and declaration.symbol:
                for base in (self.written(entity, ref, {}) for ref in declaration.bases):
                    if isinstance(base, Type) and base.entity:
                        yield declaration.symbol, "inherits", base.entity, "resolved"
            elif declaration.receiver.path and (trait := self._trait(entity)):
                yield from self._implementation(entity, trait)

    def _implementation(self, entity: Entity, trait: Entity) -> Iterator[Relation]:
        declaration = entity.declaration
        if declaration.kind == "impl":
            subject = self._subject(entity)
            type = subject.entity if isinstance(subject, Type) else None
            yield (
                type.declaration.symbol if type and type.path == self.path else "",
                "implements",
                trait,
                "resolved",
            )
        elif declaration.symbol:
            for item in self.declared(trait.path, qualify(trait.declaration.name, simple(declaration.name))):
                yield declaration.symbol, "overrides", item, "resolved"
