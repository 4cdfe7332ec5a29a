"""One writer's change to a bundle: gathered, held to the rules, then written whole or not at all."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial

from okf.bundle.files import read_if_present
from okf.bundle.journal import apply_together, undo_unfinished
from okf.bundle.layout import Layout
from okf.bundle.lock import write_lock
from okf.bundle.sparse import refuse_part_of_bundle
from okf.bundle.walk import Listing, sweep
from okf.code.anchors import anchor_in
from okf.errors import InputError
from okf.format.concept import Concept, parse_concept
from okf.format.model import Node
from okf.format.names import ConceptId, fold, folder_of
from okf.format.problems import UnreadableError
from okf.query.view import BundleView, open_view
from okf.write.actors import actor_for
from okf.write.ownership import Ownership
from okf.write.rules import check_branch, check_open, check_secrets
from okf.write.sessions.records import note_forced
from okf.write.sync import sync_catalogs


class Change:
    """`view` is the bundle as it was. `read` and `parsed` see what has been put since."""

    def __init__(self, view: BundleView, actor: str, *, force: bool) -> None:
        self.view = view
        self.layout = view.layout
        self.actor = actor
        self.force = force
        self.files: dict[str, bytes | None] = {}
        self.seen: dict[str, bytes | None] = {}  # each file as it was first read
        self._ownership = Ownership(view.ontology, view.layout.settings.actors, actor)
        self._listed: dict[str, frozenset[str]] = {}

    def names_in(self, folder: str) -> frozenset[str]:
        """The folded names that a folder had before this change. It is listed once."""
        if folder not in self._listed:
            place = self.layout.root / folder
            self._listed[folder] = frozenset(map(fold, os.listdir(place) if place.is_dir() else ()))
        return self._listed[folder]

    def read(self, concept: ConceptId) -> bytes | None:
        path = concept + ".md"
        return self.files[path] if path in self.files else self._on_disk(path)

    def _on_disk(self, path: str) -> bytes | None:
        if path not in self.seen:
            self.seen[path] = read_if_present(self.layout, path)
        return self.seen[path]

    def parsed(self, concept: ConceptId) -> Concept:
        return self.parse(concept, self.read(concept) or b"")

    def parse(self, concept: ConceptId, data: bytes) -> Concept:
        with _naming(concept):
            return parse_concept(concept, data, self.layout.site)

    def anchor(self, source: Node | None, target: Node) -> str | None:
        """How the code stands now, for an edge with code at exactly one end. None: a new concept."""
        code = [end.code for end in (source, target) if end and end.code]
        return anchor_in(self.view.source, code[0]) if len(code) == 1 else None

    def put(self, concept: ConceptId, data: bytes | None, *, was: ConceptId | None = None) -> None:
        """Give a concept this text, or with None remove it. `was` is where the text is moved from."""
        path = concept + ".md"
        old = None if was else self._on_disk(path)  # in another case, it may be `was` itself
        if data == old:
            self.files.pop(path, None)
            return
        before = None if old is None else self.parse(concept, old)
        after = None if data is None else self.parse(concept, data)
        if data is not None:
            known = self._on_disk(was + ".md") if was else old
            name = path if old is not None else "the new concept"  # its path may spell the secret
            check_secrets(name, data.decode(), (known or b"").decode())
        self._ownership.check(path, before, after)
        if before and not self.force:
            check_open(path, before)
        self.files[path] = data

    def put_plain(self, path: str, data: bytes) -> None:
        """For a file of the bundle that is no concept."""
        self._ownership.check(path, None, None)
        self.files[path] = data

    def edit(self, concept: ConceptId, edit: Callable[[bytes], bytes]) -> Node:
        """Put what `edit` makes of a concept's text; see `okf.format.edit`."""
        with _naming(concept):
            self.put(concept, edit(self.read(concept) or b""))
        return self.parsed(concept).record.node


@contextmanager
def changing(layout: Layout, actor: str | None = None, *, force: bool = False) -> Iterator[Change]:
    """Holds the write lock. On leaving without an error, the files are written and catalogs follow."""
    actor = actor_for(layout, actor)
    check_branch(layout, actor)
    refuse_part_of_bundle(layout)
    with write_lock(layout):
        undo_unfinished(layout, lambda paths: _follow(sweep(layout), paths))
        with open_view(layout) as view:
            change = Change(view, actor, force=force)
            yield change
        if change.files:
            if force:
                note_forced(layout, change.files)
            apply_together(layout, change.files, change.seen, partial(_follow, view.listing))


def _follow(listing: Listing, paths: Collection[str]) -> None:
    listing.refresh(paths)
    sync_catalogs(listing, {folder_of(path) for path in paths})


@contextmanager
def _naming(concept: ConceptId) -> Iterator[None]:
    try:
        yield
    except UnreadableError as error:
        raise InputError(error.code, f"{concept}.md:{error.line}: {error.message}") from None
    except InputError as error:
        if error.code != "cannot-edit":
            raise
        raise InputError(error.code, f"{concept}.md: {error.message}") from None
