"""From a link's text to the names that it may mean."""

import re
from posixpath import join, normpath
from typing import NamedTuple
from urllib.parse import unquote

from okf.format import names
from okf.format.model import Site
from okf.format.names import ConceptId, Name
from okf.format.portable import portable

_URL = re.compile(r"//|[A-Za-z][A-Za-z0-9+.-]+:(?!:)")
_DRIVE = re.compile(r"[A-Za-z]:[\\/]")
_FEDERATED = re.compile(rf"{names.FEDERATED}([^:/]+):(.+)")
_PLAIN_ABSOLUTE = re.compile(r"(?:/[\w+@-][\w.+@-]*)+\.md", re.ASCII)
_WIKILINK = re.compile(r"\[\[([^\[\]|]+)(?:\|[^\[\]]*)?\]\]")
_FOLDER = re.compile(r"(^|/)\.{0,2}$")


class Target(NamedTuple):
    names: tuple[Name, ...] = ()
    files: tuple[str, ...] = ()  # from the repository root; if one exists, the link is not broken
    escapes: bool = False


def leaves_root(path: str) -> bool:
    path = normpath(path.replace("\\", "/"))
    return path == ".." or path.startswith(("../", "/")) or bool(_DRIVE.match(path))


def path_target(text: str, source: ConceptId, site: Site) -> Target:
    """A body link's destination. URLs and bare fragments mean nothing here."""
    if federated := _FEDERATED.fullmatch(text):
        is_nested = names.FEDERATED in federated[2]  # a member has no members
        inner = Target() if is_nested else field_target(federated[2], "index", Site())
        return Target(tuple(names.in_member(federated[1], name) for name in inner.names))
    if _DRIVE.match(text):
        return Target(escapes=True)
    path = unquote(re.split("[#?]", text, maxsplit=1)[0]).replace("\\", "/")
    if not path or _URL.match(text):
        return Target()
    if path.startswith("/"):  # the bundle's root, else the repository's, as a forge reads it
        return _either(_locate(path.lstrip("/"), site.prefix, site), _locate(path.lstrip("/"), "", site))
    return _locate(path, join(site.prefix, names.folder_of(source)), site)


def field_target(text: str, source: ConceptId, site: Site) -> Target:
    """A frontmatter target, which may also be an id, a code reference or a path from either root."""
    if _PLAIN_ABSOLUTE.fullmatch(text) and text.startswith(f"/{site.code_dir}/"):
        return Target((names.by_id(text[1:-3]),), (join(site.prefix, text[1:]),))
    if wikilink := _WIKILINK.fullmatch(text):
        return wiki_target(wikilink[1], source, site)
    path, _, symbol = text.partition("::")
    if symbol and not _URL.match(text):
        path = normpath(path.replace("\\", "/").lstrip("/"))
        return Target(escapes=True) if leaves_root(path) else Target((names.by_code(f"{path}::{symbol}"),))
    as_path = _field_path(text, source, site)
    if as_path.escapes or text.startswith(("/", "./", "../", names.FEDERATED)):
        return as_path
    by_key = Target((names.by_key(text),))
    if _URL.match(text):
        return Target() if "//" in text or text.startswith("mailto:") else by_key
    return _either(as_path, by_key, _field_path("/" + text, source, site))


def _field_path(text: str, source: ConceptId, site: Site) -> Target:
    """Unlike a body link it need not be a URL, so `C#.md` and `100%25.md` may be the files' own names."""
    as_url = path_target(text, source, site)
    escaped = text.replace("%", "%25").replace("#", "%23").replace("?", "%3F")
    if escaped == text or not text.endswith(".md") or ".md#" in text or ".md?" in text:
        return as_url
    as_typed = path_target(escaped, source, site)
    return as_typed if "#" in text or "?" in text else _either(as_url, as_typed)


def wiki_target(text: str, source: ConceptId, site: Site) -> Target:
    name = text.partition("#")[0].strip()
    if not name:
        return Target()
    bare = name.removesuffix(".md")
    by_name = Target((names.by_title(bare), names.by_symbol(bare)))
    if "/" not in name:
        return by_name
    from_root = _locate(name.replace("\\", "/").lstrip("/"), site.prefix, site)
    return _either(by_name, from_root, path_target(name, source, site))


def _either(first: Target, *others: Target) -> Target:
    if first.escapes:
        return first
    both = (first, *others)
    return Target(
        tuple(dict.fromkeys(name for target in both for name in target.names)),
        tuple(dict.fromkeys(file for target in both for file in target.files)),
    )


def _locate(path: str, base: str, site: Site) -> Target:
    """What `path` may mean when it starts at `base`, a folder of the repository."""
    file = normpath(join(base, path))
    if leaves_root(file):
        return Target(escapes=True)
    file = "" if file == "." else file
    is_folder = bool(_FOLDER.search(path))
    found = []
    in_bundle = not site.prefix or f"{file}/".startswith(f"{site.prefix}/")
    if in_bundle:
        inner = file[len(site.prefix) :].lstrip("/")
        if not is_folder:
            found.append(names.by_id(inner.removesuffix(".md")))
        if not inner.endswith(".md"):
            found.append(names.by_id(names.catalog_of(inner)))
    if not (in_bundle and site.prefix) and not file.endswith(".md"):
        if not is_folder:
            found.append(names.by_code(file))
        found.append(names.by_id(source_folder_catalog(file, site)))
    return Target(tuple(found), (file,))


def source_folder_catalog(folder: str, site: Site) -> ConceptId:
    """The catalog that stands for a folder of the source tree."""
    return "/".join([site.code_dir, *(portable(part) for part in folder.split("/") if part), "index"])
