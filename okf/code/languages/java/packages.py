"""What names mean in Java: enclosing classes and what they inherit, then imports, then the package."""

from collections.abc import Iterator, Sequence
from typing import cast

from okf.code.facts import CodeBasis
from okf.code.languages.java import library
from okf.code.languages.java.declarations import read_source, type_key
from okf.code.languages.java.inheritance import overrides, relations
from okf.code.languages.paths import nearest
from okf.code.languages.typed import calls
from okf.code.languages.typed.forms import LOCAL, Declaration, Import, Role, Surface, outer, qualify, simple
from okf.code.languages.typed.values import LIBRARY, OUTSIDE, Entity, Found, Module, Type, Value, instance
from okf.code.languages.typed.world import TYPE_KINDS, Meaning, Relation, World


class JavaWorld(World):
    library = cast("Surface", read_source(library.source()).surface)
    prefix = "java"
    has_overloads = True

    def fits(self, declaration: Declaration, role: Role) -> bool:
        if role in ("call", "handle"):
            return declaration.kind == "function"
        return declaration.kind in TYPE_KINDS or (role == "value" and declaration.kind == "value")

    def inherits(self, type: Type, base: Type, member: Entity) -> bool:
        return not member.declaration.private or type.entity in (base.entity, None)

    def lookup(self, path: str, scope: str, name: str, role: Role) -> Meaning:
        if name in ("this", "super"):
            return self._own_type(path, scope, name)
        return self.remember((path, scope, name, role), lambda: self._lookup(path, scope, name, role), None)

    def _types(self, path: str, name: str) -> list[Entity]:
        return [entity for entity in self.declared(path, name) if entity.declaration.kind in TYPE_KINDS]

    def _own_type(self, path: str, scope: str, keyword: str) -> Type | None:
        while scope and not self._types(path, scope):
            scope = outer(scope)
        for entity in self._types(path, scope):
            if keyword == "this":
                return entity.type
            bases = entity.declaration.bases
            base = self.written(entity, bases[0], {}) if bases else None
            return base if isinstance(base, Type) else OUTSIDE
        return None

    def _lookup(self, path: str, scope: str, name: str, role: Role) -> Meaning:
        while scope:
            if (
                role != "call"
                and LOCAL in simple(scope)
                and (local := self._types(path, qualify(scope, name)))
            ):
                return [Found(local[-1])]
            for entity in self._types(path, scope):
                if members := self.members(entity.type, name, role):
                    return members
            scope = outer(scope)
        return self.remember((path, name, role), lambda: self._in_file(path, name, role), None)

    def _in_file(self, path: str, name: str, role: Role) -> Meaning:
        surface = self.surface(path)
        if role != "call" and (own := self._types(path, name)):
            return [Found(own[0])]
        named = self.imports_of(path, "", name)
        found = [one for entry in named for one in self._imported(entry.path[:-1], entry, name, role)]
        if not found and not any(entry.static == (role == "call") for entry in named):
            found = self._in_package(surface.package, name, path) if role != "call" else []
            for entry in self.imports_of(path, "", "*") if not found else ():
                found += self._imported(entry.path, entry, name, role)
        if found:
            return found if role == "call" else found[:1]
        return OUTSIDE if role == "call" else self._unknown(name, name)

    def _imported(self, holder: Sequence[str], entry: Import, name: str, role: Role) -> Sequence[Found]:
        if role == "call" and not entry.static:
            return ()
        found = self.select(self._absolute(holder), name, role if entry.static else "type")
        return found if isinstance(found, Sequence) else ()

    def _absolute(self, names: Sequence[str]) -> Value:
        value: Value = Module("")
        for name in names:
            value = self.value(self.select(value, name, "type"))
        return value

    def _in_package(self, package: str, name: str, asker: str) -> list[Found]:
        paths = nearest(asker, self.project.providers(type_key(package, name))) if asker != LIBRARY else []
        return [Found(entity) for entity in self._types(paths[0], name)[:1]] if paths else []

    def _unknown(self, qualified: str, name: str) -> Type | Module:
        """A name that the project does not declare is taken for a type or a package by its first letter."""
        return self.outside(name) if name[:1].isupper() else Module(qualified)

    def module_member(self, module: Module, name: str, role: Role) -> Meaning:
        if role in ("call", "handle"):
            return None
        found = self._in_package(module.place, name, self.path) if module.place else None
        return found or self._unknown(qualify(module.place, name), name)

    def select(self, of: Value, name: str, role: Role) -> Meaning:
        found = super().select(instance(of), name, role)
        if not found and role == "value" and isinstance(of, Type) and of.static and not of.is_own:
            return self.outside(name) if name[1:2].islower() and name[0].isupper() else OUTSIDE
        return found

    def targets(self, chosen: Sequence[Found], arguments: Sequence[Value]) -> tuple[list[Entity], CodeBasis]:
        """The nearest method. If it suits no better than another class's overload, it is only a guess."""
        first = chosen[0]
        if not calls.suits(self, first, arguments) and first.receiver and self.is_open(first.receiver):
            return [], "resolved"
        rivals = [found for found in chosen if found.owner != first.owner and found.entity.is_own]
        own = [found for found in chosen if found.owner == first.owner]
        is_sure = all(any(overrides(self, found, rival) for found in own) for rival in rivals)
        return [first.entity], "resolved" if is_sure else "inferred"

    def imported_files(self, used: Sequence[str]) -> Iterator[str]:
        """The file of each imported type, and those of an imported package's types that are used."""
        for entry in self.surface(self.path).imports:
            holder = self._absolute(entry.path[:-1] if entry.static and entry.name != "*" else entry.path)
            if isinstance(holder, Module):
                yield from (path for path in used if self.surface(path).package == holder.place)
            elif isinstance(holder, Type) and holder.entity and holder.is_own:
                yield holder.entity.path

    def relations(self) -> Iterator[Relation]:
        return relations(self)
