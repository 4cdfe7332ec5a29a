"""Loops of agents that no limit on turns, time or cost ends."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from math import inf
from typing import Any

from okf.format.model import Node
from okf.format.names import ConceptId
from okf.format.record import text_of
from okf.query.cycles import shortest_cycle, tangles
from okf.query.findings import Finding
from okf.query.view import View

_PASSES_CONTROL = ("routes_to", "handoffs_to", "delegates_to", "spawns", "fans_out_to")
_HOLDS = ("nodes", "entry", "contains")
_LIMITS = {
    "max_turns": ("max",),
    "deadline": ("max_ms", "deadline_at"),
    "price_budget": ("max",),
    "price": ("max",),
}
_GRAPHS = ("AgentGraph", "AgentGraphModule", "Workflow")


def unbounded_loops(view: View, checked: Sequence[Node], own: Sequence[Node]) -> Iterator[Finding]:
    """`own` are those of the checked concepts that belong to the family."""
    for policy in (node for node in own if node.type == "LoopPolicy" and not _bounds(view, node)):
        message = (
            "nothing limits turns, time or cost. Add a `max_turns`, `deadline` or `price_budget` control"
        )
        yield Finding("warning", "unbounded-loop", policy.id + ".md", 1, message + " with its maximum")
    steps = _steps(view, own)
    looping = {node for tangle in tangles(steps) for node in tangle} | {n for n in steps if n in steps[n]}
    free = looping - _bounded(view, looping)
    steps = {node: steps[node] & free for node in sorted(free)}
    nodes, wanted = view.graph.nodes(free), {node.id for node in checked}
    found = list(tangles(steps))
    tangled = {node for tangle in found for node in tangle}
    for tangle in (*found, *([node] for node in steps if node in steps[node] and node not in tangled)):
        if not wanted.isdisjoint(tangle):
            cycle = shortest_cycle(tangle, steps)
            way = " -> ".join(nodes[node].title for node in (*cycle[:12], cycle[0]))
            fix = "Link it, or its graph, `controlled_by` a LoopPolicy that has one"
            if view.graph.document(cycle[0]).frontmatter.get("kind") == "graph-node":
                fix = "Give the graph a `recursion_limit`, or link it `controlled_by` a LoopPolicy"
            message = f"{way} has no stated limit on turns, time or cost. {fix}"
            yield Finding("warning", "unbounded-loop", cycle[0] + ".md", 1, message)


def _steps(view: View, own: Sequence[Node]) -> dict[ConceptId, set[ConceptId]]:
    """Who passes control to whom, from these concepts onward."""
    steps: dict[ConceptId, set[ConceptId]] = {}
    frontier = {node.id for node in own}
    while frontier:
        steps |= {node: set() for node in frontier}
        edges = [edge for edge in view.graph.edges_from(frontier) if edge.rel in _PASSES_CONTROL]
        for edge in edges:
            steps[edge.source].add(edge.target)
        frontier = {edge.target for edge in edges} - steps.keys()
    for node in own:
        fields = view.graph.document(node.id).frontmatter
        if fields.get("repeats") is True:  # the graph holds no edge from a concept to itself
            steps[node.id].add(node.id)
        ends = [_concept(fields.get(end)) for end in ("from", "to")]
        if node.type == "ControlEdge" and all(end in steps for end in ends):
            steps[ends[0]].add(ends[1])
    return steps


def _bounded(view: View, steps: Collection[ConceptId]) -> set[ConceptId]:
    """Those that a policy with a limit controls, directly or through the graph that holds them."""
    holding = [edge for edge in view.graph.edges_to(steps) if edge.rel in _HOLDS]
    subjects = {*steps, *(edge.source for edge in holding)}
    pairs = [
        (e.source, e.target)
        for e in view.graph.edges_from(subjects)
        if e.rel in ("controlled_by", "loop_policy")
    ]
    pairs += [(edge.target, edge.source) for edge in view.graph.edges_to(subjects) if edge.rel == "budgets"]
    nodes = view.graph.nodes({*subjects, *(policy for _, policy in pairs)})
    limiting = {policy for policy in {policy for _, policy in pairs} if _bounds(view, nodes[policy])}
    bounded = {subject for subject, policy in pairs if policy in limiting}
    bounded |= {each for each in subjects if nodes[each].type in _GRAPHS and _bounds(view, nodes[each])}
    return bounded | {edge.target for edge in holding if edge.source in bounded}


def _bounds(view: View, policy: Node) -> bool:
    fields = view.graph.document(policy.id).frontmatter
    if any(_is_limit(fields.get(key)) for key in ("max_turns", "max_iterations", "timeout_ms")):
        return True
    inline = fields.get("loop_policy")
    controls = inline.get("controls") if isinstance(inline, dict) else fields.get("controls")
    for control in (fields, *entries_of(view, controls)):
        kinds = (text_of(control.get(key)) for key in ("type", "control_type", "kind"))
        if any(_is_limit(control.get(key)) for kind in kinds for key in _LIMITS.get(kind, ())):
            return True
    return False


def _is_limit(value: object) -> bool:
    """A positive number, or text such as a date or a variable that stands for one."""
    text = "" if isinstance(value, bool) else text_of(value).lower()
    try:
        return 0 < float(text) < inf
    except ValueError:
        return text not in ("", "none", "null", "unlimited", "unbounded", "never", ".inf", "tbd", "todo")


def entries_of(view: View, listed: object) -> Iterator[Mapping[str, Any]]:
    """The items of a list in frontmatter. One that is a path stands for that concept's fields."""
    for item in listed if isinstance(listed, list) else [listed]:
        if isinstance(item, dict):
            yield item
        elif (concept := _concept(item)) and view.graph.nodes([concept]):
            yield view.graph.document(concept).frontmatter


def _concept(path: object) -> ConceptId:
    return text_of(path).lstrip("/").removesuffix(".md")
