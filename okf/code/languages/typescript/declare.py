"""The names that imports, exports, variables and parameters bring into a scope."""

from collections.abc import Iterator

from tree_sitter import Node

from okf.code.facts import Symbol
from okf.code.languages.syntax import parts, text
from okf.code.languages.typescript import nodes
from okf.code.languages.typescript.scopes import Origin, Scope
from okf.code.languages.typescript.terms import PROTOTYPE, TYPE

SPACES = ("", TYPE)


class Exports:
    """What a file's `export` statements say."""

    def __init__(self) -> None:
        self.own: dict[str, str] = {}  # the name in the file's scope, by the exported name
        self.other = Scope(None)  # values that have no name there
        self.stars: list[Origin] = []

    def read(self, statement: Node, scope: Scope, symbols: dict[int, Symbol]) -> None:
        field = statement.child_by_field_name
        if field("source"):
            self._forward(statement, scope)
        elif declaration := field("declaration"):
            default = nodes.has_token(statement, "default")
            self.own.update(("default" if default else name, name) for name in _declared_names(declaration))
        elif value := field("value"):
            if value.type == "identifier":
                self.own["default"] = text(value)
            else:
                symbol = symbols.get(nodes.unwrapped(value).id)
                self.other.declare("default", Origin(value, scope, (), symbol))
                self.other.declare(TYPE + "default", Origin(value, scope, (PROTOTYPE,), symbol))
        else:
            self.own.update((alias, name) for name, alias in _specifiers(nodes.first_part(statement)))

    def _forward(self, statement: Node, scope: Scope) -> None:
        clause = next(part for part in parts(statement) if part.type != "ERROR")
        if clause.type == "namespace_export":
            self.other.declare(_name(clause.children[-1]), Origin(statement, scope))
        elif clause.type == "export_clause":
            for name, alias in _specifiers(clause):
                _declare_import(self.other, alias, name, statement)
        else:
            self.stars.append(Origin(statement, scope))


def declare_imports(statement: Node, scope: Scope) -> None:
    for clause in parts(statement):
        if clause.type == "import_require_clause":
            scope.declare(text(clause.children[0]), Origin(clause, scope), fixed=True)
            _declare_import(scope, text(clause.children[0]), "default", clause, (TYPE,))
        for part in parts(clause) if clause.type == "import_clause" else ():
            if part.type == "identifier":
                _declare_import(scope, text(part), "default", statement)
            elif part.type == "namespace_import":
                scope.declare(text(part.children[-1]), Origin(statement, scope), fixed=True)
            else:
                for name, alias in _specifiers(part):
                    _declare_import(scope, alias, name, statement)


def _declare_import(
    scope: Scope, alias: str, name: str, node: Node, spaces: tuple[str, ...] = SPACES
) -> None:
    for space in spaces:
        scope.declare(space + alias, Origin(node, scope, (space + name,)), fixed=True)


def _specifiers(clause: Node | None) -> Iterator[tuple[str, str]]:
    for specifier in parts(clause):
        if name := specifier.child_by_field_name("name"):
            yield _name(name), _name(specifier.child_by_field_name("alias") or name)


def _name(node: Node) -> str:
    return nodes.literal(node) or text(node)


def _declared_names(declaration: Node) -> list[str]:
    if declaration.type == "ambient_declaration":
        declaration = nodes.first_part(declaration) or declaration
    if declaration.type in nodes.VARIABLES:
        patterns = [declarator.children[0] for declarator in parts(declaration) if declarator.children]
        return [text(name) for pattern in patterns for name, _ in nodes.bound_names(pattern)]
    name = declaration.child_by_field_name("name") or nodes.first_part(declaration)
    return [text(name).partition(".")[0]]


def declare_variable(declarator: Node, scope: Scope, home: Scope, symbols: dict[int, Symbol]) -> None:
    """Declare in `home` the names of a declarator that stands in `scope`."""
    typed = declarator.child_by_field_name("type") is not None
    for name, steps in nodes.bound_names(declarator.children[0]):
        symbol = symbols.get(name.id) or symbols.get(declarator.id)
        home.declare(text(name), Origin(declarator, scope, steps, symbol), fixed=typed)


def declare_parameters(function: Node, scope: Scope) -> None:
    for parameter in parts(function.child_by_field_name("parameters")):
        if nodes.is_this(parameter):
            scope.names.pop("this", None)
            scope.declare("this", Origin(parameter, scope), fixed=True)
    for position, parameter in enumerate(nodes.parameters_of(function)):
        typed = parameter.child_by_field_name("type") is not None
        for name, steps in nodes.bound_names(parameter.child_by_field_name("pattern") or parameter):
            scope.declare(text(name), Origin(parameter, scope, steps), fixed=True)
            if not typed:
                scope.declare(text(name), Origin(function, scope, steps, position=position))


def declare_type_parameters(node: Node, scope: Scope) -> None:
    for parameter in parts(node.child_by_field_name("type_parameters")):
        scope.declare(TYPE + text(parameter.child_by_field_name("name")), Origin(parameter, scope))
