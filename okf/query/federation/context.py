"""`okf context` on any view. In a federation: the members' best maps as one, and what ties them together."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, zip_longest
from typing import TypeVar, get_args

from msgspec.structs import replace

from okf.errors import InputError
from okf.format.model import Node
from okf.format.names import by_code, in_member, qualified
from okf.query.context import LIMIT, Context, context
from okf.query.context.knowledge import MAX_CONCEPTS, knowledge_for
from okf.query.context.operation import MAX_NEARBY
from okf.query.context.page import fitted
from okf.query.context.ranking import ANCHORS, REACH_WEIGHT
from okf.query.context.results import File, Quality, Role, Symbol
from okf.query.federation.view import FederatedView
from okf.query.results import describe_rel
from okf.query.tokens import token_budget
from okf.query.view import BundleView, View

T = TypeVar("T")


def context_across(view: View, task: str, *, limit: int = LIMIT, max_tokens: int | None = None) -> Context:
    """Members that only guess have no place beside one that matches well."""
    if isinstance(view, BundleView):
        return context(view, task, limit=limit, max_tokens=max_tokens)
    if not isinstance(view, FederatedView):
        raise InputError("usage", "context reads the source, so it cannot be asked of a store")
    budget = token_budget(max_tokens)
    maps = {name: context(own, task, limit=limit, max_tokens=sys.maxsize) for name, own in view.views.items()}
    match = min((one.match for one in maps.values()), key=get_args(Quality).index)
    maps = {name: _in_member(name, one) for name, one in maps.items() if one.match == match}
    ranked = sorted((file for one in maps.values() for file in (*one.files, *one.nearby)), key=_rank)
    files = sorted(ranked[:limit], key=lambda file: get_args(Role).index(file.role))
    code = _code_of(view, [file for file in files if file.role == "anchor"][:ANCHORS])
    listed = {file.path for file in files}
    beyond = chain(_tied(view, code), (file for file in ranked if file.role == "related"))
    nearby = list(_first_of_each([(file.path, file) for file in beyond if file.path not in listed]).values())
    shown = {file.path.partition(":")[0] for file in files}
    knowledge = [*_in_turns([one.knowledge for one in maps.values()]), *knowledge_for(view, code, [])]
    whole = replace(
        next(iter(maps.values())),
        files=files,
        nearby=nearby[: min(MAX_NEARBY, limit // 2)],
        knowledge=list(_first_of_each([(card.id, card) for card in knowledge]).values())[:MAX_CONCEPTS],
        tests=_in_turns([one.tests for name, one in maps.items() if name in shown])[:limit],
        budget=budget,
        provenance=view.provenance,
    )
    return fitted(whole)


def _rank(file: File) -> tuple[bool, float]:
    return file.role == "related", -file.score


def _in_turns(lists: Sequence[Sequence[T]]) -> list[T]:
    return [item for item in chain(*zip_longest(*lists)) if item is not None]


def _first_of_each(pairs: Sequence[tuple[str, T]]) -> Mapping[str, T]:
    first: dict[str, T] = {}
    for key, value in pairs:
        first.setdefault(key, value)
    return first


def _in_member(member: str, found: Context) -> Context:
    def files(own: Sequence[File]) -> list[File]:
        return [
            replace(file, path=qualified(member, file.path), via=file.via and file.via.in_member(member))
            for file in own
        ]

    return replace(
        found,
        files=files(found.files),
        nearby=files(found.nearby),
        knowledge=[card.in_member(member) for card in found.knowledge],
        tests=[replace(tests, path=qualified(member, tests.path)) for tests in found.tests],
    )


def _code_of(view: FederatedView, files: Sequence[File]) -> list[Node]:
    """The concepts of these files' matching symbols, and then of the files."""
    refs = [f"{file.path}::{one.name}" for file in files for one in file.symbols] + [f.path for f in files]
    names = [in_member(member, by_code(code)) for member, _, code in (ref.partition(":") for ref in refs)]
    return [node for nodes in view.graph.named(names).values() for node in nodes]


def _tied(view: FederatedView, code: Sequence[Node]) -> Iterator[File]:
    """Files of other members that use these symbols, or that they use."""
    for here in (node for node in code if node.symbol):
        edges = view.graph.edges_to([here.id]) + view.graph.edges_from([here.id])
        nodes = view.graph.nodes({end for edge in edges for end in (edge.source, edge.target)})
        for edge in edges:
            source, target = nodes[edge.source], nodes[edge.target]
            there = target if source.id == here.id else source
            if there.code and there.member != here.member:
                spans = view.views[there.member].source.spans([there.path]).get(there.path, ())
                symbols = [Symbol(one.name, one.line, one.last) for one in spans if one.name == there.symbol]
                why = f"{source.title} {describe_rel(edge)} {target.title} of {target.member}"
                yield File(
                    qualified(there.member, there.path), REACH_WEIGHT, why, symbols[:1], "related", edge
                )
