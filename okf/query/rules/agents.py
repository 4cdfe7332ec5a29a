"""The rules of the agents family. Its types' schemas say which fields each needs."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec

from okf.format.model import Node, ends_of
from okf.format.record import text_of
from okf.query.findings import Finding
from okf.query.rules.loops import entries_of, unbounded_loops
from okf.query.view import View

_SECRET_KEY = re.compile(r"(?i)(secret|password|token|api[_ -]?key)$")
_PLACEHOLDER = re.compile(r"\{\{ ?[A-Z][A-Z_]* ?\}\}")
_SCHEMA_FIELDS = ("input_schema", "output_schema", "state_schema")


def findings(view: View, nodes: Sequence[Node]) -> Iterator[Finding]:
    own = [node for node in nodes if (kind := view.type_of(node)) and kind.family == "agents"]
    own = [node for node in own if node.status not in ("deprecated", "archived")]
    yield from unbounded_loops(view, nodes, own)
    root = view.graph.document("index").frontmatter if own and view.graph.nodes(["index"]) else {}
    for node in own:
        document = view.graph.document(node.id)
        problems = list(_of_tool(view, node, document.frontmatter))
        if "ager_version" in document.frontmatter:
            problems += _of_configuration(view, document.frontmatter, document.body, root)
        yield from (Finding("warning", code, node.id + ".md", 1, message) for code, message in problems)


def _of_tool(view: View, tool: Node, fields: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    if text_of(fields.get("side_effects")).lower() != "irreversible":
        return
    edges = view.graph.edges_from([tool.id]) + view.graph.edges_to([tool.id])
    edges = [edge for edge in edges if edge.rel not in ("links_to", "related_to", "lists")]
    near = view.graph.nodes(ends_of(edges)).values()
    rules = list(entries_of(view, fields.get("rules")))
    rules += [view.graph.document(node.id).frontmatter for node in near if node.type == "ToolRule"]
    if not (
        fields.get("dual_control") is True
        or fields.get("compensation")
        or any(rule.get("action") == "require_human" for rule in rules)
        or any(node.type in ("HumanGate", "Compensation") for node in near)
        or any(edge.rel == "compensates_with" and edge.source == tool.id for edge in edges)
    ):
        gates = "`dual_control: true`, a `compensation`, a rule with `action: require_human`, or a HumanGate"
        yield "ungated-tool", f"this tool is irreversible and has no gate. Give it {gates} that `guards` it"


def _of_configuration(
    view: View, fields: Mapping[str, Any], body: str, root: Mapping[str, Any]
) -> Iterator[tuple[str, str]]:
    own, wanted = text_of(fields["ager_version"]), text_of(root.get("ager_version"))
    if wanted and own != wanted:
        yield "ager-version", f"`ager_version` is {own}, but the bundle's root says {wanted}"
    texts = list(_texts("", fields))
    for key, text in texts:
        if _SECRET_KEY.search(key) and text and not text.startswith(("/", "$", "<")):
            yield "inline-secret", f"`{key}` must be a path to a SecretRef, or a variable such as ${{NAME}}"
    for found in filter(None, map(_PLACEHOLDER.search, [body, *(text for _, text in texts)])):
        yield "unfilled-placeholder", f"{found[0]} is left over from a scaffold"
    for key in _SCHEMA_FIELDS:
        if view.layout and (path := text_of(fields.get(key))).startswith("/") and path.endswith(".json"):
            file = view.layout.root / path.lstrip("/")
            try:
                if view.layout.holds(file) and file.is_file():
                    msgspec.json.decode(file.read_text(encoding="utf-8-sig"))
            except (OSError, ValueError, RecursionError) as error:
                yield "bad-schema-file", f"`{key}`: {path} is not JSON: {error}"


def _texts(key: str, value: object) -> Iterator[tuple[str, str]]:
    """Each string in a value, with the key nearest to it."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict | list):
        for inner, item in value.items() if isinstance(value, dict) else ((key, item) for item in value):
            yield from _texts(str(inner), item)
