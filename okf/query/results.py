"""The pieces that every result is made of, and a result as JSON."""

import json
from collections.abc import Iterator
from typing import Any, Literal, Self

from msgspec import Struct, structs

from okf.code.source import Freshness
from okf.format.model import Edge, Trust
from okf.format.names import ConceptId, qualified

_BATCH = 2000


class MemberState(Struct, frozen=True, omit_defaults=True):
    """How one repository of a federation stands. `problem` says why it is missing."""

    name: str
    state: Literal["fresh", "stale", "unknown", "missing"]
    commit: str | None
    problem: str | None = None


class Provenance(Struct, frozen=True, omit_defaults=True):
    """An answer that spans repositories has `members`, and is as fresh as the least fresh of them."""

    commit: str | None
    index_version: int
    engine: str
    freshness: Freshness
    members: list[MemberState] | None = None

    def notes(self) -> list[str]:
        """What a reader must know of the members that are not fresh."""
        members = self.members or ()
        notes = [
            f"The member {one.name} is missing: {one.problem}." for one in members if one.state == "missing"
        ]
        if stale := ", ".join(one.name for one in members if one.state == "stale"):
            notes.append(f"Stale, so edges may be missing: {stale}. Run `okf sync` there.")
        if unknown := ", ".join(one.name for one in members if one.state == "unknown"):
            notes.append(f"Not known to be current: {unknown}. Run `okf status` there.")
        return notes


class Card(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A concept in brief. `line` is null where the source no longer has the symbol."""

    id: ConceptId
    type: str
    title: str
    description: str
    trust: Trust
    code: str | None = None
    line: int | None = None
    status: str | None = None
    stale: bool = False
    member: str | None = None

    @classmethod
    def of(cls, card: "Card", **more: Any) -> Self:
        """A card with the further fields of a subclass."""
        return cls(**{name: getattr(card, name) for name in Card.__struct_fields__}, **more)

    def in_member(self, member: str) -> Self:
        """A card of one bundle, as a federation has it."""
        return structs.replace(self, id=qualified(member, self.id), member=member)

    @property
    def ref(self) -> str:
        """What to type to name this concept."""
        return qualified(self.member or "", self.code) if self.code else self.id

    @property
    def place(self) -> str:
        """`path:line` for a symbol, the path for a source file, else the id."""
        path, _, symbol = (self.ref if self.code else "").partition("::")
        return f"{path}:{self.line}" if symbol and self.line else path or self.id


def describe_rel(edge: Edge) -> str:
    """A guess must never look like a proven edge."""
    return edge.rel if edge.basis in ("resolved", "asserted") else f"{edge.rel} ({edge.basis})"


def to_json(value: object) -> Any:
    """A result as plain data. An edge's own facts stand beside its ends."""
    if isinstance(value, Edge):
        ends = {"from": value.source, "to": value.target, "rel": value.rel, "basis": value.basis}
        return ends | {key: fact for key, fact in value.facts.items() if key not in ends}
    if isinstance(value, Struct):
        names, held = value.__struct_encode_fields__, structs.astuple(value)
        fields = {name: to_json(field) for name, field in zip(names, held, strict=True)}
        if value.__struct_config__.omit_defaults:
            optional = zip(reversed(names), reversed(value.__struct_defaults__), strict=False)
            for name, default in optional:
                if fields[name] is default and not (name == "line" and fields.get("code")):
                    del fields[name]
        return fields
    if isinstance(value, list | tuple):
        return [to_json(item) for item in value]
    if isinstance(value, dict):
        return {key: to_json(item) for key, item in value.items()}
    return value


def json_pieces(result: object) -> Iterator[str]:
    """A result's JSON text, in pieces. Whole, that of a large graph would take gigabytes."""
    if not isinstance(result, Struct) or isinstance(result, Edge):
        yield json.dumps(to_json(result), ensure_ascii=False)
        return
    fields = structs.asdict(result).items()
    long = {name: value for name, value in fields if isinstance(value, list) and len(value) > _BATCH}
    rest = to_json(structs.replace(result, **{name: [] for name in long}))
    yield "{"
    for at, (name, value) in enumerate(rest.items()):
        yield f'{", " * bool(at)}"{name}": '
        yield from _in_batches(long[name]) if name in long else [json.dumps(value, ensure_ascii=False)]
    yield "}"


def _in_batches(items: list[Any]) -> Iterator[str]:
    for start in range(0, len(items), _BATCH):
        text = json.dumps(to_json(items[start : start + _BATCH]), ensure_ascii=False)
        yield (", " if start else "[") + text[1:-1]
    yield "]"
