"""A view of the members of a workspace, each read through its own index."""

import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from okf.bundle.layout import Layout
from okf.code.source import Freshness
from okf.code.survey import survey
from okf.errors import InputError, OkfError, RefusedError
from okf.format.model import Node
from okf.format.names import ConceptId, qualified
from okf.ontology.ontology import ConceptType, Ontology
from okf.query.federation.crossings import Crossings
from okf.query.federation.graph import FederatedGraph
from okf.query.federation.workspace import member_at, member_layout, read_workspace
from okf.query.results import MemberState, Provenance
from okf.query.view import BundleView, ReadOptions, View
from okf.read.index import INDEX_VERSION

_FILES_PER_MEMBER = 10
_OTHER_FILES = 100


class FederatedView(View):
    """`missing` says why each member that could not be opened was not."""

    def __init__(
        self,
        views: Mapping[str, BundleView],
        missing: Mapping[str, str],
        home: str,
        gone: Sequence[Node] = (),
    ) -> None:
        self.views = views
        self.members = sorted({*views, *missing})
        self.home = home
        self._missing = missing
        self.crossings = Crossings(views, gone)
        graph = FederatedGraph({name: view.graph for name, view in views.items()}, self.crossings)
        families = {name: one for view in views.values() for name, one in view.ontology.families.items()}
        super().__init__(graph, Ontology(families.values()), self._current_provenance)

    def within(self, member: str) -> View:
        return self.views.get(member, self)

    def unreadable(self) -> Mapping[str, str]:
        return {
            qualified(member, path): cause
            for member, view in self.views.items()
            for path, cause in view.unreadable().items()
        }

    def type_of(self, node: Node) -> ConceptType | None:
        return self.views[node.member].type_of(node) if node.member else super().type_of(node)

    def stale(self, nodes: Collection[Node]) -> set[ConceptId]:
        return {
            qualified(member, concept)
            for member, own in self.apart(nodes).items()
            for concept in self.views[member].stale(own)
        }

    def lines(self, nodes: Collection[Node]) -> dict[ConceptId, int]:
        return {
            qualified(member, concept): line
            for member, own in self.apart(nodes).items()
            for concept, line in self.views[member].lines(own).items()
        }

    def apart(self, nodes: Collection[Node]) -> dict[str, list[Node]]:
        """Each member's nodes, as its own view has them."""
        own: dict[str, list[Node]] = {}
        for node in nodes:
            own.setdefault(node.member, []).append(node.in_member(""))
        return own

    def with_change(self, home: BundleView, gone: Sequence[Node]) -> "FederatedView":
        """With this view of the home member, which still has the code that a change has removed."""
        removed = [node.in_member(self.home) for node in gone]
        return FederatedView({**self.views, self.home: home}, self._missing, self.home, removed)

    def _current_provenance(self) -> Provenance:
        each = {name: view.provenance for name, view in self.views.items()}
        members = [
            MemberState(name, each[name].freshness, each[name].commit)
            if name in each
            else MemberState(name, "missing", None, self._missing[name])
            for name in self.members
        ]
        states = {member.state for member in members}
        freshness: Freshness = "stale" if "stale" in states else "fresh" if states == {"fresh"} else "unknown"
        engine = "+".join(sorted({one.engine for one in each.values()}))
        return Provenance(None, INDEX_VERSION, engine, freshness, members)


def open_workspace(
    file: Path, here: Layout | None, options: ReadOptions | None = None
) -> AbstractContextManager[FederatedView]:
    """If `here` is a member, a REF without a prefix is looked for there first, and a diff is of it."""
    members = read_workspace(file)
    return open_federation(members, options, home=member_at(members, here) if here else "")


@contextmanager
def open_federation(
    members: Mapping[str, Path], options: ReadOptions | None = None, *, home: str = ""
) -> Iterator[FederatedView]:
    """The members as they are at this moment. One that cannot be opened is named, and fails no read."""
    options = options or ReadOptions()
    if options.engine == "fts":
        raise InputError("usage", "--engine fts ranks within one bundle, so it cannot search a workspace")
    _allow_open_files(_OTHER_FILES + _FILES_PER_MEMBER * len(members))
    with ExitStack() as stack:
        views, missing, names = {}, {}, dict[Path, str]()
        for name, folder in members.items():
            try:
                layout = member_layout(folder)
                if (first := names.setdefault(layout.root, name)) != name:
                    raise InputError("bad-config", f"it is the same bundle as {first}")
                seen = survey(layout)
                seen.tree()
                only = tuple(glob.removeprefix(qualified(name, "")) for glob in options.only)
                views[name] = stack.enter_context(closing(BundleView(seen, replace(options, only=only))))
            except (OkfError, OSError) as error:
                missing[name] = str(error)
        if not views:
            causes = [f"{name}: {cause}" for name, cause in missing.items()]
            raise InputError("missing-member", "no member of the workspace can be read:", causes)
        view = FederatedView(views, missing, home)
        if options.require_fresh and (notes := view.provenance.notes()):
            raise RefusedError("not-fresh", " ".join(notes))
        yield view


def _allow_open_files(count: int) -> None:
    """Each member keeps its databases open, and a usual soft limit is reached with a few dozen of them."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < count:
            with suppress(OSError, ValueError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (min(count, hard) if hard >= 0 else count, hard))
