"""A view of a store. Where there is a checkout of one domain, its cards have lines and its packs source."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager

from msgspec.structs import replace

from okf.bundle.globs import matcher
from okf.bundle.layout import Layout
from okf.code.source import Freshness
from okf.code.survey import survey
from okf.errors import InputError, RefusedError
from okf.format.model import Node
from okf.format.names import ConceptId
from okf.ontology.family import decode_family
from okf.ontology.ontology import Ontology, load_ontology
from okf.query.results import MemberState, Provenance
from okf.query.stale_checks import has_expired
from okf.query.view import BundleView, ReadOptions, View
from okf.read.confined import ConfinedGraph
from okf.read.graph import Graph
from okf.read.index import INDEX_VERSION
from okf.stores.domains import Domain, domains_of, is_committed, read_domains
from okf.stores.driver import Driver, connect
from okf.stores.graph import StoreGraph
from okf.stores.home import HomeGraph


class StoreProvenance(Provenance, frozen=True):
    def notes(self) -> list[str]:
        behind = [one for one in self.members or () if one.problem]
        return [f"The store's {one.name} is not current: {one.problem}." for one in behind]


class StoreView(View):
    """`checkout` is of the domain `home`."""

    def __init__(
        self,
        driver: Driver,
        domains: Mapping[str, Domain],
        home: str,
        checkout: BundleView | None,
        options: ReadOptions,
    ) -> None:
        self.members, self.home = domains, home
        self._driver, self._domains, self._checkout = driver, domains, checkout
        self._matches = matcher(options.only or ("**",))
        self._whole = StoreGraph(driver, domains)
        graph: Graph = self._whole
        if home:
            graph = HomeGraph(self._whole, home, domains)
        if options.only:
            graph = ConfinedGraph(graph, self._matches, checkout.layout.prefix if checkout else "")
        self.at_opening = _provenance(driver.engine, domains, home, checkout)
        super().__init__(graph, _ontology(domains, home), self._current_provenance)
        self._elsewhere = View(graph, self.ontology, self._current_provenance)
        if checkout:
            self.layout, self.source = checkout.layout, checkout.source

    def within(self, member: str) -> View:
        return self if member in ("", self.home) else self._elsewhere

    def suggestible(self, member: str) -> list[Node]:
        """One domain at most, since a store is too large to fetch."""
        member = member or self.home
        nodes = [node.in_member("") if member == self.home else node for node in self._whole.nodes_of(member)]
        return list(self.graph.nodes([node.id for node in nodes]).values())

    def code_dir(self, member: str) -> str | None:
        domain = self._domains.get(member or self.home)
        return domain.code_dir if domain else None

    def shows(self, path: str) -> bool:
        return self._matches(path)

    def stale(self, nodes: Collection[Node]) -> set[ConceptId]:
        """Without a checkout, only dates can tell."""
        expired = {node.id for node in nodes if has_expired(node)}
        return expired | self._checkout.stale(_own(nodes)) if self._checkout else expired

    def lines(self, nodes: Collection[Node]) -> dict[ConceptId, int]:
        return super().lines(_own(nodes))

    def _current_provenance(self) -> Provenance:
        """Nothing stops a push during a read, which may then have seen part of it."""
        now = read_domains(self._driver)
        if now == self._domains:
            return self.at_opening
        changed = {name for name in {*now, *self._domains} if now.get(name) != self._domains.get(name)}
        members = [one for one in self.at_opening.members or () if one.name not in changed]
        members += [
            MemberState(name, "stale", None, "it changed during this read. Try again") for name in changed
        ]
        return replace(self.at_opening, freshness="stale", members=sorted(members, key=lambda one: one.name))


@contextmanager
def open_store_view(url: str, layout: Layout | None, options: ReadOptions | None = None) -> Iterator[View]:
    """The domain that was pushed from `layout`, or else a store's only domain, has ids without a prefix."""
    options = options or ReadOptions()
    if options.engine not in (None, "auto"):
        raise InputError("usage", "--engine chooses how files are read, so it does not go with --store")
    with connect(url) as driver, ExitStack() as stack:
        domains = read_domains(driver)
        if not domains:
            raise InputError("no-store", "the store is empty. Run `okf store push`")
        own = layout and next(iter(domains_of(layout, domains.values())), None)
        if layout and not own and options.require_fresh:
            raise RefusedError("not-fresh", "this repository is not in the store. Run `okf store push`")
        checkout = (
            stack.enter_context(closing(BundleView(survey(layout), options))) if layout and own else None
        )
        home = own.name if own else next(iter(domains)) if len(domains) == 1 and not layout else ""
        view = StoreView(driver, domains, home, checkout, options)
        if options.require_fresh:
            _refuse_unless_fresh(view.at_opening)
        yield view
        if options.require_fresh:
            _refuse_unless_fresh(view.provenance)


def _refuse_unless_fresh(provenance: Provenance) -> None:
    if notes := provenance.notes():
        raise RefusedError("not-fresh", " ".join(notes))


def _own(nodes: Collection[Node]) -> list[Node]:
    return [node for node in nodes if not node.member]


def _ontology(domains: Mapping[str, Domain], home: str) -> Ontology:
    """Where two domains have a family of one name, the home domain's counts."""
    ordered = sorted(domains.values(), key=lambda domain: domain.name == home)
    own = [decode_family(text.encode(), domain.name) for domain in ordered for text in domain.families]
    return Ontology({**load_ontology().families, **{family.name: family for family in own}}.values())


def _provenance(
    engine: str, domains: Mapping[str, Domain], home: str, checkout: BundleView | None
) -> Provenance:
    members = []
    for name, domain in domains.items():
        problem = domain.fault or (_difference(domain, checkout) if checkout and name == home else None)
        members.append(MemberState(name, "stale" if problem else "fresh", domain.commit, problem))
    freshness: Freshness = "stale" if any(one.problem for one in members) else "fresh"
    return StoreProvenance(domains[home].commit if home else None, INDEX_VERSION, engine, freshness, members)


def _difference(domain: Domain, checkout: BundleView) -> str | None:
    """How a checkout differs from what was pushed."""
    commit = checkout.source.survey.commit()
    if commit != domain.commit:
        there, here = ((one or "no commit")[:10] for one in (domain.commit, commit))
        return f"it is at {there}, and this checkout at {here}. Run `okf store push`"
    is_untouched = domain.listing == str(checkout.listing.digest)
    if not (is_untouched or (domain.committed and is_committed(checkout.layout))):
        return "uncommitted changes set this checkout apart from it. Run `okf store push`"
    if checkout.freshness == "stale":
        return "the source has changed. Run `okf sync`, then `okf store push`"
    return None
