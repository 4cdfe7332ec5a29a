"""A first look at a bundle, for someone who has just made it."""

import os
from typing import NamedTuple

from okf.capture.inputs import Inputs
from okf.capture.standing import promising
from okf.format.model import Node
from okf.query.reach import group_of
from okf.query.view import BundleView

_SAMPLE = 500
_ASIDES = ("example", "doc/", "docs/", ".", "scripts/", "bench")


class Overview(NamedTuple):
    files: int
    size: int  # bytes of Markdown
    example: str  # a reference worth trying, if there is any
    captures: list[str]  # those that would find something and do not yet run


def overview(view: BundleView) -> Overview:
    paths = sorted(view.listing.paths())
    size = sum(os.path.getsize(f"{view.layout.root}/{path}") for path in paths)
    found = promising(Inputs(view.listing, view.files, view.ontology))
    captures = [name for name in found if name not in view.layout.settings.capture.run]
    return Overview(len(paths), size, _example(view, paths), captures)


def _is_main_code(view: BundleView, node: Node) -> bool:
    return bool(node.symbol) and group_of(view, node) == "code" and not node.path.startswith(_ASIDES)


def _example(view: BundleView, paths: list[str]) -> str:
    """Of a sample of functions, a documented one that both calls and is called, but is no hub."""
    nodes = view.graph.nodes([path[:-3] for path in paths[:: 1 + len(paths) // _SAMPLE]]).values()
    usable = {node.id: node for node in nodes if _is_main_code(view, node)}
    usable = usable or {node.id: node for node in nodes if node.type not in ("Catalog", "Edge")}
    callers = dict.fromkeys(usable, 0)
    for edge in view.graph.edges_to(usable):
        callers[edge.target] += edge.rel == "calls"
    calling = {edge.source for edge in view.graph.edges_from(usable) if edge.rel == "calls"}

    def worth(concept: str) -> tuple[bool, ...]:
        node, count = usable[concept], callers[concept]
        is_public = not node.title.rpartition(".")[2].startswith("_")
        return (
            count > 0,
            is_public,
            node.type != "Class",
            1 < count < 12,
            concept in calling,
            bool(node.description),
        )

    best = max(usable, key=worth, default="")
    return usable[best].code or best if best else ""
