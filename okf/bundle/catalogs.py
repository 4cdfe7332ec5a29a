"""Keeping each folder's index.md in step with what the folder holds."""

import os
import re
import shlex
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

from okf.bundle.files import read_bytes
from okf.bundle.ignored import ignored_paths
from okf.bundle.layout import Layout
from okf.bundle.reconcile import Plan, Skipped
from okf.bundle.walk import Listing
from okf.format.draft import heal_block
from okf.format.line_ends import dressed_like, plain_text
from okf.format.markdown import BEGIN, code_span, escape, link_to, marked, prose, shorten, split_block
from okf.format.model import Node, Record
from okf.format.names import ConceptId, by_id, catalog_of, folder_of, is_catalog
from okf.format.problems import UnreadableError
from okf.format.yaml_text import dump_fields

Records = Callable[[Collection[ConceptId]], Mapping[ConceptId, Record]]

ROOT_TITLE = "Knowledge"
MAX_ENTRIES = 5000  # so that a catalog stays well under the size of a concept that can be read
_DESCRIPTION_LENGTH = 120
_HAS_TYPE = re.compile(rb"\A\s*+---[ \t]*\n(?:(?!---).*\n)*?type\s*:", re.IGNORECASE)


def plan_catalogs(listing: Listing, records: Records, only: Collection[str] | None = None) -> Plan:
    """What would bring the catalogs up to date: all, or those of the folders in `only` and above them."""
    layout = listing.layout
    children = _without_ignored(listing, _children(listing))
    if only is not None:
        wanted = {above for folder in only for above in _upward(folder)}
        children = {folder: listed for folder, listed in children.items() if folder in wanted}
    # Subfolders come first, and any of them may drop out below.
    heads = (listed[: MAX_ENTRIES + sum(map(is_catalog, listed))] for listed in children.values())
    known = records([*map(catalog_of, children), *(child for head in heads for child in head)])
    typed = layout.settings.catalogs.typed and _root_is_typed(listing)
    changes: dict[str, bytes | None] = {}
    blocked, unchanged = [], 0
    for folder in sorted(children, reverse=True):  # a removed catalog must drop out of the one above it
        catalog = catalog_of(folder)
        path = catalog + ".md"
        listed = [child for child in children[folder] if changes.get(child + ".md", b"") is not None]
        try:
            old = read_bytes(layout, path) if _has_catalog(listing, folder) else None
            new = _rewrite(layout, folder, old, listed, known, typed)
            if new != old:
                _check_place(listing, folder)
        except (OSError, ValueError) as error:
            blocked.append(Skipped(path, getattr(error, "strerror", None) or str(error)))
            continue
        if new != old:
            changes[path] = new
        elif new is not None:
            unchanged += 1
    return Plan(changes, unchanged, blocked)


def _has_catalog(listing: Listing, folder: str) -> bool:
    return catalog_of(folder) + ".md" in listing.stamps(folder)


def _check_place(listing: Listing, folder: str) -> None:
    """Raises ValueError where writing a folder's catalog would replace something else."""
    path = catalog_of(folder) + ".md"
    if os.path.islink(f"{listing.layout.root}/{path}"):
        raise ValueError("it is a symbolic link, so no listing is written into it")
    if not _has_catalog(listing, folder) and folder in listing.folders:
        for name in os.listdir(f"{listing.layout.root}/{folder}"):
            if name.lower() == "index.md" != name:
                raise ValueError(f"on macOS and Windows it would replace {name}; rename that file")


def _root_is_typed(listing: Listing) -> bool:
    if not _has_catalog(listing, ""):
        return True
    try:
        return bool(_HAS_TYPE.match(plain_text(read_bytes(listing.layout, "index.md"))))
    except OSError:  # reported when its turn comes
        return True


def _upward(folder: str) -> Iterator[str]:
    yield folder
    while folder:
        folder = folder_of(folder)
        yield folder


def symbol_folder(file: ConceptId) -> str:
    """The folder of a source file's symbols. It needs no catalog: the file's concept is its hub."""
    return "-".join(file.rsplit(".", 1))


def _children(listing: Listing) -> dict[str, list[ConceptId]]:
    """For each folder that takes a catalog: the catalogs of the folders in it, then its concepts."""
    layout = listing.layout
    code = layout.settings.code.dir
    files: dict[str, list[ConceptId]] = {"": []}
    hubs: set[str] = set()
    for folder in sorted(listing.folders):
        if folder not in hubs:
            files[folder] = sorted(path[:-3] for path in listing.stamps(folder))
            if layout.has_code and f"{folder}/".startswith(code + "/"):
                hubs.update(symbol_folder(file) for file in files[folder] if "." in file[len(folder) :])
    children: dict[str, list[ConceptId]] = {above: [] for folder in files for above in _upward(folder)}
    for folder in sorted(children):
        # A code layer that is kept out of Git must not show in a catalog that is in Git.
        if folder and not (folder == code and layout.settings.code.local):
            children[folder_of(folder)].append(catalog_of(folder))
    for folder, concepts in files.items():
        children[folder] += [concept for concept in concepts if concept != catalog_of(folder)]
    return children


