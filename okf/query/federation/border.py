"""What a bundle wants from other repositories, and what it publishes to them.

Each is a function of one repository alone. An edge crosses wherever another repository publishes a wanted
name, and is `inferred` where several do.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, msgpack

from okf.bundle.cache import cache_file, program_digest
from okf.bundle.files import write_atomically
from okf.code.analysis import Analysis
from okf.code.offers import Alias
from okf.code.publishing import Packages, offers_of, published_packages
from okf.format.names import FEDERATED, ConceptId, Name
from okf.query.view import BundleView
from okf.read.files import FileGraph

T = TypeVar("T")


class Wanted(Struct, frozen=True, array_like=True):
    """An edge whose target lies elsewhere. The first of `names` that is known decides.

    A name is one that another bundle publishes (see `okf.code.facts.Want`) or, for a written link, one of
    `okf.format.names.in_member`.
    """

    concept: ConceptId
    rel: str
    names: tuple[Name, ...]
    basis: str
    facts: dict[str, Any] = {}


class Published(Struct, frozen=True, array_like=True, gc=False):
    """A name may stand for several concepts, such as a module and its declaration file, or for none.

    `holders` are where its members are published (see `okf.code.offers.Alias`).
    """

    concepts: tuple[ConceptId, ...] = ()
    holders: tuple[Name, ...] = ()


def wanted(view: BundleView) -> list[Wanted]:
    """Ids have no prefix. The source is read as it is now, so a stale layer may lack some of them."""
    return wanted_by_links(view) + wanted_by_code(view)


def wanted_by_links(view: BundleView) -> list[Wanted]:
    return _remembered(view, "links", view.listing.digest, list[Wanted], lambda: list(_links(view)))


def wanted_by_code(view: BundleView) -> list[Wanted]:
    if not view.layout.has_code:
        return []
    digest = view.source.survey.tree().digest
    return _remembered(view, "wanted", digest, list[Wanted], lambda: view.source.with_analysis(_imports))


def published(view: BundleView) -> dict[Name, Published]:
    """Ids are as in `wanted`. `okf.query.federation.matching.meaning` reads it."""
    if not view.layout.has_code:
        return {}
    tree = view.source.survey.tree()
    packages = published_packages(view.layout, tree.stamps)

    def compute() -> dict[Name, Published]:
        return view.source.with_analysis(lambda analysis: _offers(analysis, packages))

    return _remembered(view, "published", (tree.digest, packages), dict[Name, Published], compute)


def _offers(analysis: Analysis, packages: Packages) -> dict[Name, Published]:
    naming, found = analysis.naming(), dict[Name, Published]()
    for one in offers_of(analysis, packages):
        held = found.get(one.name, Published())
        if isinstance(one, Alias):
            found[one.name] = Published(held.concepts, held.holders + one.holders)
        else:
            found[one.name] = Published((*held.concepts, naming.concept(one.path, one.symbol)), held.holders)
    return found


def _imports(analysis: Analysis) -> list[Wanted]:
    """A reference is left out where a closer tie says more."""
    naming, found = analysis.naming(), []
    for path, wants in analysis.wants():
        tied = {(want.source, want.names) for want in wants if want.rel != "references"}
        found += [
            Wanted(naming.concept(path, want.source), want.rel, want.names, want.basis)
            for want in wants
            if want.rel != "references" or (want.source, want.names) not in tied
        ]
    return found


def _links(view: BundleView) -> Iterator[Wanted]:
    files = FileGraph(view.layout, view.ladder)  # as on disk, whatever is laid over the view
    for record in files.all_records():
        for link in record.links:
            if link.targets and link.targets[0].startswith(FEDERATED):
                sources = files.meant_by(link.sources) if link.sources else [record.node]
                if len(sources) == 1 and sources[0].type != "Edge":
                    yield Wanted(sources[0].id, link.rel, link.targets, link.basis, link.facts or {})


def _remembered(view: BundleView, name: str, key: object, shape: type[T], compute: Callable[[], T]) -> T:
    """The result of `compute`, from the cache for as long as `key` is the same."""
    version = program_digest("code", "format", "query/federation")
    head, name = msgpack.encode(repr((version, view.layout.settings.code, key))), f"border-{name}.msgpack"
    with suppress(OSError, msgspec.DecodeError):
        if (held := cache_file(view.layout, name).read_bytes()).startswith(head):
            return msgpack.decode(held[len(head) :], type=shape)
    found = compute()
    with suppress(OSError):
        write_atomically(cache_file(view.layout, name), head + msgpack.encode(found))
    return found
