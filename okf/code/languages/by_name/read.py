"""One pass over a file's tree, which follows a language's table."""

from collections import ChainMap, defaultdict
from collections.abc import Sequence
from posixpath import basename

from msgspec import Struct
from msgspec.structs import replace
from tree_sitter import Node

from okf.code.facts import CodeRel, Facts, Symbol
from okf.code.languages import syntax
from okf.code.languages.by_name import dialect as say
from okf.code.languages.by_name.dialect import CONSTRUCTOR, SUPER, UNKNOWN, Part, Route
from okf.code.languages.by_name.tables import TYPES, Entry, Keys, Site, Surface, Uses, joined
from okf.code.languages.gathering import Symbols

MAX_ROUTE = 16
MAX_NESTING = 24


class Context(Struct, frozen=True):
    """Where a node stands."""

    names: ChainMap[str, Route]
    scope: str = ""  # the full name of the class or namespace
    owner: str = ""  # the symbol
    key: str = ""  # the last name of the function
    holds: bool = True
    in_class: bool = False
    in_test: bool = False


class Reader:
    def __init__(self, dialect: say.Dialect, path: str) -> None:
        self._dialect = dialect
        self._path = path
        self._keys = Keys(dialect.family)
        self._symbols = Symbols()
        self._provides = {self._keys.file(basename(path)): None}
        self._entries: defaultdict[str, list[Entry]] = defaultdict(list)
        self._bases: defaultdict[str, list[Route]] = defaultdict(list)
        self._methods: defaultdict[str, list[str]] = defaultdict(list)
        self._opens: list[say.Open] = []
        self._imports: list[tuple[int, say.Import]] = []
        self._sites: list[Site] = []
        self._seen: set[tuple[str, str, Route]] = set()
        self._claimed: set[int] = set()  # nodes that are part of a longer route, or that declare a name

    def facts(self, source: bytes) -> Facts:
        root = self._dialect.parse(self._path, source)
        stack = [(root, Context(ChainMap()))]
        while stack:
            node, context = stack.pop()
            if rule := self._dialect.rules.get(node.type):
                for statement in rule(node, self._path):
                    context = self._follow(statement, node, context)
            if node.type in self._dialect.references and node.id not in self._claimed:
                is_call = self._dialect.dynamic and node.type == "identifier"
                self._use("calls" if is_call else "references", [node], node, context)
            stack += [(child, context) for child in reversed(node.named_children)]
        everywhere = tuple(found.name for found in self._opens if found.everywhere)
        return Facts(
            symbols=self._symbols.symbols,
            spans=self._symbols.spans,
            provides=(*self._provides, *([self._keys.opens()] if everywhere else [])),
            surface=Surface(
                self._entries,
                self._bases,
                self._methods,
                tuple(found.name for found in self._opens),
                everywhere,
            ),
            uses=Uses(tuple(self._imports), tuple(self._sites)),
            error_line=syntax.error_line(root),
        )

    def _follow(self, statement: say.Statement, node: Node, context: Context) -> Context:
        match statement:
            case say.Define():
                return self._define(statement, node, context)
            case say.Variable():
                self._variable(statement, context)
            case say.Use(rel, target):
                self._use(rel, target, node, context)
            case say.Base(base) if context.in_class:
                route = self._route(self._steps([say.TYPE, base]), context)
                self._bases[context.scope].append(route)
                self._provides[self._keys.bases(context.scope)] = None
                self._site("inherits", route, base, context)
            case say.Skip(name):
                self._steps([name])
            case say.Import():
                self._imports.append((syntax.first_line(node), statement))
            case say.Open():
                self._opens.append(statement)
            case say.Lookup(receiver, start):
                self._site(
                    None, self._route(self._steps(receiver, claim=False), context), node, context, start
                )
        return context

    def _define(self, found: say.Define, node: Node, context: Context) -> Context:
        self._steps([found.at])
        if (
            not context.holds
            or not all(found.names)
            or (found.type and not found.names)
            or len(context.names.maps) > MAX_NESTING
        ):
            return context
        inside = replace(context, names=context.names.new_child(), holds=found.holds, in_class=False)
        if not found.type:
            for name in found.names:
                inside = replace(inside, scope=joined(inside.scope, name))
                self._provides[self._keys.namespace(inside.scope)] = None
            return inside
        name, scope = joined(context.owner, *found.names), joined(context.scope, *found.names[:-1])
        key, is_member = found.key or found.names[-1], context.in_class or len(found.names) > 1
        kind = "Method" if found.type == "Function" and is_member else found.type
        doc = self._dialect.doc(found.whole or node)
        self._symbols.add(Symbol(name, kind, found.signature, doc), node, found.at, found.whole)
        inside = replace(inside, owner=name, scope=scope, key=key, in_test=context.in_test or kind == "Test")
        if kind != "Test":
            result = self._route(self._steps(found.result, claim=False), context)
            self._enter(
                joined(scope, key),
                Entry(name, kind, result, found.prototype, found.private or context.in_test),
            )
        if kind in ("Class", "Interface"):
            inside = replace(inside, scope=joined(scope, key), in_class=True)
        elif kind in ("Function", "Method"):
            self._function(found, node, inside, is_member)
        return inside if found.encloses else context

    def _function(self, found: say.Define, node: Node, inside: Context, is_member: bool) -> None:
        if self._dialect.prototypes and not (found.private or found.prototype):
            self._site("implements", (inside.key,), node, inside)
        if is_member and inside.key != CONSTRUCTOR:
            self._provides[self._keys.method(inside.key, found.extension)] = None
            self._methods[inside.key].append(joined(inside.scope, inside.key))
            self._site("overrides", (SUPER, inside.key), node, inside)

    def _variable(self, found: say.Variable, context: Context) -> None:
        name = found.name if isinstance(found.name, str) else syntax.text(found.name)
        if isinstance(found.name, Node):
            self._claimed.add(found.name.id)
        route = self._route(self._steps(found.value, claim=False), context)
        if context.in_class if found.member is None else found.member:
            if context.scope and not (found.member and route[0] == UNKNOWN):
                self._enter(joined(context.scope, name), Entry("", None, route))
        else:
            context.names[name] = route

    def _enter(self, full: str, entry: Entry) -> None:
        if entry not in self._entries[full]:
            self._entries[full].append(entry)
        self._provides[self._keys.definition(full, entry.type in TYPES)] = None

    def _use(self, rel: CodeRel, target: Sequence[Part], node: Node, context: Context) -> None:
        steps = self._steps(target)
        if len(steps) == 1 and steps[0] in context.names:
            return
        route = self._route([SUPER, context.key] if steps == [SUPER] else steps, context)
        if rel == "calls" or (context.owner, context.scope, route) not in self._seen:
            self._seen.add((context.owner, context.scope, route))
            self._site(rel, route, node, context, steps[-2] if rel == "calls" and len(steps) > 1 else "")

    def _site(self, rel: CodeRel | None, route: Route, node: Node, context: Context, hint: str = "") -> None:
        self._sites.append(Site(context.owner, rel, context.scope, route, syntax.first_line(node), hint))

    def _steps(self, parts: Sequence[Part], *, claim: bool = True) -> list[str]:
        """The names in an expression or a type, read from the right so that a long one loses its start."""
        steps: list[str] = []
        visited: list[Node] = []
        stack = list(parts)
        while stack and len(visited) < 4 * MAX_ROUTE:
            part = stack.pop()
            if isinstance(part, str):
                steps.append(part)
            elif part and part.type in self._dialect.names:
                steps.append(syntax.text(part))
                visited.append(part)
            elif part and part.type in self._dialect.routes:
                stack += self._dialect.routes[part.type](part)
                visited.append(part)
            elif part:
                stack = [UNKNOWN]
        if claim:
            self._claim(visited)
        return [UNKNOWN, *reversed(steps)] if stack else steps[::-1]

    def _claim(self, visited: list[Node]) -> None:
        """The last name of a use, and the nodes around that name, are no use of their own."""
        for node in visited:
            self._claimed.add(node.id)
            if node.type in self._dialect.names:
                break

    def _route(self, steps: list[str], context: Context) -> Route:
        """Steps with a local name at their start replaced by what it holds."""
        route = (
            (*context.names[steps[0]], *steps[1:]) if steps and steps[0] in context.names else tuple(steps)
        )
        return (UNKNOWN, route[-1]) if len(route) > MAX_ROUTE else route or (UNKNOWN,)
