"""Which files a module specifier means: by path, by tsconfig's aliases, or by a workspace package's name."""

import re
from collections.abc import Iterable, Iterator
from posixpath import basename, commonpath, dirname, join, normpath

from msgspec import Struct

from okf.code.languages.paths import inside, nearest, upward
from okf.code.languages.typescript.manifests import Config, Package, Patterns, config_key, package_key
from okf.code.project import Project

_TYPED = (".ts", ".tsx", ".mts", ".cts")
_PLAIN = (".js", ".jsx", ".mjs", ".cjs")
_ENDING = re.compile(r"(\.d)?\.([mc]?[tj]s|[tj]sx)$")
_FIXTURES = frozenset(("fixtures", "__fixtures__", "test", "tests", "__tests__", "__mocks__", "testdata"))


class Aliases(Struct):
    """The settings of a config and of those that it extends. Folders are from the repository's root."""

    base: str | None = None
    paths: Patterns | None = None
    paths_folder: str = ""


def keys_of(path: str) -> tuple[str, ...]:
    """A file is found by its path without the ending."""
    return (_stem_key(_ENDING.sub("", path)),)


def _stem_key(stem: str) -> str:
    return "js:module:" + stem


def is_declaration(path: str) -> bool:
    return path.endswith((".d.ts", ".d.mts", ".d.cts"))


def is_relative(specifier: str) -> bool:
    return specifier in (".", "..") or specifier.startswith(("./", "../"))


def is_package(specifier: str) -> bool:
    """Whether a specifier that names no file of the project is another package, or some bundler's alias."""
    return not specifier.startswith((".", "/", "#", "@/", "~", "$"))


