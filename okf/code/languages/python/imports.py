"""Reads import statements and `__all__`."""

from tree_sitter import Node

from okf.code.languages.python.scopes import Scope
from okf.code.languages.python.syntax import parts_of, string_value, text_of
from okf.code.languages.python.terms import Attribute, Import, Module

# Stands in `Findings.exported` for names that only running the module would tell.
UNREADABLE = "*"


def read_import(scope: Scope, statement: Node) -> None:
    for clause in parts_of(statement):
        module, alias = _name_and_alias(scope, clause)
        scope.file.imports[Import(module)] = None
        top = module.partition(".")[0]
        scope.bind(alias or top, Module(module if alias else top))


def read_import_from(scope: Scope, statement: Node) -> None:
    origin, *clauses = parts_of(statement)
    module = _anchored(scope.file.path, _dotted(scope, origin))
    for clause in clauses:
        if clause.type == "wildcard_import":
            scope.file.imports[Import(module)] = None
            scope.file.stars.append(module)
        else:
            name, alias = _name_and_alias(scope, clause)
            scope.file.imports[Import(module, name)] = None
            scope.bind(alias or name, Attribute(Module(module), name))


def read_exports(scope: Scope, listed: Node, *, extends: bool) -> None:
    """Note names that are put in `__all__`."""
    is_list = listed.type in ("list", "tuple", "expression_list")
    names = [
        string_value(scope.source, part) or UNREADABLE for part in (parts_of(listed) if is_list else [listed])
    ]
    if extends and scope.file.exported:
        scope.file.exported += names
    else:
        scope.file.exported = names


def _name_and_alias(scope: Scope, clause: Node) -> tuple[str, str]:
    if clause.type != "aliased_import":
        return _dotted(scope, clause), ""
    parts = clause.named_children
    return _dotted(scope, parts[0]), text_of(scope.source, parts[-1])


def _dotted(scope: Scope, node: Node) -> str:
    return "".join(text_of(scope.source, node).replace("\\", "").split())


def _anchored(importer: str, module: str) -> str:
    """A relative module as a path from the repository root, after a `/`."""
    name = module.lstrip(".")
    level = len(module) - len(name)
    if not level:
        return module
    folders = importer.split("/")
    package = folders[:-level] if level <= len(folders) else [".."]
    return "/" + "/".join(package + name.split(".") if name else package)
