"""`use` and `extern crate`."""

from tree_sitter import Node

from okf.code.languages.rust.types import name_of, path_of
from okf.code.languages.syntax import child_of, field, part, parts
from okf.code.languages.typed.forms import NOTHING, Import
from okf.code.languages.typed.reader import Reader

_MAX_PATH = 64


def is_private(node: Node) -> bool:
    return not child_of(node, "visibility_modifier")


def use(reader: Reader, node: Node) -> int:
    pending: list[tuple[tuple[str, ...], Node | None]] = [((), field(node, "argument"))]
    while pending:
        prefix, tree = pending.pop()
        if tree is None or len(prefix) > _MAX_PATH:
            continue
        if tree.type in ("scoped_use_list", "use_list"):
            prefix += path_of(field(tree, "path"))
            pending += ((prefix, child) for child in reversed(parts(field(tree, "list") or tree)))
            continue
        names = prefix + path_of(part(tree) if tree.type in ("use_as_clause", "use_wildcard") else tree)
        if len(names) > 1 and names[-1] == "self":
            names = names[:-1]
        if names:
            name = "*" if tree.type == "use_wildcard" else name_of(field(tree, "alias")) or names[-1]
            reader.add_import(Import(names, name, reader.scope, private=is_private(node)))
    return NOTHING


def extern_crate(reader: Reader, node: Node) -> int:
    name = name_of(field(node, "name"))
    path = ("crate",) if name == "self" else ("::", name)
    reader.add_import(
        Import(path, name_of(field(node, "alias")) or name, reader.scope, private=is_private(node))
    )
    return NOTHING
