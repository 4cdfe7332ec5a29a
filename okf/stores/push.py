"""`okf store push` and `drop`: make a domain equal to a bundle, sending only what differs.

A concept's digest is cleared before any of it is written and set after all of it is, so the next push
mends whatever an interrupted one left.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from secrets import token_hex
from typing import Any

from msgspec import Struct, structs, to_builtins

from okf.bundle.layout import Layout
from okf.bundle.parallel import progress
from okf.errors import InputError, RefusedError
from okf.ontology.own_families import own_families
from okf.query.view import BundleView, ReadOptions, open_view
from okf.stores.domains import Domain, checked_name, domains_of, is_committed, origin_of, read_domains
from okf.stores.driver import Driver, batches, connect
from okf.stores.rows import ConceptRow, ExportRow, Projection, Unit, as_json, project

# Each finds its nodes by their keys alone. Ladybug scans the whole table for a MERGE.
_CONCEPT = "MATCH (c:Concept {id: row.source}) WITH row, c "
_FIELDS = ConceptRow.__struct_fields__
_ADD_CONCEPT = f"CREATE (:Concept {{{', '.join(f'{name}: row.{name}' for name in _FIELDS)}, digest: ''}})"
_SET_CONCEPT = (
    f"MATCH (c:Concept {{id: row.id}}) SET {', '.join(f'c.{name} = row.{name}' for name in _FIELDS[1:])},"
    " c.digest = ''"
)
_ADD_EDGE = (
    _CONCEPT + "MATCH (o:Concept {id: row.target}) CREATE (c)-[:Edge"
    " {rel: row.rel, basis: row.basis, facts: row.facts, derived: row.derived, record: row.record}]->(o)"
)
_ADD_EXPORT = "OPTIONAL MATCH (x:Export {id: row}) WITH row, x WHERE x.id IS NULL CREATE (:Export {id: row})"
_ADD_NAME = "CREATE (:Name {id: row.id, domain: row.domain, record: row.record})"
_SET_NAME = "MATCH (n:Name {id: row.id}) SET n.record = row.record"
_SET_DIGEST = "MATCH (c:Concept {id: row.id}) SET c.digest = row.digest"


class Pushed(Struct, frozen=True):
    """`written`, `removed` and `unchanged` count concepts. `synced` is false if the code layer is stale."""

    domain: str
    commit: str | None
    concepts: int
    edges: int
    written: int
    removed: int
    unchanged: int
    synced: bool
    unreadable: list[str]


class Dropped(Struct, frozen=True):
    domain: str
    removed: int


class _Writer:
    """Holds a domain from its creation on. A later writer takes it over, and this one then writes nothing."""

    def __init__(self, driver: Driver, domain: Domain) -> None:
        self._driver = driver
        self._name = domain.name
        self._hold = {"domain": domain.name, "push": token_hex(8)}
        record = as_json(structs.replace(domain, complete=False))
        driver.write(
            "MERGE (d:Domain {id: $domain}) SET d.push = $push, d.record = $record",
            {**self._hold, "record": record},
        )

    def held(self, label: str, column: str) -> dict[str, str]:
        match = f"MATCH (n:{label}) WHERE n.domain = $domain"
        return {row[0]: row[1] for row in self._driver.read(match, f"n.id, n.{column}", domain=self._name)}

    def each(self, rows: Sequence[Any], statement: str) -> None:
        shared = self._driver.is_shared
        fence = "MATCH (d:Domain {id: $domain, push: $push}) WITH d " * shared
        for batch in batches(rows):
            parameters = {"rows": to_builtins(batch), **(self._hold if shared else {})}
            self._driver.write(f"{fence}UNWIND $rows AS row {statement}", parameters)

    def to_exports(self, rows: Sequence[ExportRow], edge: str) -> None:
        """Domains share these nodes. On a server, a drop may remove an unused one between two statements."""
        if not self._driver.is_shared:
            self.each(sorted({row.target for row in rows}), _ADD_EXPORT)
        find = "MERGE" if self._driver.is_shared else "MATCH"
        self.each(rows, f"{_CONCEPT}{find} (x:Export {{id: row.target}}) CREATE (c)-[{edge}]->(x)")

    def finish(self, domain: Domain | None) -> None:
        """With None, the domain is no more."""
        match = "MATCH (d:Domain {id: $domain}) WHERE d.push = $push"
        if domain:
            self._driver.write(f"{match} SET d.record = $record", {**self._hold, "record": as_json(domain)})
        else:
            self._driver.write(f"{match} DELETE d", self._hold)
        holders = self._driver.read("MATCH (d:Domain {id: $domain})", "d.push", domain=self._name)
        if holders != ([[self._hold["push"]]] if domain else []):
            raise RefusedError("overtaken", f"a later push or drop of {self._name} took over from this one")


def push(layout: Layout, url: str, domain: str | None = None, *, require_fresh: bool = False) -> Pushed:
    if domain is not None:
        checked_name(domain)
    with (
        open_view(layout, ReadOptions(require_fresh=require_fresh)) as view,
        connect(url, writing=True, creating=True) as driver,
    ):
        known = read_domains(driver)
        name = domain or _default_name(layout, known)
        projection = project(view, name)
        state = _state(view, name, projection)
        writer = _Writer(driver, known.get(name) or Domain(name=name, origin=state.origin))
        written, removed = _send(writer, name, projection)
        writer.finish(state)
        counts = state.concepts, state.edges, written, removed, state.concepts - written
        return Pushed(name, state.commit, *counts, state.synced, sorted(view.unreadable()))


def drop(url: str, domain: str | None = None, layout: Layout | None = None) -> Dropped:
    """Without a name, the domain of `layout`."""
    with connect(url, writing=True) as driver:
        known = read_domains(driver)
        found = known.get(domain) if domain is not None else layout and _own_domain(layout, known)
        if not found:
            wanted = "of this repository" if domain is None else repr(domain)
            message = f"the store has no domain {wanted}." + " It has:" * bool(known)
            raise InputError("unknown-domain", message, known)
        writer = _Writer(driver, found)
        _, removed = _send(writer, found.name, Projection({}, {}))
        driver.write("MATCH (x:Export) WHERE NOT (x)<-[]-() DELETE x", {})
        writer.finish(None)
        return Dropped(found.name, removed)


def _own_domain(layout: Layout, known: Mapping[str, Domain]) -> Domain | None:
    own = domains_of(layout, known.values())
    if len(own) > 1:
        message = "this repository was pushed as several domains. Name one:"
        raise InputError("ambiguous-domain", message, sorted(one.name for one in own))
    return own[0] if own else None


def _default_name(layout: Layout, known: Mapping[str, Domain]) -> str:
    if own := _own_domain(layout, known):
        return own.name
    name = checked_name(origin_of(layout).name)
    if name in known:
        raise RefusedError(
            "domain-taken",
            f"the store's domain {name} came from another repository."
            f" Give this one a name with --domain, or replace that one with --domain {name}",
        )
    return name


def _state(view: BundleView, name: str, projection: Projection) -> Domain:
    layout, commit = view.layout, view.provenance.commit
    return Domain(
        name=name,
        complete=True,
        commit=commit,
        concepts=len(projection.units),
        edges=sum(len(unit.edges) for unit in projection.units.values()),
        synced=view.freshness == "fresh" or view.source.freshness(find_out=True) == "fresh",
        committed=bool(commit) and is_committed(layout),
        listing=str(view.listing.digest),
        origin=origin_of(layout).key,
        code_dir=layout.site.code_dir,
        packages=projection.packages,
        families=tuple(Path(one.file).read_text("utf-8-sig") for one in own_families(layout.root)),
    )


def _send(writer: _Writer, domain: str, projection: Projection) -> tuple[int, int]:
    """How many concepts were written, and how many removed."""
    held = writer.held("Concept", "digest")
    digests = {concept: unit.digest for concept, unit in projection.units.items()}
    changed = [projection.units[one] for one, digest in digests.items() if held.get(one) != digest]
    gone = [{"id": concept, "digest": ""} for concept in held if concept not in digests]
    writer.each(gone, _SET_DIGEST)
    writer.each([unit.concept for unit in changed if unit.concept.id in held], _SET_CONCEPT)
    writer.each([unit.concept for unit in changed if unit.concept.id not in held], _ADD_CONCEPT)
    done, report = 0, progress.get()
    for units in batches(changed):
        _send_edges(writer, units, held)
        writer.each([{"id": u.concept.id, "digest": digests[u.concept.id]} for u in units], _SET_DIGEST)
        done += len(units)
        if report:
            report("Pushing", done, len(changed))
    _send_names(writer, domain, projection.names)
    # Last, when no concept that counts as written has an edge to them.
    writer.each(gone, "MATCH (c:Concept {id: row.id}) DETACH DELETE c")
    return len(changed), len(gone)


def _send_edges(writer: _Writer, units: Sequence[Unit], held: Mapping[str, str]) -> None:
    rewritten = [{"source": unit.concept.id} for unit in units if unit.concept.id in held]
    for kind in ("Edge", "Wants", "Publishes"):
        writer.each(rewritten, _CONCEPT + f"MATCH (c)-[e:{kind}]->() DELETE e")
    writer.each([row for unit in units for row in unit.edges], _ADD_EDGE)
    wants = [row for unit in units for row in unit.wants]
    writer.to_exports(wants, ":Wants {rel: row.rel, record: row.record}")
    writer.to_exports([row for unit in units for row in unit.exports], ":Publishes")


def _send_names(writer: _Writer, domain: str, names: Mapping[str, str]) -> None:
    held = writer.held("Name", "record")
    changed = [
        {"id": one, "domain": domain, "record": new} for one, new in names.items() if held.get(one) != new
    ]
    writer.each([row for row in changed if row["id"] in held], _SET_NAME)
    writer.each([row for row in changed if row["id"] not in held], _ADD_NAME)
    writer.each([name for name in held if name not in names], "MATCH (n:Name {id: row}) DELETE n")
