"""Moving and removing a concept without breaking what points at it."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import quote

from okf.bundle.files import read_bytes
from okf.bundle.layout import Layout
from okf.errors import InputError, OkfError, RefusedError
from okf.format import names
from okf.format.markdown import url_for
from okf.format.model import CODE_PRODUCER, Node
from okf.format.names import ConceptId
from okf.format.portable import portable, portable_stem
from okf.format.targets import Target, leaves_root, path_target
from okf.read.rung import DERIVED_TO, FROM, TO
from okf.write.change import Change
from okf.write.concepts import is_taken
from okf.write.html_links import html_links
from okf.write.relinking import Move
from okf.write.rules import generated_error, is_generated


def remove_concept(change: Change, node: Node) -> None:
    _check_own(node, "its removal")
    holders = [concept for concept in pointing_at(change, node) if not names.is_catalog(concept)]
    if holders and not change.force:
        message = f"other concepts point at {node.id}. Take those links out first, or pass --force:"
        raise RefusedError(
            "in-use", message, holders[:20] + [f"and {len(holders) - 20} more"] * (len(holders) > 20)
        )
    change.put(node.id, None)


def move_concept(change: Change, node: Node, path: str) -> ConceptId:
    _check_own(node, "a move")
    new = destination_of(change.layout, node.id, path)
    _check_destination(change, node, new)
    if new == node.id:
        return new
    move = Move(change, node, new)
    for concept in pointing_at(change, node):
        change.edit(concept, partial(move.relinked, concept, concept))
    change.put(new, move.relinked(node.id, new, change.read(node.id) or b""), was=node.id)
    change.put(node.id, None)
    _relink_logs(change, move)
    return new


def _relink_logs(change: Change, move: Move) -> None:
    """A `log.md` is no concept, but people follow its links."""
    for log in sorted({posixpath.join(folder, "log") for folder in ("", *change.view.listing.folders)}):
        file = change.layout.root / f"{log}.md"
        if file.is_file() and not file.is_symlink():
            with suppress(OkfError):  # one that cannot be read, or is another's, holds up no move
                old = file.read_bytes()
                if (new := move.relinked(log, log, old)) != old:
                    change.put_plain(f"{log}.md", new)


def pointing_at(change: Change, node: Node) -> list[ConceptId]:
    """The other files that mention a concept. A catalog's own listing of it does not count."""
    graph = change.view.files
    keys = [
        side + name for side in (TO, DERIVED_TO, FROM) for name in graph.records([node.id])[node.id].names
    ]
    linking = {
        record.node.id
        for record in graph.rung.records(keys)
        for link in record.links
        if node in (*graph.meant_by(link.targets), *graph.meant_by(link.sources))
    }
    # A field such as `resource` points at a file without being an edge, so the index does not have it.
    name = node.id.rpartition("/")[2]
    spelt = re.compile(b"|".join(re.escape(each.encode()) for each in (name, quote(name), url_for(name))))
    written = (each.id for each in graph.all_nodes() if each.generated_by != CODE_PRODUCER)
    naming = {concept for concept in written if spelt.search(read_bytes(change.layout, concept + ".md"))}
    return [
        concept
        for concept in sorted((linking | naming) - {node.id})
        if any(node in graph.meant_by(target.names) for target in _targets(change, concept))
    ]


def _targets(change: Change, concept: ConceptId) -> Iterator[Target]:
    yield from (mention.target for mention in change.parsed(concept).mentions)
    for text, _, _ in html_links(change.read(concept) or b""):
        yield path_target(text, concept, change.layout.site)


def _check_own(node: Node, what: str) -> None:
    if names.is_catalog(node.id):
        raise RefusedError(
            "generated", f"{node.id} is a catalog, and follows its folder. Name a concept in it"
        )
    if is_generated(node) and node.type != "ContextPack" and node.status != "deprecated":
        raise generated_error(node, what)


def destination_of(layout: Layout, concept: ConceptId, path: str) -> ConceptId:
    """`path` starts at the bundle's root, and may be a folder."""
    typed = path.replace("\\", "/")
    inner = posixpath.normpath(typed.removeprefix(layout.root.as_posix() + "/").lstrip("/") or ".")
    if (
        layout.prefix
        and f"{inner}/".startswith(layout.prefix + "/")
        and not (layout.root / layout.prefix).exists()
    ):
        inner = inner[len(layout.prefix) + 1 :] or "."
    if leaves_root(inner):
        raise InputError("bad-path", f"{path} lies outside the bundle. Give a path from the bundle's root")
    if typed.endswith("/") or (layout.root / inner).is_dir():
        inner = posixpath.normpath(f"{inner}/{concept.rpartition('/')[2]}.md")
    *folders, name = (new := names.composed(inner.removesuffix(".md"))).split("/")
    if not name or name != portable_stem(name) or any(folder != portable(folder) for folder in folders):
        raise InputError("bad-path", f"{path} has a name that is reserved, hidden, or unsafe on some system")
    return new


def _check_destination(change: Change, node: Node, new: ConceptId) -> None:
    layout, folders = change.layout, new.split("/")[:-1]
    if layout.has_code and new.startswith(layout.settings.code.dir + "/"):
        raise RefusedError(
            "generated", f"{layout.settings.code.dir}/ is the code layer's. Choose another folder"
        )
    for depth in range(1, len(folders) + 1):
        _check_folder(layout.root.joinpath(*folders[:depth]))
    if new != node.id and is_taken(change, new):
        file, own = layout.root / f"{new}.md", layout.root / f"{node.id}.md"
        if names.fold(new) != names.fold(node.id) or (file.exists() and not file.samefile(own)):
            raise RefusedError("exists", f"{file} is already there. Choose another path")


def _check_folder(folder: Path) -> None:
    """Folders that differ only in case are one folder on macOS and Windows."""
    present = [names.composed(name) for name in os.listdir(folder.parent)] if folder.parent.is_dir() else []
    twins = [name for name in present if names.fold(name) == names.fold(folder.name)]
    if twins and folder.name not in twins:
        raise InputError("bad-path", f"{folder.with_name(twins[0])} differs only in case. Spell it that way")
