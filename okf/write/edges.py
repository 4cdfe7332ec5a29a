"""Adding an Edge concept to a change, or more facts to the one that is there."""

import shlex
from collections.abc import Iterator, Mapping
from hashlib import sha256
from itertools import count
from typing import Any

from okf.errors import InputError, RefusedError
from okf.format.edit import remove_field, replace_body, set_field
from okf.format.fences import split_file, with_lf
from okf.format.model import Edge, Node
from okf.format.names import ConceptId
from okf.format.portable import slug
from okf.format.yaml_text import dump_fields
from okf.query.view import BundleView
from okf.read.rung import FROM, TO
from okf.write.change import Change
from okf.write.concepts import is_taken, now
from okf.write.fields import check_written
from okf.write.rules import EDGES, check_rel, check_typed, is_generated

_DEFAULT_FACTS = {"trace_status": "PROPOSED"}
_NOT_FACTS = ("type", "from", "rel", "to", "generated", "concept")


def add_edge(
    change: Change,
    source: Node,
    rel: str,
    target: Node,
    *,
    facts: Mapping[str, Any] | None = None,
    reason: str = "",
    folder: str = EDGES,
    retract: bool = False,
) -> Edge:
    """State an edge in a concept of its own, in `folder` unless one states it already.

    That one keeps its anchor and whatever `facts` does not name. A fact that is None is taken out.
    """
    facts = dict(facts or {})
    if taken := [key for key in _NOT_FACTS if key in facts]:
        raise InputError("usage", f"`{taken[0]}` cannot be given as a fact of an edge")
    if isinstance(confidence := facts.get("confidence"), int | float) and not 0 <= confidence <= 1:
        raise InputError("bad-field", f"a confidence is from 0 to 1, not {confidence}")
    check_typed("the reason", reason)
    stating = [each for each in edge_concepts(change.view, source) if each.key == (source.id, rel, target.id)]
    if retract:
        _check_retractable(change, (source.id, rel, target.id), is_stated=bool(stating))
    else:
        check_rel(change.view, source, rel, target)
    concept = stating[-1].facts["concept"] if stating else _place(change, folder, source, rel, target)
    old = change.parsed(concept) if change.read(concept) else None
    defaults = {} if retract else _first_facts(change, source, rel, target)
    had = old.document.frontmatter if old else {}
    facts = {key: value for key, value in defaults.items() if had.get(key) is None} | facts
    if missing := [key for key in defaults if (had | facts).get(key) is None]:
        raise InputError("bad-field", f"this `{rel}` edge needs `{missing[0]}`. Give it with --set KEY=VALUE")
    facts["retracted"] = retract or None
    change.edit(concept, lambda data: _with(data or _bare(change, source, rel, target), facts, reason))
    new = change.parsed(concept)
    if not retract:
        check_written(change, old, new)
    stated = new.record.links[0]
    return Edge(source.id, target.id, rel, stated.basis, stated.facts or {})


def edge_concepts(view: BundleView, end: Node) -> Iterator[Edge]:
    """What each hand-written Edge concept at this end states, retracted ones too, by `facts["concept"]`."""
    names = [name for record in view.files.records([end.id]).values() for name in record.names]
    records = view.files.rung.records([side + name for side in (FROM, TO) for name in names])
    for record in sorted(records, key=lambda record: record.node.id):
        if record.node.type == "Edge" and not is_generated(record.node):
            for link in record.links:
                ends = [*view.files.meant_by(link.sources), *view.files.meant_by(link.targets)]
                if len(ends) == 2 and end.id in (ends[0].id, ends[1].id):
                    yield Edge(ends[0].id, ends[1].id, link.rel, link.basis, link.facts or {})


def _check_retractable(change: Change, key: tuple[str, str, str], *, is_stated: bool) -> None:
    edges = change.view.graph.edges_from([key[0]])
    if not is_stated and key not in (edge.key for edge in edges):
        others = [edge.rel for edge in edges if edge.target == key[2]]
        command = f"okf links {shlex.quote(key[0])}"
        message = f"there is no edge {' '.join(key)} to retract. `{command}` lists its edges"
        raise RefusedError("no-such-edge", message + ". Between these two:" * bool(others), others)


def _place(change: Change, folder: str, source: Node, rel: str, target: Node) -> ConceptId:
    """The same on every machine. A path is passed over only if a move left another edge at it."""
    ends = [slug(node.symbol or node.id.rpartition("/")[2], 30) for node in (source, target)]
    digest = sha256(f"{source.id}\n{rel}\n{target.id}".encode()).hexdigest()[:8]
    first = f"{folder}/{ends[0]}--{slug(rel, 20)}--{ends[1]}-{digest}"
    places = (first + f"-{number}" * (number > 1) for number in count(1))
    return next(place for place in places if place + ".md" in change.files or not is_taken(change, place))


def _first_facts(change: Change, source: Node, rel: str, target: Node) -> dict[str, Any]:
    """What the edge must have. One that has no default is None."""
    view = change.view
    required = view.ontology.required_facts(rel, view.type_of(source), view.type_of(target))
    anchor = change.anchor(source, target)
    return {key: _DEFAULT_FACTS.get(key) for key in required} | ({"anchor": anchor} if anchor else {})


def _bare(change: Change, source: Node, rel: str, target: Node) -> bytes:
    fields = {
        "type": "Edge",
        "title": f"{source.title} {rel} {target.title}",
        "from": f"/{source.id}.md",
        "rel": rel,
        "to": f"/{target.id}.md",
        "author": change.actor,
        "timestamp": now(),
    }
    return f"---\n{dump_fields(fields)}---\n".encode()


def _with(data: bytes, facts: Mapping[str, Any], reason: str) -> bytes:
    for key, value in facts.items():
        data = remove_field(data, key) if value is None else set_field(data, key, value)
    body, reason = split_file(data).body, with_lf(reason).strip()
    if reason and f"\n{reason}\n" not in f"\n{body}\n":
        data = replace_body(data, f"{body.rstrip()}\n\n{reason}\n" if body.strip() else f"{reason}\n")
    return data
