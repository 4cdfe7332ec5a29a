"""A feature's trace, as the bundle holds it."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

from okf.code.anchors import working_code
from okf.errors import InputError
from okf.format.model import Node
from okf.format.names import ConceptId, fold
from okf.format.portable import portable
from okf.format.record import text_of
from okf.query.stale_checks import broken_ties
from okf.query.ties import Tie, Ties, is_in_force
from okf.query.view import BundleView

TRACES = "trace"
TraceRel = Literal["affects", "implements", "verified_by"]
RELS: tuple[TraceRel, ...] = get_args(TraceRel)


class Requirement(NamedTuple):
    """`id` is local to the feature."""

    id: str
    node: Node
    links: list[Tie]

    def linked(self, rel: str) -> list[Tie]:
        return [tie for tie in self.links if tie.edge.rel == rel]


class Feature(NamedTuple):
    name: str
    requirements: list[Requirement]

    @property
    def folder(self) -> str:
        return folder_for(self.name)

    @property
    def scope(self) -> ConceptId:
        return f"{self.folder}/scope"

    @property
    def in_force(self) -> list[Requirement]:
        return [each for each in self.requirements if is_in_force(each.node)]

    def requirement(self, ref: str) -> Requirement:
        wanted = fold(ref.removeprefix(self.name + "/"))
        for each in self.requirements:
            if wanted in (fold(each.id), fold(each.node.id)):
                return each
        known = [f"{each.id}: {each.node.title}" for each in self.requirements]
        raise InputError("unknown-reference", f'{self.name} has no requirement "{ref}". It has:', known[:20])


def status_of(tie: Tie) -> str:
    return text_of(tie.edge.facts.get("trace_status")) or "PROPOSED"


def remarks_on(view: BundleView, requirements: Sequence[Requirement]) -> dict[tuple[str, str, str], str]:
    """What has become of the code of each link that no longer holds, by its edge's key."""
    code = working_code(view.source)
    broken = broken_ties(view.source, [tie for each in requirements for tie in each.links])
    return {tie.edge.key: "changed since" if code.holder(tie.reference) else "not found" for tie in broken}


def folder_for(name: str) -> str:
    if not name or name != portable(name) or not name.isprintable() or name.endswith(".md"):
        raise InputError(
            "bad-feature", f"{name!r} cannot name a folder. Name the feature as in heavy-parcels"
        )
    return f"{TRACES}/{name}"


def feature_names(view: BundleView) -> list[str]:
    parts = (folder.split("/") for folder in view.listing.folders)
    names = {each[1] for each in parts if each[0] == TRACES and each[1:]}
    return sorted(name for name in names if name == portable(name) and _requirement_nodes(view, name))


def files_of(view: BundleView, name: str) -> list[str]:
    inside = folder_for(name) + "/"
    folders = (folder for folder in view.listing.folders if f"{folder}/".startswith(inside))
    return sorted(path for folder in folders for path in view.listing.stamps(folder))


def load_feature(view: BundleView, name: str, *, may_be_new: bool = False) -> Feature:
    nodes = _requirement_nodes(view, name)
    if not nodes and not may_be_new:
        known = feature_names(view)
        message = f'no feature "{name}" is traced. Start with `okf trace init {name} --from PLAN.md`'
        raise InputError("unknown-feature", message + ". There are:" * bool(known), known)
    links: dict[ConceptId, list[Tie]] = {node.id: [] for node in nodes}
    for tie in Ties(view.files, view.source).of(nodes):
        if tie.edge.rel in RELS:
            links[tie.knowledge.id].append(tie)
    found = [
        Requirement(
            _local_id(view, node), node, sorted(links[node.id], key=lambda tie: RELS.index(tie.edge.rel))
        )
        for node in nodes
    ]
    return Feature(name, sorted(found, key=lambda each: _in_counting_order(each.id)))


def _requirement_nodes(view: BundleView, name: str) -> Sequence[Node]:
    nodes = view.files.nodes([path.removesuffix(".md") for path in files_of(view, name)])
    return [node for node in nodes.values() if node.type == "Requirement"]


def _local_id(view: BundleView, node: Node) -> str:
    return (
        text_of(view.files.document(node.id).frontmatter.get("requirement_id")) or node.id.rpartition("/")[2]
    )


def _in_counting_order(local_id: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), local_id)
