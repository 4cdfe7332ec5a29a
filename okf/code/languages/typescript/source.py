"""The facts of one source file."""

from collections import defaultdict
from collections.abc import Callable

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Node

from okf.code.facts import Facts, Symbol
from okf.code.languages import syntax
from okf.code.languages.typescript import describe, modules, nodes, shapes, terms
from okf.code.languages.typescript.declare import SPACES
from okf.code.languages.typescript.outline import Outline
from okf.code.languages.typescript.terms import PROTOTYPE, TYPE, UNKNOWN, Shape, Site, Surface, Uses
from okf.code.languages.typescript.translate import Translator
from okf.code.languages.typescript.walk import Use, Walk


def read_source(path: str, source: bytes) -> Facts:
    root = _parse(path, source)
    outline = Outline(path, root)
    symbols, walk = outline.symbols(), Walk(root, outline.by_node)
    surface = _surface(walk, symbols.symbols)
    provides = (
        *modules.keys_of(path),
        *map(
            terms.global_key if walk.is_module or modules.is_declaration(path) else terms.script_key,
            surface.globals,
        ),
        *map(terms.export_key, walk.exports.own),
        *(terms.function_key(symbol.name) for symbol in symbols.symbols if symbol.type == "Function"),
        *map(terms.method_key, surface.methods),
    )
    return Facts(
        describe.file_doc(root),
        symbols.symbols,
        symbols.spans,
        provides,
        surface,
        _uses(walk),
        syntax.error_line(root),
    )


def _parse(path: str, source: bytes) -> Node:
    if path.endswith((".ts", ".mts", ".cts")):
        return syntax.parse(tree_sitter_typescript.language_typescript, source)
    if path.endswith(".tsx"):
        return syntax.parse(tree_sitter_typescript.language_tsx, source)
    root = syntax.parse(tree_sitter_javascript.language, source)
    if root.has_error:  # Flow's annotations are mostly TypeScript's
        typed = syntax.parse(tree_sitter_typescript.language_tsx, source)
        if not typed.has_error or syntax.error_line(typed) > syntax.error_line(root):
            return typed
    return root


def _surface(walk: Walk, symbols: tuple[Symbol, ...]) -> Surface:
    table = Translator(walk)
    exports = _exports(table, walk)
    shared = walk.globals.names if walk.is_module else walk.top.names | walk.globals.names
    global_names = {key: table.binding(binding) for key, binding in shared.items()}
    methods = defaultdict(list)
    for symbol in symbols:
        if symbol.type == "Method":
            methods[symbol.name.rpartition(".")[2]].append(symbol.name)
    return Surface(
        table.finish(), exports, global_names, {key: tuple(names) for key, names in methods.items()}
    )


def _exports(table: Translator, walk: Walk) -> int:
    """What `require` or `import * as` gives for this file."""
    members = {key: table.binding(binding) for key, binding in walk.exports.other.names.items()}
    for exported, name in walk.exports.own.items():
        for space in SPACES:
            if binding := walk.top.names.get(space + name):
                members[space + exported] = table.binding(binding)
    commonjs = walk.commonjs.names[nodes.EXPORTS]
    members |= {key: table.binding(binding) for key, binding in commonjs.members.items()}
    whole = table.either(map(table.origin, commonjs.origins))
    stars = tuple(map(table.origin, walk.exports.stars))
    exports = table.either([whole, table.later("exports", lambda: Shape(members, stars, ""))])
    if (whole or commonjs.members) and "default" not in members:
        members |= {"default": exports, TYPE + "default": table.member(whole, PROTOTYPE)}
    return exports


def _uses(walk: Walk) -> Uses:
    table = Translator(walk)
    sources: dict[str, int] = {}
    sites: list[Site] = []
    seen: set[tuple[str, int]] = set()
    # By where they end, so that each link of a long chain of calls finds the one before it done.
    for use in sorted(walk.uses, key=lambda use: use.node.end_byte):
        term, hint = _SITES.get(use.kind, _plain)(table, use)
        if use.kind == "references":
            if term <= terms.OUTSIDE or (use.source, term) in seen:
                continue
            seen.add((use.source, term))
        source = sources.setdefault(use.source, len(sources))
        sites.append(Site(source, use.kind, term, syntax.last_line(use.node), hint))
    return Uses(table.finish(), tuple(sources), tuple(sites), not walk.is_module)


def _plain(table: Translator, use: Use) -> tuple[int, str]:
    return table.term(use.node, use.scope), ""


def _call(table: Translator, use: Use) -> tuple[int, str]:
    callee = nodes.unwrapped(use.node)
    if callee.type == "super":
        return table.member(table.term(callee, use.scope), "constructor"), ""
    if callee.type != "member_expression":
        return _plain(table, use)
    receiver = callee.children[0]
    last = receiver.children[-1] if receiver.type == "member_expression" else receiver
    term = terms.Member(table.term(receiver, use.scope), syntax.text(callee.children[-1]))
    return table.add(term), "" if last.child_count else syntax.text(last)


def _override(table: Translator, use: Use) -> tuple[int, str]:
    body = use.node.parent or use.node
    if body.type == "object":
        bases = table.expected(body, use.scope)
    elif nodes.has_token(use.node, "static"):
        extended = [base for implemented, base, _ in nodes.heritage(body.parent or body) if not implemented]
        bases = table.either(table.each(extended, use.scope))
    else:
        bases = table.either(shapes.bases_of(table, body.parent or body, use.scope, implemented=True))
    return table.member(bases, nodes.key_of(use.node) or ""), ""


def _computed(table: Translator, use: Use) -> tuple[int, str]:
    return table.term(use.node.children[0], use.scope), nodes.fixed_start(syntax.parts(use.node)[-1])


def _import(table: Translator, use: Use) -> tuple[int, str]:
    return UNKNOWN, nodes.fixed_start(use.node)


_SITES: dict[terms.SiteKind, Callable[[Translator, Use], tuple[int, str]]] = {
    "calls": _call,
    "overrides": _override,
    "computed-member": _computed,
    "computed-call": _computed,
    "imports": _import,
    "computed-import": _import,
}
