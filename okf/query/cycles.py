"""Cycles in a directed graph, found without recursion."""

from collections.abc import Collection, Iterable, Iterator, Mapping

Steps = Mapping[str, Collection[str]]


def tangles(steps: Steps) -> Iterator[list[str]]:
    """Each largest set of two or more nodes that all lead to one another, sorted (Kosaraju's method)."""
    backward: dict[str, list[str]] = {}
    for node, others in steps.items():
        for other in others:
            backward.setdefault(other, []).append(node)
    seen: set[str] = set()
    for node in reversed(list(_finishing(steps, steps, set()))):
        if len(tangle := sorted(_finishing([node], backward, seen))) > 1:
            yield tangle


def _finishing(starts: Iterable[str], steps: Steps, seen: set[str]) -> Iterator[str]:
    """The nodes not yet `seen`, each after all that it leads to."""
    stack = [("", iter(starts))]
    while stack:
        node = next((other for other in stack[-1][1] if other not in seen), None)
        if node is not None:
            seen.add(node)
            stack.append((node, iter(steps.get(node, ()))))
        elif done := stack.pop()[0]:
            yield done


def shortest_cycle(tangle: Collection[str], steps: Steps) -> list[str]:
    """The shortest way from the first node of a tangle back to it, without the repeat."""
    start, inside = min(tangle), set(tangle)
    came_from, queue = {start: ""}, [start]
    for node in queue:
        if start in steps[node]:
            break
        onward = sorted(other for other in steps[node] if other in inside and other not in came_from)
        came_from |= dict.fromkeys(onward, node)
        queue += onward
    way = [node]
    while before := came_from[way[-1]]:
        way.append(before)
    return way[::-1]
