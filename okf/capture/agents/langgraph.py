"""What one Python file says of LangGraph graphs and of tools. It is parsed, and never run."""

import ast
import warnings
from collections.abc import Iterator, Mapping
from itertools import chain, pairwise

from msgspec import Struct

START, END = "__start__", "__end__"

_BUILDERS = ("StateGraph", "MessageGraph")
_CHAINED = ("add_node", "add_edge", "add_conditional_edges", "add_sequence", "compile", "with_config")
_TOOL_DECORATORS = ("tool", "function_tool")

Function = ast.FunctionDef | ast.AsyncFunctionDef


class Router(Struct, frozen=True):
    """A conditional edge. Without `targets`, only the function can tell where it leads."""

    source: str
    function: str
    targets: tuple[str, ...]


class Builder(Struct, eq=False):
    name: str
    names: set[str]  # of its variables, compiled or not, and of the function that builds it
    nodes: dict[str, str] = {}  # each with the name of what it runs
    tools: dict[str, list[str]] = {}  # by node
    edges: list[tuple[str, str]] = []
    routers: list[Router] = []
    unnamed: bool = False  # it has a node or an edge whose name is worked out at run time


class Limit(Struct, frozen=True):
    """A `recursion_limit`. `graph` is the name that it is passed to, where the call shows that."""

    graph: str
    value: int | str


class Module:
    def __init__(self, text: str) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            self._tree = ast.parse(text)
        self.builders: list[Builder] = []
        self.functions: dict[str, Function] = {}
        self.qualified: dict[str, str] = {}
        self.imports: dict[str, tuple[str, str]] = {}  # a local name's module, and its name there
        self._values: dict[str, ast.expr] = {}
        self._bound: dict[str, Builder] = {}
        statements = list(_statements(self._tree, ""))
        for statement, scope in statements:
            self._declare(statement, scope)
        for statement, scope in statements:
            if isinstance(statement, ast.Assign | ast.AnnAssign | ast.Expr | ast.Return) and statement.value:
                self._follow(statement.value, _assigned(statement), scope)

    def _declare(self, statement: ast.stmt, scope: str) -> None:
        if isinstance(statement, Function):
            self.functions.setdefault(statement.name, statement)
            self.qualified.setdefault(statement.name, f"{scope}.{statement.name}".lstrip("."))
        elif isinstance(statement, ast.ImportFrom):
            for alias in statement.names:
                self.imports[alias.asname or alias.name] = statement.module or "", alias.name
        elif assignment := _assignment(statement):
            self._values.setdefault(*assignment)

    def _follow(self, value: ast.expr, variable: str, scope: str) -> None:
        if builder := self._builder(value, variable, scope.rpartition(".")[2].strip("_")):
            if variable:
                self._bound[variable] = builder
                builder.names.add(variable)
            builder.names.update(filter(None, scope.split(".")))

    def _builder(self, value: ast.expr, variable: str, scope: str) -> Builder | None:
        """The graph that an expression stands for, once the calls in it have been applied."""
        if not isinstance(value, ast.Call):
            return self._bound.get(_name(value))
        called = _name(value.func)
        if called in _BUILDERS:
            self.builders.append(Builder(scope or variable or "graph", set()))
            return self.builders[-1]
        if not isinstance(value.func, ast.Attribute):
            return None
        builder = self._builder(value.func.value, variable, scope)
        if builder:
            self._apply(builder, called, value)
        return builder if called in _CHAINED or called.startswith("set_") else None

    def _apply(self, builder: Builder, method: str, call: ast.Call) -> None:
        arguments, named = _arguments(call), {each.arg: each.value for each in call.keywords}
        if not arguments:
            return
        if method == "add_node":
            action = named.get("action") or (call.args[1:] or arguments)[0]
            node = self._add_node(builder, named.get("node") or arguments[0], action)
            ends = named.get("destinations")
            for end in ends.keys if isinstance(ends, ast.Dict) else [ends]:
                builder.edges += [(node, to) for to in self._labels(end)]
        elif method == "add_sequence":
            steps = [_items(step) or [step] for step in _items(arguments[0])]
            names = [self._add_node(builder, step[0], step[-1]) for step in steps]
            builder.edges += pairwise(names)
        elif method == "set_entry_point":
            builder.edges += [(START, name) for name in self._labels(arguments[0])]
        elif method == "add_edge" and arguments[1:]:
            edges = [(a, b) for a in self._labels(arguments[0]) for b in self._labels(arguments[1])]
            builder.edges += edges
            builder.unnamed |= not edges
        elif method in ("add_conditional_edges", "set_conditional_entry_point"):
            sources = [START] if method.startswith("set") else self._labels(arguments.pop(0))
            if arguments:
                listed = named.get("path_map") or (arguments[1] if arguments[1:] else None)
                targets = tuple(self._labels(listed) or self._outcomes(arguments[0]))
                builder.routers += [Router(source, _name(arguments[0]), targets) for source in sources]

    def _add_node(self, builder: Builder, label: ast.expr, action: ast.expr) -> str:
        made = self._values.get(_name(action), action) if isinstance(action, ast.Name) else action
        is_tools = isinstance(made, ast.Call) and _name(made.func) == "ToolNode"
        names = self._labels(label) if label is not action else ["tools" if is_tools else _name(action)]
        if not any(names):
            builder.unnamed = True
            return ""
        if isinstance(action, ast.Call):  # a compiled graph, a factory or a partial
            inner = action.func.value if isinstance(action.func, ast.Attribute) else action.func
            action = action.args[0] if _name(inner) == "partial" and action.args else inner
        builder.nodes[names[0]] = _name(action)
        if isinstance(made, ast.Call) and is_tools and (given := _arguments(made)):
            builder.tools[names[0]] = list(map(_name, _items(self._values.get(_name(given[0]), given[0]))))
        return names[0]

    def _labels(self, value: ast.expr | None, local: Mapping[str, list[ast.expr]] | None = None) -> list[str]:
        """The node names that an expression spells. `local` has all that a function assigns to each name."""
        labels, seen, todo = [], set(), [value]
        for part in todo:
            if isinstance(part, ast.Constant) and isinstance(part.value, str):
                labels.append(part.value)
            elif not isinstance(part, ast.Name | ast.Attribute):
                todo += _choices(part)
            elif (name := _name(part)) in ("START", "END"):
                labels.append(START if name == "START" else END)
            elif name not in seen:
                seen.add(name)
                todo += (local or {}).get(name) or [self._values.get(name)]
        return labels

    def _outcomes(self, router: ast.expr) -> list[str]:
        if _name(router) == "tools_condition":
            return ["tools", END]
        return self._labels(router.body) if isinstance(router, ast.Lambda) else []

    def destinations(self, function: Function, *, is_router: bool) -> list[str]:
        """Where a function sends the run: by `Command` or, if it is a router, by what it returns."""
        found: list[str] = []
        local: dict[str, list[ast.expr]] = {}
        for statement, _ in _statements(function, ""):
            if assignment := _assignment(statement):
                local.setdefault(assignment[0], []).append(assignment[1])
        returns = function.returns
        if returns and (is_router or "Command" in ast.unparse(returns)):
            generics = (node for node in ast.walk(returns) if isinstance(node, ast.Subscript))
            literals = (node for node in generics if _name(node.value) == "Literal")
            found += [label for literal in literals for label in self._labels(literal.slice)]
        for node in ast.walk(function):
            if (isinstance(node, ast.keyword) and node.arg == "goto") or (
                is_router and isinstance(node, ast.Return)
            ):
                found += self._labels(node.value, local)
        return found

    def tools(self) -> Iterator[Function]:
        for function in self.functions.values():
            marks = (each.func if isinstance(each, ast.Call) else each for each in function.decorator_list)
            if any(_name(mark) in _TOOL_DECORATORS for mark in marks):
                yield function

    def limits(self) -> Iterator[Limit]:
        passed: set[ast.expr] = set()
        for call in (node for node in ast.walk(self._tree) if isinstance(node, ast.Call)):
            if isinstance(call.func, ast.Attribute):
                names = [each.id for each in _arguments(call) if isinstance(each, ast.Name)]
                held = [self._values[name] for name in names if name in self._values]
                for value in chain.from_iterable(map(_limits_in, (*call.args, *call.keywords, *held))):
                    passed.add(value)
                    yield Limit(self._receiver(call.func.value), self._number(value))
        yield from (Limit("", self._number(value)) for value in _limits_in(self._tree) if value not in passed)

    def _receiver(self, value: ast.expr) -> str:
        if isinstance(value, ast.Name) and value.id not in self._bound:
            made = self._values.get(value.id)
            value = made if isinstance(made, ast.Call) else value
        while isinstance(value, ast.Call):
            value = value.func.value if isinstance(value.func, ast.Attribute) else value.func
        return _name(value)

    def _number(self, value: ast.expr) -> int | str:
        known = self._values.get(_name(value), value)
        if isinstance(known, ast.Constant) and isinstance(known.value, int):
            return known.value
        return "set at run time"