def _without_ignored(listing: Listing, children: dict[str, list[ConceptId]]) -> dict[str, list[ConceptId]]:
    """A catalog that other clones have does not list what they lack."""
    ignored = ignored_paths(listing)
    absent = set(ignored)
    for folder in sorted(children, reverse=True) if ignored else ():
        if catalog_of(folder) + ".md" not in ignored:
            children[folder] = [child for child in children[folder] if child + ".md" not in absent]
            if not children[folder] and not _has_catalog(listing, folder):
                absent.add(catalog_of(folder) + ".md")
    return children


def _rewrite(
    layout: Layout,
    folder: str,
    old: bytes | None,
    listed: list[ConceptId],
    known: Mapping[ConceptId, Record],
    typed: bool,
) -> bytes | None:
    catalog = catalog_of(folder)
    text = heal_block(plain_text(old)).decode() if old else _skeleton(folder, typed)
    parts = split_block(text)
    record = known.get(catalog)
    if old and (not record or b"<<<<<<<" in old):
        record = _parse(layout, catalog, text)
    if folder and not listed and (not old or (parts and is_skeleton(folder, parts.before + parts.after))):
        return None
    in_prose = (
        {name for link in record.links if not link.sources for name in link.targets} if record else set()
    )
    nodes = [
        _node(child, known) for child in listed[:MAX_ENTRIES] if in_prose.isdisjoint(_names(child, known))
    ]
    block = marked(_entries(catalog, nodes) + _rest(catalog, len(listed)))
    if parts:
        text = parts.before + block + parts.after
    elif BEGIN in text.splitlines():
        raise ValueError("its okf:end line is missing; restore it")
    elif nodes or not old:
        text += "\n" * (2 - (len(text) - len(text.rstrip("\n")))) + block
    return dressed_like(old or b"", text.encode())


def _parse(layout: Layout, catalog: ConceptId, text: str) -> Record:
    from okf.format.concept import parse_concept

    try:
        return parse_concept(catalog, text.encode(), layout.site).record
    except UnreadableError as error:
        raise ValueError(f"it cannot be read: {error.message}") from error


def _title(folder: str) -> str:
    return folder.rpartition("/")[2] or ROOT_TITLE


def _skeleton(folder: str, typed: bool) -> str:
    fields = {"type": "Catalog", "title": _title(folder)} if typed else {}
    if not folder:
        fields["okf_version"] = "0.2"
    head = f"---\n{dump_fields(fields)}---\n" if fields else ""
    return f"{head}# {escape(_title(folder))}\n\n"


def is_skeleton(folder: str, text: str) -> bool:
    return text.strip() in (_skeleton(folder, typed).strip() for typed in (True, False))


def _names(child: ConceptId, known: Mapping[ConceptId, Record]) -> Iterable[str]:
    return known[child].names if child in known else (by_id(child),)


def _node(child: ConceptId, known: Mapping[ConceptId, Record]) -> Node:
    if child in known:
        return known[child].node
    return Node(child, "", " ".join(_title(child.removesuffix("/index")).split()))


def _entries(catalog: ConceptId, nodes: Iterable[Node]) -> str:
    """A blank line between entries lets Git merge changes to neighbours."""
    entries = []
    for node in nodes:
        label = node.path.rpartition("/")[2] if node.type == "SourceFile" and node.code else node.title
        entry = "- " + link_to(catalog, node.id, escape(label) + "/" * node.id.endswith("/index"))
        if node.description:
            entry += ": " + prose(shorten(node.description, _DESCRIPTION_LENGTH))
        entries.append(entry)
    return "\n" + "\n\n".join(entries)


def _rest(catalog: ConceptId, total: int) -> str:
    """The count is round, or any two branches that add a concept would conflict here."""
    if total <= MAX_ENTRIES:
        return ""
    floor = (total - 1) // MAX_ENTRIES * MAX_ENTRIES
    command = code_span(f"okf links {shlex.quote(catalog)} --out --limit {floor + MAX_ENTRIES}")
    return f"\n\nThese are the first {MAX_ENTRIES:,} of over {floor:,}. {command} lists all."
