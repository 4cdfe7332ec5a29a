"""What names mean in Rust: the tree of modules, and what each declares and imports.

A module is a file and, for one written inline, its qualified name there.
"""

from collections.abc import Iterator, Sequence
from posixpath import basename

from okf.code.languages.rust import keys
from okf.code.languages.rust.manifest import crates_of
from okf.code.languages.typed.forms import LOCAL, Declaration, Import, Role, outer, qualify, simple
from okf.code.languages.typed.values import LIBRARY, Entity, Found, Module, Type, Value
from okf.code.languages.typed.world import Meaning, World

_CRATES = "//crates"  # the place of the module `::`, whose members are the crates that a file may name
_VARIANTS = {"Some": "Option.Some", "None": "Option.None", "Ok": "Result.Ok", "Err": "Result.Err"}
_MAX_DEPTH = 64


class Modules(World):
    def fits(self, declaration: Declaration, role: Role) -> bool:
        if declaration.kind in ("type", "variant"):
            return True
        if role == "type":
            return declaration.kind in ("interface", "alias", "module")
        is_field = declaration.kind == "value" and not declaration.static
        return declaration.kind in ("function", "value") and (role == "value" or not is_field)

    def named(self, entity: Entity) -> Value:
        module = entity.declaration
        if module.kind != "module":
            return super().named(entity)
        if module.static:
            return Module(entity.path, module.name)
        return next(
            (Module(file) for file in keys.module_files(entity.path, module) if self.project.has(file)), None
        )

    def lookup(self, path: str, scope: str, name: str, role: Role) -> Meaning:
        while LOCAL in simple(scope):
            if found := self._in_module(Module(path, scope), name, role):
                return found
            scope = outer(scope)
        if name == "::":
            return Module(_CRATES, path)
        if found := self.module_member(Module(path, scope), name, role, or_outside=False):
            return found
        if role == "type" and path != LIBRARY and (crate := self._crate(path, name)):
            return crate
        variants = self.declared(LIBRARY, _VARIANTS.get(name, ""))
        return [Found(entity) for entity in variants] or self.outside(name)

    def module_member(self, module: Module, name: str, role: Role, or_outside: bool = True) -> Meaning:
        if module.place == _CRATES:
            return self._crate(module.name, name) or self.outside(name)
        if name in ("self", "super", "crate"):
            line = self._line(module)
            return line[-1] if name == "crate" else line[min(name == "super", len(line) - 1)]
        return self._in_module(module, name, role) or (self.outside(name) if or_outside else None)

    def crates(self, path: str) -> dict[str, str]:
        return self.cached(("crates", path), lambda: crates_of(self.project, path))

    def _crate(self, path: str, name: str) -> Module | None:
        root = self.crates(path).get(name)
        return Module(root) if root and self.project.has(root) else None

    def crate_of(self, path: str) -> str:
        """The first file of the crate that a file is in."""
        return self._line(Module(path))[-1].place

    def _line(self, module: Module) -> Sequence[Module]:
        """A module and those around it, up to the root of its crate."""

        def climb() -> Sequence[Module]:
            line = [module]
            while len(line) < _MAX_DEPTH and (parent := self._parent(line[-1])) and parent not in line:
                line.append(parent)
            return line

        return self.cached(("line", module), climb)

    def _parent(self, module: Module) -> Module | None:
        if module.name:
            return Module(module.place, outer(module.name))
        declarers = self.project.providers(keys.parent_key(module.place))
        for path in sorted(declarers, key=lambda path: not path.endswith("lib.rs")):
            for entity in self._declarations_of(module.place, path):
                if entity.declaration.kind == "module" and self.named(entity) == module:
                    return Module(path, entity.declaration.scope)
        return None

    def _declarations_of(self, child: str, parent: str) -> Iterator[Entity]:
        """What in `parent` may declare the file `child`, likeliest first."""
        yield from self.declared(parent, basename(child.removesuffix("/mod.rs").removesuffix(".rs")))
        yield from self._modules(parent)

    def _modules(self, path: str) -> Sequence[Entity]:
        """The `mod` items of a file that name other files."""

        return self.index(
            path, "modules", lambda one: [""] if one.kind == "module" and not one.static else []
        ).get("", ())

    def _in_module(self, module: Module, name: str, role: Role) -> Meaning:
        return self.remember((module, name, role), lambda: self._search(module, name, role), None)

    def _search(self, start: Module, name: str, role: Role) -> Meaning:
        """A name among a module's own, then among those of each module that a glob leads to."""
        if found := self._bound(start, name, role, sees_private=True):
            return found
        holders, seen = [start], {start}
        for holder in holders:
            sees_private = holder == start or holder in self._line(start)
            for entry in self.imports_of(holder.place, holder.name, "*"):
                target = self._target(holder, entry) if sees_private or not entry.private else None
                if isinstance(target, Type) and (enum := target.entity):
                    variants = self.declared(enum.path, qualify(enum.declaration.name, name))
                    found = [
                        Found(one, target, target) for one in variants if one.declaration.kind == "variant"
                    ]
                elif isinstance(target, Module) and target not in seen:
                    seen.add(target)
                    holders.append(target)
                    found = self._bound(target, name, role, target in self._line(start))
                if found:
                    return found
        return None

    def _bound(self, module: Module, name: str, role: Role, sees_private: bool) -> Meaning:
        """What a module declares or imports by this name."""
        declared = self.declared(module.place, qualify(module.name, name))
        visible = [e for e in declared if sees_private or not e.declaration.private]
        if found := [Found(entity) for entity in visible if self.fits(entity.declaration, role)]:
            return found
        outside = None
        for entry in self.imports_of(module.place, module.name, name):
            meaning = self._imported(module, entry, role) if sees_private or not entry.private else None
            if isinstance(meaning, Type) and not meaning.is_own:
                outside = meaning
            elif meaning:
                return meaning
        return outside

    def _imported(self, module: Module, entry: Import, role: Role) -> Meaning:
        def follow() -> Meaning:
            *holder, name = entry.path
            if not holder:
                return self.lookup(module.place, module.name, name, "type") if role == "type" else None
            of = self.value(self._from_root(module, holder))
            if isinstance(of, Module) and of.place != _CRATES:
                found = self.module_member(of, name, role, or_outside=False)
                is_private = isinstance(found, Sequence) and found[0].entity.declaration.private
                return None if is_private and of not in self._line(module) else found
            return self.select(of, name, role) or (
                None if isinstance(of, Type) and of.is_own else self.outside(name)
            )

        return self.remember((module, entry, role), follow, None)

    def _from_root(self, module: Module, names: Sequence[str]) -> Meaning:
        """A path in a `use`. Before the 2018 edition, it started at the root of the crate."""
        meaning = self.follow(module.place, module.name, names, "type")
        root = self._line(module)[-1]
        if isinstance(meaning, Type) and not meaning.is_own and self.declared(root.place, names[0]):
            return self.follow(root.place, "", names, "type")
        return meaning

    def _target(self, module: Module, entry: Import) -> Value:
        return self.remember((module, entry), lambda: self.value(self._from_root(module, entry.path)), None)

    def imported_files(self, used: Sequence[str]) -> Iterator[str]:
        """The file of each `mod`, and the one that declares what each `use` names."""
        reached: list[Meaning] = [[Found(entity)] for entity in self._modules(self.path)]
        for entry in self.imports(self.path):
            module = Module(self.path, entry.scope)
            if entry.name == "*":
                reached.append(self._from_root(module, entry.path))
            else:
                reached.append(
                    self._imported(module, entry, "type") or self._imported(module, entry, "value")
                )
        for meaning in reached:
            if isinstance(meaning, Sequence) and meaning[0].entity.declaration.kind != "module":
                yield meaning[0].entity.path
            elif isinstance(value := self.value(meaning), Module) and value.place != _CRATES:
                yield value.place
