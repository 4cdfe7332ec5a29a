"""Questions about syntax that the TypeScript and JavaScript grammars answer alike."""

from collections.abc import Iterator, Sequence

from tree_sitter import Node

from okf.code.languages.syntax import parts, text
from okf.code.languages.typescript.terms import ITEM

FUNCTION_VALUES = frozenset(("arrow_function", "function_expression", "generator_function"))
FUNCTION_DECLARATIONS = frozenset(
    ("function_declaration", "generator_function_declaration", "function_signature")
)
METHODS = frozenset(("method_definition", "method_signature", "abstract_method_signature"))
FUNCTION_TYPES = frozenset(("function_type", "constructor_type", "call_signature", "construct_signature"))
FUNCTIONS = FUNCTION_VALUES | FUNCTION_DECLARATIONS | METHODS | FUNCTION_TYPES
CLASSES = frozenset(("class_declaration", "abstract_class_declaration", "class"))
FIELDS = frozenset(("public_field_definition", "field_definition", "property_signature"))
NAMESPACES = frozenset(("internal_module", "module"))
VARIABLES = frozenset(("lexical_declaration", "variable_declaration"))
EXPORTS = "exports"

_WRAPPERS = frozenset(
    ("parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression")
)
_KEYS = frozenset(("property_identifier", "private_property_identifier", "identifier", "number"))


def first_part(node: Node | None) -> Node | None:
    return next(iter(parts(node)), None)


def has_token(node: Node, *tokens: str) -> bool:
    return any(child.type in tokens for child in node.children)


def unwrapped(node: Node) -> Node:
    """An expression without the parentheses and casts around it."""
    while node.type in _WRAPPERS and (inner := first_part(node)):
        node = inner
    return node


def literal(node: Node | None) -> str | None:
    """The text of a string that has no substitutions."""
    if node and node.type in ("string", "template_string") and not has_token(node, "template_substitution"):
        return text(node)[1:-1]
    return None


def fixed_start(node: Node) -> str:
    """What a computed string is sure to start with."""
    while node.type == "binary_expression" and has_token(node, "+"):
        node = node.children[0]
    return text(node)[1:-1].partition("${")[0] if node.type in ("string", "template_string") else ""


def key_of(member: Node) -> str | None:
    """The name of a member of a class, an object or a pattern, unless it is computed."""
    field = member.child_by_field_name
    key = field("name") or field("key") or field("property")
    if key and key.type == "computed_property_name":
        inner = first_part(key)
        path = dotted(inner) if inner else ()
        return f"[{' '.join(path)}]" if path[:1] == ("Symbol",) else literal(inner)
    return text(key) if key and key.type in _KEYS else literal(key)


def dotted(node: Node) -> tuple[str, ...]:
    """The names of `a.b.c`, or none for any other expression. `module.exports` is `exports`."""
    names = []
    while node.type in ("member_expression", "nested_identifier"):
        names.append(text(node.child_by_field_name("property")))
        node = node.children[0]
    if node.type not in ("identifier", "this"):
        return ()
    path = (text(node), *reversed(names))
    return path[1:] if path[:2] == ("module", EXPORTS) else path


def assignment_chain(node: Node) -> tuple[list[tuple[str, ...]], Node]:
    """The targets and the value of `a = b.c = value`."""
    targets = []
    while node.type == "assignment_expression":
        targets.append(dotted(node.children[0]))
        node = node.child_by_field_name("right") or node.children[-1]
    return targets, node


def arguments_of(call: Node) -> list[Node]:
    arguments = call.child_by_field_name("arguments")
    return parts(arguments) if arguments and arguments.type == "arguments" else []


def loaded_by(call: Node) -> Node | None:
    """The argument of `require(...)` or `import(...)`."""
    callee = call.child_by_field_name("function")
    if callee and (callee.type == "import" or (callee.type == "identifier" and callee.text == b"require")):
        return next(iter(arguments_of(call)), None)
    return None


def parameters_of(function: Node) -> list[Node]:
    """The parameters that take arguments, which `this` does not."""
    if single := function.child_by_field_name("parameter"):
        return [single]
    return [node for node in parts(function.child_by_field_name("parameters")) if not is_this(node)]


def hidden_by_overloads(namesakes: Sequence[Node]) -> set[int]:
    """The ids of the implementations behind overload signatures, which callers do not see."""
    if len(namesakes) < 2 or not any(
        node.type in ("function_signature", "method_signature") for node in namesakes
    ):
        return set()
    return {node.id for node in namesakes if node.type in FUNCTIONS and node.child_by_field_name("body")}


def is_this(parameter: Node) -> bool:
    pattern = parameter.child_by_field_name("pattern")
    return pattern is not None and pattern.type == "this"


def heritage(node: Node) -> Iterator[tuple[bool, Node, Node | None]]:
    """Each base of a class or an interface: whether it is only implemented, itself, its type arguments."""
    for child in node.named_children:
        if child.type == "extends_type_clause":
            yield from ((False, base, None) for base in parts(child))
        for clause in parts(child) if child.type == "class_heritage" else ():
            if clause.type == "implements_clause":
                yield from ((True, base, None) for base in parts(clause))
            else:
                base = clause.child_by_field_name("value") if clause.type == "extends_clause" else None
                yield False, base or clause, clause.child_by_field_name("type_arguments")


def bound_names(pattern: Node) -> Iterator[tuple[Node, tuple[str, ...]]]:
    """Each name that a pattern binds, with the members that lead to it from the whole value."""
    stack: list[tuple[Node, tuple[str, ...]]] = [(pattern, ())]
    while stack:
        node, steps = stack.pop()
        kind = node.type
        if kind == "identifier":
            yield node, steps
        elif kind == "shorthand_property_identifier_pattern":
            yield node, (*steps, text(node))
        elif kind == "pair_pattern":
            stack.append((node.children[-1], (*steps, key_of(node) or ITEM)))
        elif kind == "array_pattern":
            stack.extend(reversed(list(_positions(node, steps))))
        elif kind in ("object_pattern", "rest_pattern"):
            stack.extend((part, steps) for part in reversed(parts(node)))
        elif kind in ("assignment_pattern", "object_assignment_pattern"):
            stack.append((node.children[0], steps))


def _positions(pattern: Node, steps: tuple[str, ...]) -> Iterator[tuple[Node, tuple[str, ...]]]:
    position = 0
    for child in pattern.children:
        position += child.type == ","
        if child.is_named:
            yield child, steps if child.type == "rest_pattern" else (*steps, str(position))
