"""A family: its types and rels, and the JSON that declares them (`schemas/family.schema.json`)."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, field

Flow = Literal["backward", "forward", "both", "none"]
Group = Literal["code", "test", "system", "knowledge"]
Impact = Literal["low", "medium", "high"]
JsonSchema = dict[str, Any]
Ends = Annotated[str, Meta(pattern=r"^[^>]+ -> [^>]+$")]


class ConceptType(Struct, frozen=True):
    """An entry of `recommended` such as `a|b` asks for either field."""

    name: str
    family: str
    catalog: str
    impact: Impact
    group: Group
    outline: tuple[str, ...] = ()
    id_prefix: str = ""
    recommended: tuple[str, ...] = ()
    schemas: tuple[JsonSchema, ...] = ()

    @property
    def qualified_name(self) -> str:
        return f"{self.family}:{self.name}"

    def __hash__(self) -> int:
        return hash((self.family, self.name))


class Rel(Struct, frozen=True, forbid_unknown_fields=True):
    """What one family means by a rel. Without `ends`, any are legal."""

    flow: Flow = "backward"
    flow_when: dict[Ends, Flow] = {}
    ends: tuple[Ends, ...] = ()
    requires: dict[Ends, tuple[str, ...]] = {}


class Family(Struct, frozen=True):
    name: str
    description: str
    file: str
    types: Mapping[str, ConceptType]
    rels: Mapping[str, Rel]

    @property
    def catalogs(self) -> frozenset[str]:
        return frozenset(concept_type.catalog for concept_type in self.types.values())


class _TypeEntry(Struct, forbid_unknown_fields=True):
    catalog: Annotated[str, Meta(pattern=r"^\w[\w-]*(/\w[\w-]*)*\Z")] = ""
    impact: Impact = field(default="low", name="x-impact")
    group: Group | None = None
    schema: JsonSchema | None = None
    recommended: tuple[str, ...] = ()
    outline: tuple[str, ...] = ()
    id_prefix: Annotated[str, Meta(pattern=r"^\w[\w-]*\Z")] = ""


class _FamilyFile(Struct, forbid_unknown_fields=True):
    okf_family: Annotated[str, Meta(pattern=r"^[a-z][a-z0-9_-]*\Z")]
    editor_hint: str = field(default="", name="$schema")
    description: str = ""
    group: Group = "knowledge"
    schema: JsonSchema | None = None
    recommended: tuple[str, ...] = ()
    types: dict[Annotated[str, Meta(pattern=r"^[^:|*!>]+$")], _TypeEntry] = {}
    rels: dict[str, Rel] = {}


def decode_family(data: bytes, file: str) -> Family:
    """Raises msgspec.DecodeError, which says where in the JSON the fault is."""
    declared = msgspec.json.decode(data, type=_FamilyFile)
    types = {
        name: ConceptType(
            name=name,
            family=declared.okf_family,
            catalog=entry.catalog or declared.okf_family,
            impact=entry.impact,
            group=entry.group or declared.group,
            outline=entry.outline,
            id_prefix=entry.id_prefix,
            recommended=declared.recommended + entry.recommended,
            schemas=tuple(filter(None, [declared.schema, entry.schema])),
        )
        for name, entry in declared.types.items()
    }
    return Family(declared.okf_family, declared.description, file, types, declared.rels)
