"""The Graph of a store: all its domains, with ids of the form `domain:id`."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from itertools import zip_longest

from msgspec import json

from okf.errors import InputError
from okf.format.fences import split_file
from okf.format.model import Document, Edge, Node
from okf.format.names import FEDERATED, ConceptId, Name, by_id, in_member, member_of, qualified
from okf.query.federation.border import Published
from okf.query.federation.matching import imported, linked, meaning, package_of
from okf.read.files import merge_edges
from okf.read.graph import Text
from okf.stores.domains import Domain
from okf.stores.driver import Driver, Fetch, batches
from okf.stores.rows import Answer, Stored, StoredEdge, StoredWant, key_of

_WRITTEN = " WHERE NOT e.derived"
_SEARCHED = "toLower(c.title + ' ' + c.description + ' ' + c.tags + ' ' + c.text)"
_decode_stored = json.Decoder(Stored).decode
_decode_answer = json.Decoder(Answer).decode
_decode_edge = json.Decoder(StoredEdge).decode
_decode_want = json.Decoder(StoredWant).decode


class StoreGraph:
    """An edge between domains is found when it is read, so the order of pushes does not matter."""

    def __init__(self, driver: Driver, domains: Mapping[str, Domain]) -> None:
        self._driver = driver
        self._domains = domains
        self._publishers: dict[str, list[str]] = {}
        for domain in domains.values():
            for package in domain.packages:
                self._publishers.setdefault(package, []).append(domain.name)
        self._stored: dict[ConceptId, Stored | None] = {}
        self._answers: dict[Name, Published | None] = {}

    def nodes(self, concepts: Collection[ConceptId]) -> Mapping[ConceptId, Node]:
        return {stored.node.id: stored.node for stored in self._records(concepts)}

    def named(self, names: Collection[Name]) -> Mapping[Name, Sequence[Node]]:
        """A name of `okf.format.names.in_member` is asked of that domain, and any other of them all."""
        keys = {
            name: [name] if name.startswith(FEDERATED) else [in_member(one, name) for one in self._domains]
            for name in names
        }
        self._look_up({key for listed in keys.values() for key in listed})
        ids = {name: sorted(one for key in keys[name] for one in self._answering(key)) for name in keys}
        nodes = self.nodes({one for listed in ids.values() for one in listed})
        return {name: [nodes[one] for one in listed if one in nodes] for name, listed in ids.items()}

    def edges_from(self, concepts: Collection[ConceptId], *, derived: bool = True) -> list[Edge]:
        wanting = [
            one.node.id
            for one in self._records(concepts)
            if any(not package or (derived and package in self._publishers) for package in one.wanted)
        ]
        inside, wants = self._fetch(
            Fetch("Concept", list(concepts), "-[e:Edge]->()" + _WRITTEN * (not derived)),
            Fetch("Concept", wanting, "-[e:Wants]->()"),
        )
        return merge_edges([*map(_edge, inside), *self._met(wants)])

    def edges_to(self, concepts: Collection[ConceptId], *, derived: bool = True) -> list[Edge]:
        records, targets = self._records(concepts), set(concepts)
        exports = [in_member(one.node.member, name) for one in records for name in one.names]
        exports += [export for one in records for export in one.exports if derived]
        inside, wants = self._fetch(
            Fetch("Concept", list(concepts), "<-[e:Edge]-()" + _WRITTEN * (not derived)),
            Fetch("Export", exports, "<-[e:Wants]-()"),
        )
        return merge_edges([*map(_edge, inside), *(e for e in self._met(wants) if e.target in targets)])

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

    def _fetch(self, *fetches: Fetch) -> list[list[str]]:
        found: list[list[str]] = [[] for _ in fetches]
        keys = [sorted(set(map(key_of, one.ids))) for one in fetches]
        for batch in zip_longest(*map(batches, keys), fillvalue=()):
            parts = [one._replace(ids=ids) for one, ids in zip(fetches, batch, strict=True)]
            for records, more in zip(found, self._driver.records(parts), strict=True):
                records += more
        return found

    def _keep(self, record: str) -> Stored:
        stored = _decode_stored(record)
        self._stored[stored.node.id] = stored
        return stored

    def _records(self, concepts: Collection[ConceptId]) -> list[Stored]:
        unknown = [concept for concept in concepts if concept not in self._stored]
        (records,) = self._fetch(Fetch("Concept", unknown))
        self._stored |= dict.fromkeys(unknown)
        for record in records:
            self._keep(record)
        return [stored for concept in concepts if (stored := self._stored[concept])]

    def _file(self, concept: ConceptId) -> bytes:
        for (text,) in self._driver.read("MATCH (c:Concept {id: $id})", "c.text", id=key_of(concept)):
            return text.encode()
        raise InputError("unknown-reference", f"the store has no concept {concept}")

    def _look_up(self, keys: Collection[Name]) -> None:
        unknown = [key for key in keys if key not in self._answers]
        found = map(_decode_answer, self._fetch(Fetch("Name", unknown))[0])
        self._answers |= dict.fromkeys(unknown) | {one.name: one.meant for one in found}

    def _answering(self, key: Name) -> list[ConceptId]:
        domain, name = member_of(key)
        own = [name.removeprefix(by_id(""))] * name.startswith(by_id(""))
        return [qualified(domain, one) for one in (*own, *(self._answers[key] or Published()).concepts)]

    def _met(self, records: Iterable[str]) -> list[Edge]:
        wants = [_decode_want(record) for record in sorted(set(records))]
        links = [(domain, want) for domain, want in wants if want.names[0].startswith(FEDERATED)]
        answers = self.named({name for _, link in links for name in link.names})
        written = [
            edge
            for domain, link in links
            for edge in linked(domain, link, next(filter(None, map(answers.get, link.names)), ()))
        ]
        return written + imported(wants, self._meant({name for _, want in wants for name in want.names}), {})

    def _meant(self, names: Collection[Name]) -> dict[Name, list[ConceptId]]:
        """Each round fetches all that the rule asked for in the round before, until it has what it asks."""
        unknown: set[Name] = set()

        def offer(domain: str, name: Name) -> Published | None:
            if (key := in_member(domain, name)) not in self._answers:
                unknown.add(key)
            return self._answers.get(key)

        while True:
            meant = {
                name: [
                    qualified(domain, concept)
                    for domain in self._publishers.get(package_of(name), ())
                    for concept in meaning(name, partial(offer, domain))
                ]
                for name in names
            }
            if not unknown:
                return meant
            self._look_up(unknown)
            unknown.clear()


def _edge(record: str) -> Edge:
    return Edge(*_decode_edge(record))