def _choices(value: ast.expr | None) -> list[ast.expr]:
    """The parts of an expression that may each name a node."""
    if isinstance(value, ast.Dict):
        return value.values
    if isinstance(value, ast.IfExp):
        return [value.body, value.orelse]
    if isinstance(value, ast.ListComp):
        return [value.elt]
    if isinstance(value, ast.Call) and _name(value.func) == "Send":
        return value.args[:1]
    return _items(value)


def _limits_in(tree: ast.AST) -> Iterator[ast.expr]:
    for node in ast.walk(tree):
        if isinstance(node, ast.keyword) and node.arg == "recursion_limit":
            yield node.value
        elif isinstance(node, ast.Dict):
            for key, value in zip(node.keys, node.values, strict=True):
                if isinstance(key, ast.Constant) and key.value == "recursion_limit":
                    yield value


def _statements(holder: ast.AST, scope: str) -> Iterator[tuple[ast.stmt, str]]:
    """In source order, each with the qualified name of the function or class around it."""
    for child in ast.iter_child_nodes(holder):
        if isinstance(child, ast.stmt):
            yield child, scope
        if isinstance(child, Function | ast.ClassDef):
            yield from _statements(child, f"{scope}.{child.name}".lstrip("."))
        elif not isinstance(child, ast.expr):
            yield from _statements(child, scope)


def _assignment(statement: ast.stmt) -> tuple[str, ast.expr] | None:
    """The name and value, unless the statement assigns to something nameless such as `a[0]` or `a, b`."""
    if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value and _assigned(statement):
        return _assigned(statement), statement.value
    return None


def _assigned(statement: ast.stmt) -> str:
    if isinstance(statement, ast.Assign):
        return _name(statement.targets[0])
    return _name(statement.target) if isinstance(statement, ast.AnnAssign) else ""


def _name(value: ast.expr) -> str:
    return value.id if isinstance(value, ast.Name) else value.attr if isinstance(value, ast.Attribute) else ""


def _arguments(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(each.value for each in call.keywords)]


def _items(value: ast.expr | None) -> list[ast.expr]:
    return value.elts if isinstance(value, ast.List | ast.Tuple | ast.Set) else []