class Modules:
    """Looks modules up for one file's resolution."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._found: dict[tuple[str, bool, str], tuple[str, ...]] = {}
        self._aliases: dict[str, list[Aliases]] = {}

    def find(self, importer: str, specifier: str) -> tuple[str, ...]:
        """The file that is meant, and the declaration file beside it if there is one."""
        folder, typed = dirname(importer), importer.endswith(_TYPED)
        if (folder, typed, specifier) not in self._found:
            files = (
                self._files(path, typed) for path in self._candidates(folder, specifier.partition("?")[0])
            )
            self._found[folder, typed, specifier] = next(filter(None, files), ())
        return self._found[folder, typed, specifier]

    def places(self, importer: str, start: str) -> list[str]:
        """The paths that the start of a specifier may stand for, through an alias or not."""
        folder = dirname(importer)
        return (
            [inside(folder, start)] if is_relative(start) else list(self._aliased(folder, start, bare=False))
        )

    def _candidates(self, folder: str, specifier: str) -> Iterator[str]:
        if is_relative(specifier):
            path = inside(folder, specifier)
            if basename(specifier) not in ("", ".", ".."):
                yield path
            yield from self._in_folder(path)
            return
        for path in self._aliased(folder, specifier):
            yield path
            yield from self._in_folder(path)
        if specifier.startswith("#"):
            home = next((above for above in upward(folder) if self._package(above)), "")
            yield from self._entries(home, specifier)
        else:
            yield from self._in_workspace(folder, specifier)

    def _in_folder(self, folder: str) -> Iterator[str]:
        yield from self._entries(folder, ".")
        yield join(folder, "index")

    def _files(self, path: str, typed: bool) -> tuple[str, ...]:
        stem = _ENDING.sub("", path)
        files = self._project.providers(_stem_key(stem))
        if not files:  # a component of Vue or Svelte has a concept, but no facts
            return (
                (path,)
                if "." in basename(path) and self._project.has(path) and not path.endswith(".json")
                else ()
            )
        written = path[len(stem) :]
        compiled = written.replace("j", "t")
        endings = (compiled, written, *_TYPED, *_PLAIN) if typed else (written, *_PLAIN, compiled, *_TYPED)
        code = [stem + ending for ending in endings if stem + ending in files][:1]
        if code and code[0].endswith(_TYPED):
            return (code[0],)
        return (*code, *[file for file in files if is_declaration(file) and (typed or not code)][:1])

    def _aliased(self, folder: str, specifier: str, *, bare: bool = True) -> Iterator[str]:
        if folder not in self._aliases:
            configs = next(
                filter(None, (self._project.providers(config_key(up)) for up in upward(folder))), ()
            )
            main_first = sorted(configs, key=lambda config: basename(config).count(".") > 1)
            self._aliases[folder] = [self._settings(config) for config in main_first]
        for aliases in self._aliases[folder]:
            base = aliases.paths_folder if aliases.base is None else aliases.base
            for target in _matches(aliases.paths or {}, specifier):
                yield inside("" if target.startswith("/") else base, target.lstrip("/"))
            if bare and aliases.base is not None:
                yield inside(aliases.base, specifier)

    def _settings(self, path: str) -> Aliases:
        aliases, seen, stack = Aliases(), set(), [path]
        home = f"/{dirname(path)}/"
        while stack:
            current = stack.pop()
            config = None if current in seen else self._config(current)
            seen.add(current)
            if not config:
                continue
            folder = dirname(current)
            if aliases.base is None and config.base_url is not None:
                aliases.base = inside(folder, config.base_url.replace("${configDir}", home)).lstrip("/")
            if aliases.paths is None and config.paths is not None:
                aliases.paths_folder = folder
                aliases.paths = {
                    key: tuple(target.replace("${configDir}", home) for target in targets)
                    for key, targets in config.paths.items()
                }
            stack += (self._extended(folder, parent) for parent in config.extends)
        return aliases

    def _extended(self, folder: str, specifier: str) -> str:
        home, subpath = (folder, specifier) if is_relative(specifier) else self._workspace(folder, specifier)
        path = "" if home is None else inside(home, subpath)
        if path.endswith(".json"):
            return path
        return join(path, "tsconfig.json") if subpath == "." else path + ".json"

    def _config(self, path: str) -> Config | None:
        is_config = path in self._project.providers(config_key(dirname(path)))
        return self._project.surface(path, Config) if is_config else None

    def _package(self, folder: str) -> Package | None:
        return self._project.surface(join(folder, "package.json"), Package)

    def _workspace(self, folder: str, specifier: str) -> tuple[str | None, str]:
        """The folder of the nearest package of this name, other than a test's fixture, and the subpath."""
        steps = specifier.split("/")
        length = 2 if specifier.startswith("@") else 1
        homes = map(dirname, self._project.providers(package_key("/".join(steps[:length]))))
        real = [
            home for home in homes if _FIXTURES.isdisjoint(home[len(commonpath([home, folder])) :].split("/"))
        ]
        return next(iter(nearest(folder, real)), None), "/".join([".", *steps[length:]])

    def _in_workspace(self, folder: str, specifier: str) -> Iterator[str]:
        home, subpath = self._workspace(folder, specifier)
        if home is not None:
            yield from self._entries(home, subpath)
            for path in self._sources(home, [subpath]):
                yield path
                yield join(path, "index")

    def _entries(self, home: str, specifier: str) -> Iterator[str]:
        package = self._package(home)
        targets = _matches(package.entries, specifier) if package else []
        for path in self._sources(home, sorted(targets, key=is_declaration)):
            yield path
            yield join(path, "index")

    def _sources(self, home: str, targets: Iterable[str]) -> Iterator[str]:
        """Each target, and then where the source of one such as `dist/esm/cart.js` would be."""
        for target in targets:
            yield inside(home, target)
            config = self._config(join(home, "tsconfig.json"))
            steps = normpath(target).split("/")
            for built in range(min(len(steps), 4)):
                for root in dict.fromkeys(((config and config.root_dir) or "src", "src", "source", "lib")):
                    yield inside(home, join(root, *steps[built:]))


def _matches(patterns: Patterns, specifier: str) -> list[str]:
    """The targets of the exact pattern, else of the one with the longest start before its `*`."""
    if specifier in patterns:
        return list(patterns[specifier])
    best, targets = -1, []
    for pattern, written in patterns.items():
        start, star, end = pattern.partition("*")
        if (
            star
            and len(start) > best
            and specifier.startswith(start)
            and specifier[len(start) :].endswith(end)
        ):
            middle = specifier[len(start) : len(specifier) - len(end)]
            best, targets = len(start), [target.replace("*", middle) for target in written]
    return targets
