"""Reads statements in order, so that a name means what was last assigned to it on the way there."""

from collections.abc import Callable

from tree_sitter import Node

from okf.code.languages.python.annotations import declared_value
from okf.code.languages.python.assignments import read_assignment, read_augmented_assignment, read_type_alias
from okf.code.languages.python.definitions import read_definition
from okf.code.languages.python.expressions import DEEPEST, assign, delete, iterate, read
from okf.code.languages.python.imports import read_exports, read_import, read_import_from
from okf.code.languages.python.scopes import Scope
from okf.code.languages.python.syntax import last_name, parts_of, text_of
from okf.code.languages.python.terms import UNKNOWN, Attribute, Entered, Instance, Term

Bindings = dict[str, Term]


def run(scope: Scope, node: Node) -> None:
    """Read a statement, a block or an expression."""
    runner = _RUNNERS.get(node.type)
    file = scope.file
    if runner is None:
        read(scope, node)
    elif file.depth > DEEPEST:
        file.waiting.append((scope.sharing(), node))
    else:
        file.depth += 1
        runner(scope, node)
        file.depth -= 1


def _run_parts(scope: Scope, node: Node) -> None:
    for part in node.named_children:
        run(scope, part)


def _expression_statement(scope: Scope, node: Node) -> None:
    if scope.kind == "module" and scope.source.startswith(
        (b"__all__.append(", b"__all__.extend("), node.start_byte
    ):
        for listed in parts_of(node.named_children[0].named_children[-1]):
            read_exports(scope, listed, extends=True)
    for part in node.named_children:
        _RUNNERS.get(part.type, read)(scope, part)


def _return(scope: Scope, node: Node) -> None:
    for part in parts_of(node):
        value = read(scope, part)
        if scope.function:
            scope.function.returned.append(value)


def _raise(scope: Scope, node: Node) -> None:
    for position, part in enumerate(parts_of(node)):
        value = read(scope, part)
        if position == 0 and part.type != "call" and last_name(scope.source, part)[:1].isupper():
            scope.use("implicit", value, part)


def _global(scope: Scope, node: Node) -> None:
    if scope.kind != "module":
        scope.globals.update(text_of(scope.source, name) for name in node.named_children)


def _assert(scope: Scope, node: Node) -> None:
    _run_parts(scope, node)
    for condition in node.named_children[:1]:
        for name, value in _narrowed(scope, condition).items():
            scope.bind(name, value)


def _narrowed(scope: Scope, condition: Node) -> Bindings:
    """What `isinstance` tells of local variables where `condition` holds."""
    known: Bindings = {}
    pending = [condition] if scope.kind == "function" else []
    while pending:
        node = pending.pop()
        if node.type == "parenthesized_expression" or (
            node.type == "boolean_operator" and node.children[1].type == "and"
        ):
            pending += node.named_children
        elif node.type == "call" and scope.source.startswith(b"isinstance(", node.start_byte):
            arguments = parts_of(node.named_children[-1])
            if len(arguments) == 2 and (name := text_of(scope.source, arguments[0])) in scope.names:
                known[name] = declared_value(scope, arguments[1])
    return known


def _choose(scope: Scope, branches: list[tuple[Node, Bindings]], *, may_skip: bool) -> None:
    """Run each branch from the same start, with what is known in it, and go on with what any may leave."""
    taken: list[Bindings] = [{}] if may_skip else []
    ended = []
    for node, known in branches:
        outer = scope.branch()
        for name, value in known.items():
            scope.bind(name, value)
        run(scope, node)
        bound = {name: value for name, value in scope.leave(outer).items() if value is not known.get(name)}
        if bound and _ends(node):
            ended.append(bound)
        elif bound or not _ends(node):
            taken.append(bound)
    scope.merge(taken, ended)


def _ends(branch: Node) -> bool:
    """Whether the code after a block or clause is out of its reach."""
    for _ in ("clause", "block"):
        parts = branch.named_children
        branch = parts[-1] if parts and branch.type.endswith(("_clause", "block")) else branch
    return branch.type in ("return_statement", "raise_statement")


def _if(scope: Scope, node: Node) -> None:
    branches: list[tuple[Node, Bindings]] = []
    clauses = [node, *node.children_by_field_name("alternative")]
    for clause in clauses:
        condition, body = clause.child_by_field_name("condition"), clause.child_by_field_name("consequence")
        if condition and body:
            read(scope, condition)
            branches.append((body, _narrowed(scope, condition)))
        else:
            branches.append((clause.named_children[-1], {}))
    _choose(scope, branches, may_skip=clauses[-1].type != "else_clause")
    guard = node.named_children[0]
    if guard.type == "not_operator" and len(clauses) == 1 and _ends(branches[0][0]):
        for name, value in _narrowed(scope, guard.named_children[-1]).items():
            scope.bind(name, value)


