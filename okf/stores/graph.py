"""The Graph of a store: all its domains, with ids of the form `domain:id`."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from msgspec import json

from okf.errors import InputError
from okf.format.fences import split_file
from okf.format.model import Document, Edge, Node
from okf.format.names import FEDERATED, ConceptId, Name, by_id, in_member, member_of, qualified
from okf.query.federation.border import Wanted
from okf.read.files import merge_edges
from okf.read.graph import Text
from okf.stores.driver import Driver, batches
from okf.stores.rows import Stored

_CONCEPT = "MATCH (c:Concept {id: key}) WITH key, c "
_EXPORT = "MATCH (x:Export {id: key}) WITH key, x "
_EDGE = "e.rel, e.basis, e.facts"
_SEARCHED = "toLower(c.title + ' ' + c.description + ' ' + c.tags + ' ' + c.text)"
_decode_stored = json.Decoder(Stored).decode
_decode_wanted = json.Decoder(Wanted).decode


class StoreGraph:
    """An edge between domains is found when it is read, so the order of pushes does not matter."""

    def __init__(self, driver: Driver, domains: Collection[str]) -> None:
        self._driver = driver
        self._domains = domains
        self._stored: dict[ConceptId, Stored | None] = {}
        self._answering: dict[Name, list[ConceptId]] = {}
        self._publishing: dict[Name, list[ConceptId]] = {}

    def nodes(self, concepts: Collection[ConceptId]) -> Mapping[ConceptId, Node]:
        return {stored.node.id: stored.node for stored in self._records(concepts)}

    def named(self, names: Collection[Name]) -> Mapping[Name, Sequence[Node]]:
        """A name of `okf.format.names.in_member` is asked of that domain, and any other of them all."""
        keys = {
            name: [name] if name.startswith(FEDERATED) else [in_member(one, name) for one in self._domains]
            for name in names
        }
        self._look_up({key for listed in keys.values() for key in listed})
        ids = {name: sorted(one for key in keys[name] for one in self._answering[key]) for name in keys}
        nodes = self.nodes({one for listed in ids.values() for one in listed})
        return {name: [nodes[one] for one in listed if one in nodes] for name, listed in ids.items()}

    def edges_from(self, concepts: Collection[ConceptId]) -> list[Edge]:
        inside = self._each(concepts, _CONCEPT + "MATCH (c)-[e:Edge]->(o)", f"c.id, o.id, {_EDGE}")
        wants = self._wants(concepts, _CONCEPT + "MATCH (c)-[w:Wants]->()")
        return merge_edges([*map(_edge, inside), *self._met(wants)])

    def edges_to(self, concepts: Collection[ConceptId], *, derived: bool = True) -> list[Edge]:
        match = _CONCEPT + "MATCH (c)<-[e:Edge]-(o)" + " WHERE NOT e.derived" * (not derived)
        inside = self._each(concepts, match, f"o.id, c.id, {_EDGE}")
        records = self._records(concepts)
        names = [in_member(one.node.member, name) for one in records for name in one.names]
        names += [name for one in records for name in one.exports if derived]
        crossing = self._met(self._wants(names, _EXPORT + "MATCH (x)<-[w:Wants]-(c)"))
        targets = set(concepts)
        return merge_edges([*map(_edge, inside), *(edge for edge in crossing if edge.target in targets)])

    def document(self, concept: ConceptId) -> Document:
        from okf.format.frontmatter import parse_envelope

        envelope = parse_envelope(self._file(concept))
        return Document(envelope.fields or {}, envelope.body)

    def body(self, concept: ConceptId) -> str:
        return split_file(self._file(concept)).body

    def texts(self, terms: Sequence[str]) -> Iterable[Text]:
        wanted = {f"term{at}": term for at, term in enumerate(filter(None, terms))}
        tests = [f"({_SEARCHED} CONTAINS ${key} OR c.folded CONTAINS ${key})" for key in wanted]
        match = f"MATCH (c:Concept) WHERE {' AND '.join(tests) or 'true'}"
        for record, text in self._driver.read(match, "c.record, c.text", **wanted):
            node, body = self._keep(record).node, split_file(text.encode()).body
            yield Text(node.id, node.type, node.title, node.description, "\n".join(node.tags), body)

    def all_nodes(self) -> list[Node]:
        rows = self._driver.read("MATCH (c:Concept)", "c.record")
        return sorted((self._keep(record).node for (record,) in rows), key=lambda node: node.id)

    def nodes_of(self, domain: str) -> list[Node]:
        rows = self._driver.read("MATCH (c:Concept) WHERE c.domain = $domain", "c.record", domain=domain)
        return sorted((self._keep(record).node for (record,) in rows), key=lambda node: node.id)

    def all_edges(self) -> list[Edge]:
        return self.edges_from([node.id for node in self.all_nodes()])

    def _each(self, keys: Iterable[str], match: str, columns: str) -> list[list[str]]:
        statement = f"UNWIND $keys AS key {match}"
        found = (self._driver.read(statement, columns, keys=batch) for batch in batches(sorted(set(keys))))
        return [row for rows in found for row in rows]

    def _keep(self, record: str) -> Stored:
        stored = _decode_stored(record)
        self._stored[stored.node.id] = stored
        return stored

    def _records(self, concepts: Collection[ConceptId]) -> list[Stored]:
        unknown = [concept for concept in concepts if concept not in self._stored]
        rows = self._each(unknown, _CONCEPT, "c.record")
        self._stored |= dict.fromkeys(unknown)
        for (record,) in rows:
            self._keep(record)
        return [stored for concept in concepts if (stored := self._stored[concept])]

    def _file(self, concept: ConceptId) -> bytes:
        for (text,) in self._each([concept], _CONCEPT, "c.text"):
            return text.encode()
        raise InputError("unknown-reference", f"the store has no concept {concept}")

    def _look_up(self, keys: Collection[Name]) -> None:
        found = {key: _by_own_id(key) for key in keys if key not in self._answering}
        for key, concepts in self._each(found, "MATCH (n:Name {id: key})", "n.id, n.concepts"):
            found[key] += json.decode(concepts)
        self._answering |= found

    def _wants(self, keys: Iterable[str], match: str) -> list[tuple[str, Wanted]]:
        rows = {(domain, want) for domain, want in self._each(keys, match, "c.domain, w.wanted")}
        return [(domain, _decode_wanted(want)) for domain, want in sorted(rows)]

    def _met(self, wants: Sequence[tuple[str, Wanted]]) -> list[Edge]:
        names = {name for _, want in wants for name in want.names}
        linked = self.named([name for name in names if name.startswith(FEDERATED)])
        found: dict[Name, list[ConceptId]] = {
            n: [] for n in names - linked.keys() if n not in self._publishing
        }
        for name, concept in self._each(found, _EXPORT + "MATCH (x)<-[p:Publishes]-(c)", "x.id, c.id"):
            found[name].append(concept)
        self._publishing |= found
        written = [edge for domain, w in wants if w.names[0] in linked for edge in _linked(domain, w, linked)]
        imported = [e for domain, w in wants if w.names[0] not in linked for e in self._imported(domain, w)]
        return written + sorted(imported, key=lambda edge: edge.basis == "inferred")

    def _imported(self, domain: str, want: Wanted) -> list[Edge]:
        """Where several domains publish the name, which of them is installed is a guess."""
        for name in want.names:
            if targets := [one for one in self._publishing[name] if domain_in(one) != domain]:
                basis = want.basis if len(set(map(domain_in, targets))) == 1 else "inferred"
                return [Edge(qualified(domain, want.concept), target, want.rel, basis) for target in targets]
        return []


def domain_in(concept: ConceptId) -> str:
    return concept.partition(":")[0]


def _by_own_id(key: Name) -> list[ConceptId]:
    domain, name = member_of(key)
    return [qualified(domain, name.removeprefix(by_id("")))] if name.startswith(by_id("")) else []


def _edge(row: Sequence[str]) -> Edge:
    source, target, rel, basis, facts = row
    if not facts:
        return Edge(source, target, rel, basis)
    own = Edge(source.partition(":")[2], target.partition(":")[2], rel, basis, json.decode(facts))
    return own.in_member(domain_in(source))


def _linked(domain: str, link: Wanted, answers: Mapping[Name, Sequence[Node]]) -> Iterator[Edge]:
    meant = next(filter(None, (answers.get(name) for name in link.names)), ())
    if len(meant) == 1 and meant[0].type != "Edge":
        edge = Edge(link.concept, "", link.rel, link.basis, link.facts).in_member(domain)
        yield Edge(edge.source, meant[0].id, edge.rel, edge.basis, edge.facts)
