"""`okf types`."""

from msgspec import Struct

from okf.bundle.layout import Layout
from okf.errors import InputError
from okf.ontology.family import Flow, Impact
from okf.ontology.ontology import load_ontology
from okf.write.actors import actor_for
from okf.write.ownership import Ownership
from okf.write.rules import why_not_authored


class WritableType(Struct, frozen=True):
    """`name` is what to type: it has the family before it where two families share it."""

    name: str
    family: str
    catalog: str
    impact: Impact
    required: list[str]
    outline: list[str]


class WritableRel(Struct, frozen=True):
    """Without `ends`, any are legal."""

    name: str
    family: str
    flow: Flow
    ends: list[str]


class Vocabulary(Struct, frozen=True):
    actor: str
    types: list[WritableType]
    rels: list[WritableRel]


def vocabulary(layout: Layout, *, family: str | None = None, actor: str | None = None) -> Vocabulary:
    """The types and rels that this actor may write."""
    ontology, actor = load_ontology(layout.root), actor_for(layout, actor)
    if family and family not in ontology.families:
        raise InputError("unknown-family", f'there is no family "{family}". There are:', ontology.families)
    ownership = Ownership(ontology, layout.settings.actors, actor)
    families = [each for each in ontology.families.values() if family in (None, each.name)]
    types = [
        WritableType(
            kind.qualified_name if len(ontology.types_named(kind.name)) > 1 else kind.name,
            kind.family,
            kind.catalog,
            kind.impact,
            [key for schema in kind.schemas for key in schema.get("required", ())],
            list(kind.outline),
        )
        for each in families
        for kind in each.types.values()
        if ownership.has_type(kind) and not why_not_authored(kind)
    ]
    rels = [
        WritableRel(name, each.name, rel.flow, list(rel.ends))
        for each in families
        for name, rel in each.rels.items()
        if ownership.has_rel(name)
        and (not ownership.is_limited or each.name in ("engine", *ownership.families))
    ]
    return Vocabulary(actor, types, rels)