def _loop(scope: Scope, node: Node) -> None:
    if condition := node.child_by_field_name("condition"):
        read(scope, condition)
    else:
        iterate(scope, node)
    for field in ("body", "alternative"):
        if block := node.child_by_field_name(field):
            _choose(scope, [(block, {})], may_skip=True)


def _try(scope: Scope, node: Node) -> None:
    parts = node.named_children
    for part in parts:
        if part.type in ("block", "else_clause"):
            run(scope, part)
    _choose(scope, [(part, {}) for part in parts if part.type == "except_clause"], may_skip=True)
    for part in parts:
        if part.type in ("finally_clause", "ERROR"):
            run(scope, part)


def _except(scope: Scope, node: Node) -> None:
    for part in node.named_children:
        if part.type == "as_pattern":
            caught = part.named_children[0]
            read(scope, caught)
            assign(scope, part.named_children[-1], declared_value(scope, caught))
        else:
            run(scope, part)


def _with_item(scope: Scope, item: Node) -> None:
    node = item.named_children[0]
    if node.type == "parenthesized_expression" and node.named_child_count == 1:
        node = node.named_children[0]
    is_named = node.type == "as_pattern"
    manager = read(scope, node.named_children[0] if is_named else node)
    statement = item.parent.parent if item.parent else None
    is_async = statement is not None and scope.source.startswith(b"async", statement.start_byte)
    for method in ("__aenter__", "__aexit__") if is_async else ("__enter__", "__exit__"):
        scope.imply(manager, method, node)
    if is_named:
        assign(scope, node.named_children[-1], Entered(manager))


def _match(scope: Scope, node: Node) -> None:
    *subjects, body = node.named_children
    for subject in subjects:
        read(scope, subject)
    name = text_of(scope.source, subjects[0]) if len(subjects) == 1 else ""
    cases: list[tuple[Node, Bindings]] = []
    for case in parts_of(body):
        matched = _matched_class(scope, case) if name in scope.names else None
        cases.append((case, {name: Instance(matched)} if matched else {}))
    _choose(scope, cases, may_skip=True)


def _matched_class(scope: Scope, case: Node) -> Term | None:
    node = case
    for kind in ("case_pattern", "class_pattern", "dotted_name"):
        if not node.named_child_count or node.named_children[0].type != kind:
            return None
        node = node.named_children[0]
    return _dotted_name(scope, node)


def _case_pattern(scope: Scope, pattern: Node) -> None:
    pending = [(pattern, "")]
    while pending:
        node, parent = pending.pop()
        if node.type == "dotted_name" and (parent == "class_pattern" or node.named_child_count > 1):
            _dotted_name(scope, node)
        elif node.type == "identifier":
            if parent != "keyword_pattern":
                assign(scope, node, UNKNOWN)
        else:
            pending.extend((part, node.type) for part in reversed(node.named_children))


def _dotted_name(scope: Scope, node: Node) -> Term:
    first, *rest = node.named_children[:DEEPEST]
    term = read(scope, first)
    for part in rest:
        term = Attribute(term, text_of(scope.source, part))
        scope.use("read", term, part)
    return term


def _ignore(scope: Scope, node: Node) -> None:
    pass


_RUNNERS: dict[str, Callable[[Scope, Node], object]] = {
    "expression_statement": _expression_statement,
    "assignment": read_assignment,
    "augmented_assignment": read_augmented_assignment,
    "type_alias_statement": read_type_alias,
    "import_statement": read_import,
    "import_from_statement": read_import_from,
    "return_statement": _return,
    "raise_statement": _raise,
    "global_statement": _global,
    "assert_statement": _assert,
    "delete_statement": delete,
    "if_statement": _if,
    "try_statement": _try,
    "except_clause": _except,
    "with_item": _with_item,
    "match_statement": _match,
    "case_pattern": _case_pattern,
    **dict.fromkeys(("for_statement", "while_statement"), _loop),
    **dict.fromkeys(("function_definition", "class_definition", "decorated_definition"), read_definition),
    **dict.fromkeys(("future_import_statement", "nonlocal_statement", "pass_statement"), _ignore),
    **dict.fromkeys(("module", "block", "ERROR", "with_statement", "with_clause"), _run_parts),
    **dict.fromkeys(("else_clause", "finally_clause", "case_clause"), _run_parts),
}
