"""A concept as a producer wants it, and how it is laid over the file that is already there."""

import re
from collections.abc import Set
from functools import cache
from typing import Any

from msgspec import Struct

from okf.format.line_ends import dressed_like, plain_text
from okf.format.markdown import escape, marked, outside_block, split_block
from okf.format.names import ConceptId
from okf.format.problems import UnreadableError
from okf.format.yaml_text import block_lines, dump_fields

RETIRED = "What this concept described is gone. It stays for the notes that it holds."

_MARKER = re.compile(rb"(<{7}|\|{7}|>{7})(?: .*)?|={7}")


class Draft(Struct, frozen=True):
    """`fields` is the frontmatter, without `generated`. `block` is the text between okf's markers."""

    id: ConceptId
    fields: dict[str, Any]
    block: str
    links_yaml: str = ""  # entries of `links` as finished lines, from a producer that writes a great many


class Claim(Struct, frozen=True):
    """What a producer owns in its files. Other keys, and `links` entries of other rels, are people's."""

    actor: str
    keys: frozenset[str]
    rels: frozenset[str]
    unmarked_basis: str = "asserted"  # of an entry that gives none; one that is asserted is people's too


class Notes(Struct, frozen=True):
    """What people added to a generated file."""

    fields: str = ""
    links: tuple[Any, ...] = ()
    before: str = ""
    after: str = ""

    def __bool__(self) -> bool:
        return bool(self.fields.strip() or self.links or self.before.strip() or self.after.strip())


_NO_NOTES = Notes()


class NotOursError(Exception):
    """A file that a producer must leave alone. The message says why."""


def render(draft: Draft, claim: Claim, notes: Notes = _NO_NOTES) -> bytes:
    fields = dict(draft.fields)
    links = [*fields.pop("links", ()), *notes.links]
    head = dump_fields(fields) + _signed(claim.actor)
    if draft.links_yaml:
        head += "links:\n" + draft.links_yaml + "".join([f"  {line}\n" for line in block_lines(links)])
    elif links:
        head += dump_fields({"links": links})
    return f"---\n{head}{notes.fields}---\n{notes.before}{marked(draft.block)}{notes.after}".encode()


@cache
def _signed(actor: str) -> str:
    return dump_fields({"generated": {"by": actor}})


def overlay(draft: Draft, claim: Claim, existing: bytes) -> bytes:
    """The draft with the notes, byte order mark and line ends of the existing file."""
    plain, bare = plain_text(existing), render(draft, claim)
    if plain == bare:
        return existing
    if not plain:
        return bare
    notes = _notes(plain, claim, claim.keys | draft.fields.keys())
    return dressed_like(existing, render(draft, claim, notes))


def retire(concept: ConceptId, claim: Claim, existing: bytes) -> bytes | None:
    """What stays of a file that its producer no longer makes: nothing, unless it holds notes."""
    plain = plain_text(existing)
    if not _notes(plain, claim, claim.keys):
        return None
    notes = _notes(plain, claim, claim.keys | {"status"})
    fields = _fields_and_body(_sides(plain)[0])[0]
    kept = {key: value for key, value in fields.items() if key in claim.keys and key != "links"}
    if kept.get("type") == "Edge":
        kept["retracted"] = True
    block = f"# {escape(str(fields.get('title', concept)))}\n\n{RETIRED}"
    return dressed_like(
        existing, render(Draft(concept, {**kept, "status": "deprecated"}, block), claim, notes)
    )


def heal_block(plain: bytes) -> bytes:
    """One side of a file whose merge conflicts all lie in okf's block. Any other file, as it is."""
    sides = _sides(plain)
    if len(sides) > 1 and len({outside_block(side.decode(errors="replace")) for side in sides}) == 1:
        return sides[0]
    return plain


def _sides(plain: bytes) -> list[bytes]:
    """The file as each side of a merge conflict has it."""
    if b"<<<<<<<" not in plain:
        return [plain]
    ours: list[bytes] = []
    theirs: list[bytes] = []
    sides = {b"<": [ours], b"|": [], b"=": [theirs], b">": [ours, theirs]}
    follows = {b">": b"<", b"<": b"|=", b"|": b"=", b"=": b">"}
    part = b">"
    for line in plain.splitlines(keepends=True):
        if line[:1] in follows[part] and _MARKER.fullmatch(line.rstrip(b"\n")):
            part = line[:1]
            continue
        for side in sides[part]:
            side.append(line)
    return [b"".join(ours), b"".join(theirs)] if part == b">" else [plain]


def _notes(plain: bytes, claim: Claim, owned: Set[str]) -> Notes:
    found = [notes for side in _sides(plain) if (notes := _notes_of_side(side, claim, owned))]
    if found and found[0] != found[-1]:
        raise NotOursError("its hand-written notes have a merge conflict; resolve it, then sync")
    return found[0] if found else Notes()


def _notes_of_side(plain: bytes, claim: Claim, owned: Set[str]) -> Notes:
    from okf.format.edit import foreign_fields_text

    fields, body = _fields_and_body(plain)
    generated = fields.get("generated")
    if not isinstance(generated, dict) or generated.get("by") != claim.actor:
        raise NotOursError("okf did not generate this file; move it to free the path")
    parts = split_block(body)
    if not parts:
        raise NotOursError("its okf:begin and okf:end lines are missing; restore them or delete the file")
    retired = {"status", "retracted"} if RETIRED in parts.block else set()
    entries = fields.get("links")
    return Notes(
        foreign_fields_text(plain, {*owned, *retired, "generated", "links"}),
        tuple(e for e in (entries if isinstance(entries, list) else [entries]) if e and _is_added(e, claim)),
        parts.before,
        parts.after,
    )


def _is_added(entry: object, claim: Claim) -> bool:
    if not isinstance(entry, dict):
        return True
    return str(entry.get("rel")) not in claim.rels or entry.get("basis", claim.unmarked_basis) == "asserted"


def _fields_and_body(plain: bytes) -> tuple[dict[str, Any], str]:
    from okf.format.frontmatter import parse_envelope

    try:
        envelope = parse_envelope(plain)
    except UnreadableError as error:
        raise NotOursError(f"it cannot be read: {error.message}") from error
    return envelope.fields or {}, envelope.body
