"""What package.json, tsconfig.json and jsconfig.json say about where modules are."""

from posixpath import basename, dirname

import tree_sitter_javascript
from msgspec import Struct
from tree_sitter import Node

from okf.code.facts import Facts
from okf.code.languages import syntax
from okf.code.languages.typescript import nodes

Patterns = dict[str, tuple[str, ...]]  # targets by specifier; either may hold one `*`


class Package(Struct, frozen=True):
    entries: Patterns  # by subpath, `.` or `./name`, and by private name, `#name`


class Config(Struct, frozen=True):
    extends: tuple[str, ...]
    base_url: str | None
    paths: Patterns | None
    root_dir: str | None


def package_key(name: str) -> str:
    return "js:package:" + name


def config_key(folder: str) -> str:
    return "js:config:" + folder


def read_manifest(path: str, source: bytes) -> Facts:
    # JSON with comments and trailing commas is a JavaScript expression.
    root = syntax.parse(
        tree_sitter_javascript.language, b"(" + (source if source.strip() else b"{}") + b"\n)"
    )
    top: Node | None = root
    while top and top.type != "object":
        top = nodes.first_part(top)
    fields, error_line = _fields(top), syntax.error_line(root)
    if basename(path) != "package.json":
        return Facts(provides=(config_key(dirname(path)),), surface=_config(fields), error_line=error_line)
    provides = tuple(map(package_key, _strings(fields.get("name"))))
    return Facts(provides=provides, surface=_package(fields), error_line=error_line)


def _config(fields: dict[str, Node]) -> Config:
    options = _fields(fields.get("compilerOptions"))
    paths = _patterns(options["paths"]) if "paths" in options else None
    base_url, root_dir = nodes.literal(options.get("baseUrl")), nodes.literal(options.get("rootDir"))
    return Config(_strings(fields.get("extends")), base_url, paths, root_dir)


def _package(fields: dict[str, Node]) -> Package:
    entries = {key: targets for key, targets in _patterns(fields.get("exports")).items() if key[:1] == "."}
    main = entries.get(".", ()) if entries else _strings(fields.get("exports"))
    for key in ("source", "main", "module", "types", "typings"):
        main += _strings(fields.get(key))
    return Package({**entries, ".": main, **_patterns(fields.get("imports"))})


def _fields(node: Node | None) -> dict[str, Node]:
    pairs = [part for part in syntax.parts(node) if part.type == "pair"]
    return {key: pair.children[-1] for pair in pairs if (key := nodes.key_of(pair)) is not None}


def _patterns(node: Node | None) -> Patterns:
    return {key: _strings(value) for key, value in _fields(node).items()}


def _strings(node: Node | None) -> tuple[str, ...]:
    """The strings in a value, through any arrays and conditions, in order."""
    found, stack = [], [node] if node else []
    while stack:
        value = stack.pop()
        if (string := nodes.literal(value)) is not None:
            found.append(string.replace("\\\\", "/").replace("\\/", "/"))
        else:
            stack += reversed(syntax.parts(value) if value.type == "array" else list(_fields(value).values()))
    return tuple(found)
