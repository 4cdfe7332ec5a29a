"""From a harvest to the changes that bring the bundle in line with it."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from okf.bundle.reconcile import Plan, reconcile
from okf.capture.harvest import Fact, Harvest, Tie
from okf.capture.inputs import Inputs
from okf.format.draft import Claim, Draft
from okf.format.markdown import code_span, escape, link_to, one_line, prose, relative_url, shorten
from okf.format.model import Node
from okf.format.names import ConceptId, fold, is_catalog
from okf.format.portable import portable_stem, slug, suffix_for
from okf.format.secrets import redact
from okf.ontology.ontology import ConceptType

_KEYS = frozenset(("type", "family", "title", "description", "source_file"))
_DESCRIPTION_LENGTH = 300


class Capture(NamedTuple):
    """`keys` and `rels` are all that its facts may have. Any others in its files are people's."""

    name: str
    keys: tuple[str, ...]
    rels: tuple[str, ...]

    @property
    def claim(self) -> Claim:
        return Claim(f"process:okf-capture-{self.name}", _KEYS.union(self.keys), frozenset(self.rels))


class Gathered(NamedTuple):
    """`covers` says of a source file whether this run would have found all that it holds.

    With `keys_are_local`, the same key from a file that is not covered is another concept, which stays.
    """

    capture: Capture
    harvest: Harvest
    covers: Callable[[str], bool] = lambda _source: True
    keys_are_local: bool = False


def plan_capture(inputs: Inputs, gathered: Gathered) -> Plan:
    """A concept that an earlier run made from a file which this run covers, and that is gone, is removed."""
    claim, harvest = gathered.capture.claim, gathered.harvest
    present = _written_files(inputs)
    nodes = inputs.graph.nodes(list(present))
    ours = {concept for concept, node in nodes.items() if node.generated_by == claim.actor}

    def is_gone(concept: ConceptId) -> bool:
        source = str(inputs.graph.document(concept).frontmatter.get("source_file", ""))
        return source not in harvest.failed and gathered.covers(source)

    # An unreadable file may be this capture's own, with conflict markers that reconcile can heal.
    free = set(filter(is_gone, ours)) if gathered.keys_are_local else ours
    places = _places(inputs, gathered, {fold(concept) for concept in nodes.keys() - free})
    placed = set(places.values())
    existing = {concept for concept in ours - placed if is_gone(concept)} | (present & placed)
    drafts = [_draft(inputs, fact, places) for fact in places]
    return reconcile(inputs.layout, claim, drafts, {concept + ".md" for concept in existing})


def _written_files(inputs: Inputs) -> set[ConceptId]:
    code = inputs.layout.settings.code.dir + "/" if inputs.layout.has_code else "/"
    folders = [folder for folder in inputs.listing.folders if not f"{folder}/".startswith(code)]
    return {path[:-3] for path in inputs.listing.paths(folders) if not is_catalog(path[:-3])}


def _kind(inputs: Inputs, fact: Fact) -> ConceptType:
    # A bundle's own family may reuse a name, and comes first; a capture means okf's.
    return inputs.ontology.types_named(fact.type)[-1]


def _places(inputs: Inputs, gathered: Gathered, taken: set[str]) -> dict[Fact, ConceptId]:
    """Facts that want the same path, or a path that is someone else's, each take a suffix."""
    wanted = {
        fact: f"{_kind(inputs, fact).catalog}/{portable_stem(slug(redact(fact.key)) or 'untitled')}"
        for fact in gathered.harvest.facts.values()
    }
    counts = Counter(wanted.values())
    for fact, place in wanted.items():
        if counts[place] > 1 or place in taken:
            source = fact.source if gathered.keys_are_local else ""
            wanted[fact] += suffix_for(f"{fact.type} {fact.key}{source}")
    return wanted


def _draft(inputs: Inputs, fact: Fact, places: Mapping[Fact, ConceptId]) -> Draft:
    concept, kind = places[fact], _kind(inputs, fact)
    title, description = one_line(redact(fact.title)), one_line(redact(fact.description))
    fields: dict[str, Any] = {"type": kind.name}
    if ":" in fact.type:
        fields["family"] = kind.family
    fields["title"] = title
    if description:
        fields["description"] = shorten(description, _DESCRIPTION_LENGTH)
    fields |= {key: _redacted(value) for key, value in fact.fields.items() if value not in (None, "", [])}
    ties: dict[tuple[str, ConceptId], Tie] = {}
    for tie in sorted(fact.ties, key=lambda tie: tie.basis == "inferred"):
        ties.setdefault((tie.rel, tie.target.id if isinstance(tie.target, Node) else places[tie.target]), tie)
    ties = dict(sorted(ties.items(), key=lambda item: item[0]))
    links = [
        {"target": f"/{target}.md", "rel": rel, "basis": tie.basis} for (rel, target), tie in ties.items()
    ]
    parts = [
        f"# {escape(title)}",
        redact(fact.body).strip() or prose(description),
        _source(inputs, concept, fact),
    ]
    block = "\n\n".join(filter(None, [*parts, *_links(concept, ties)]))
    return Draft(concept, {**fields, "source_file": fact.source, "links": links}, block)


def _redacted(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_redacted(item) for item in value]
    if isinstance(value, dict):
        return {key: _redacted(item) for key, item in value.items()}
    return redact(value) if isinstance(value, str) else value


def _source(inputs: Inputs, concept: ConceptId, fact: Fact) -> str:
    if not inputs.has(fact.source):
        return f"Source: {code_span(fact.source)}"
    to_repository = "../" * len(inputs.layout.root.relative_to(inputs.layout.repository).parts)
    return f"Source: [{code_span(fact.source)}]({relative_url(concept, to_repository + fact.source)})"


def _links(concept: ConceptId, ties: Mapping[tuple[str, ConceptId], Tie]) -> Iterator[str]:
    if ties:
        yield "## Links"
    for (rel, target), tie in ties.items():
        title = redact(tie.target.title)
        label = code_span(title) if isinstance(tie.target, Node) and tie.target.code else escape(title)
        yield f"- {escape(rel)} {link_to(concept, target, label)}" + " (inferred)" * (tie.basis == "inferred")
