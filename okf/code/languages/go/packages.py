"""What names mean in Go: a package is a folder, and each name in it is found by a key of its own."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import cast

from okf.code.languages.go import keys, library
from okf.code.languages.go.declarations import read_source
from okf.code.languages.go.interfaces import relations
from okf.code.languages.go.manifest import folder_of
from okf.code.languages.typed.forms import FIELD, LOCAL, Role, Surface, outer, qualify
from okf.code.languages.typed.values import LIBRARY, Entity, Found, Module, Type, Value
from okf.code.languages.typed.world import Meaning, Relation, World

_SYSTEM = re.compile(
    r"_(aix|android|darwin|dragonfly|[a-z]+bsd|ios|js|linux|plan9|solaris|wasip1|windows)[_.]"
)
_OUTSIDE = Module("//outside")
_NOT_THE_NAME = re.compile(r"[./]v\d+$|[-.]go$")


class GoWorld(World):
    library = cast("Surface", read_source("builtin.go", library.source()).surface)
    prefix = "go"
    outside_is_closed = True

    @cached_property
    def package(self) -> str:
        return self.surface(self.path).package

    def lookup(self, path: str, scope: str, name: str, role: Role) -> Meaning:
        return self.remember((path, scope, name), lambda: self._lookup(path, scope, name), None)

    def _lookup(self, path: str, scope: str, name: str) -> Meaning:
        while LOCAL in scope:
            if local := self.declared(path, qualify(scope, name)):
                return [Found(local[-1])]
            scope = outer(scope)
        if path != LIBRARY:
            imports = self._imports(path)
            if name in imports:
                return imports[name][0]
            for package in (self.surface(path).package, *(module.place for module in imports.get("*", ()))):
                if found := self.in_package(package, name, path):
                    return [Found(entity) for entity in found]
        return [Found(entity) for entity in self.declared(LIBRARY, name)] or self.outside(name)

    def _imports(self, path: str) -> dict[str, list[Module]]:
        def by_name() -> dict[str, list[Module]]:
            found: dict[str, list[Module]] = {}
            for entry in self.surface(path).imports:
                name, module = self._package_at(path, entry.path[0])
                found.setdefault(entry.name or name, []).append(module)
            return found

        return self.cached(("packages", path), by_name)

    def _package_at(self, importer: str, import_path: str) -> tuple[str, Module]:
        folder = folder_of(self.project, importer, import_path)
        for path in self.project.providers(keys.package_key(folder)) if folder is not None else ():
            if (name := self.declared(path, keys.PACKAGE)[0].declaration.name) not in ("main", ""):
                return name, Module(self.surface(path).package)
        return _NOT_THE_NAME.sub("", import_path).rpartition("/")[2].removeprefix("go-"), _OUTSIDE

    def in_package(self, package: str, name: str, asker: str) -> list[Entity]:
        """A name's declaration, or one for each build where files have constraints."""
        paths = self.project.providers(keys.name_key(package, name))
        is_own = self.package.removesuffix("//test") == package.removesuffix("//test")
        sees_tests = is_own and self.path.endswith("_test.go")
        visible = (
            [asker] if asker in paths else [p for p in paths if sees_tests or not p.endswith("_test.go")]
        )
        return [entity for path in _for_build(visible, self.path) for entity in self.declared(path, name)]

    def module_member(self, module: Module, name: str, role: Role) -> Meaning:
        found = self.in_package(module.place, name, "") if module != _OUTSIDE else ()
        return [Found(entity) for entity in found] or (None if role == "call" else self.outside(name))

    def attached(self, type: Type, name: str) -> Sequence[Entity]:
        entity = type.entity
        if (
            not entity
            or not entity.is_own
            or self.declared(entity.path, qualify(entity.declaration.name, name))
        ):
            return ()
        return self.in_package(
            self.surface(entity.path).package, qualify(entity.declaration.name, name), self.path
        )

    def select(self, of: Value, name: str, role: Role) -> Meaning:
        if unnamed := self.ancestor(of, FIELD + name):
            type = unnamed.arg(0)
            return type if isinstance(type, Type) else None
        return super().select(of, name, role)

    def imported_files(self, used: Sequence[str]) -> Iterator[str]:
        """Of each imported package, the files whose names are used, or all if it is there for its effects."""
        for modules in self._imports(self.path).values():
            for module in modules:
                files = self.project.providers(keys.package_key(module.place))
                yield from sorted(set(files).intersection(used)) or files

    def relations(self) -> Iterable[Relation]:
        return relations(self)


def _for_build(paths: Sequence[str], asker: str) -> Sequence[str]:
    """These files, without those whose names bind them to another system than the asker's name does."""
    if len(paths) < 2 or not (system := _system(asker)):
        return paths
    return (
        [path for path in paths if _system(path) == system] or [p for p in paths if not _system(p)] or paths
    )


def _system(path: str) -> str:
    found = _SYSTEM.search(path.rpartition("/")[2])
    return found[1] if found else ""
