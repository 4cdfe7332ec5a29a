"""From what a person typed to the one concept that it names."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from posixpath import normpath

from okf.bundle.layout import lacks_code_layer
from okf.errors import InputError
from okf.format import names
from okf.format.model import Node, Site
from okf.format.targets import source_folder_catalog
from okf.query.view import View

_WITH_LINE = re.compile(r"(.+?):(\d{1,9})(?::\d+)?")
_MAX_CANDIDATES = 20
_MAX_SUGGESTIONS = 5


def resolve(view: View, ref: str) -> Node:
    """Raises `InputError` with the candidates if `ref` is ambiguous, or the nearest if it is unknown."""
    if not isinstance(ref, str):
        raise InputError("usage", f"a reference is one piece of text, not {ref!r}")
    found = matching(view, ref)
    if len(found) == 1:
        return found[0]
    if not found:
        raise _unknown(view, ref)
    more = f" (the first {_MAX_CANDIDATES})" if len(found) > _MAX_CANDIDATES else ""
    refs = sorted(node.ref for node in found)
    refs = refs if len(set(refs)) == len(refs) else sorted(node.id for node in found)
    message = f'"{ref}" matches {len(found)} concepts. Name one{more}:'
    raise InputError("ambiguous-reference", message, refs[:_MAX_CANDIDATES])


def matching(view: View, ref: str) -> Sequence[Node]:
    """Every concept that `ref` names, by the most exact way of naming that gives any."""
    ref = ref.strip()
    if not ref or not ref.isprintable():
        return []
    member, ref = _split(view, ref)
    found = _matching_in(view, member or view.home, ref)
    if not found and view.home and not member:
        found = _matching_in(view, "", ref)
    return [node for node in found if not (node.code and node.status == "deprecated")] or found


def _split(view: View, ref: str) -> tuple[str, str]:
    """The member that a reference starts with, if any, and the rest."""
    member, _, rest = ref.removeprefix(names.FEDERATED).partition(":")
    return (member, rest) if member in view.members and rest[:1] not in ("", ":") else ("", ref)


def _matching_in(view: View, member: str, ref: str) -> Sequence[Node]:
    return (
        by_place(view, ref, member) or _named(view, member, names.by_key(ref)) or _by_name(view, member, ref)
    )


def by_place(view: View, ref: str, member: str = "") -> Sequence[Node]:
    """What a concept id or path, a source path, `path::Name` or `path:LINE` names."""
    path, separator, symbol = ref.partition("::")
    for spelling in _spellings(view.within(member), path):
        if separator:  # pytest and Rust part a qualified name with `::`
            wanted = [names.by_code(f"{spelling}::{name}") for name in (symbol, symbol.replace("::", "."))]
        else:
            wanted = list(_places(view.within(member), spelling, view.code_dir(member)))
        if found := next(filter(None, (_named(view, member, name) for name in wanted)), None):
            return found
    if not separator and (with_line := _WITH_LINE.fullmatch(ref)):
        files = by_place(view, with_line[1], member) or _by_name(view, member, with_line[1])
        return [_around_line(view, file, int(with_line[2])) for file in files if file.code]
    return []


def _named(view: View, member: str, name: names.Name) -> Sequence[Node]:
    name = names.in_member(member, name)
    return view.graph.named([name])[name]


def _spellings(view: View, path: str) -> Iterator[str]:
    """A path as it was typed, and then as seen from the working directory."""
    path = path.replace("\\", "/")
    yield normpath(path).lstrip("/") if path.strip("./") else path
    if view.layout:
        absolute = Path(os.path.realpath(path))
        if absolute.is_relative_to(view.layout.repository):
            yield "/".join(absolute.relative_to(view.layout.repository).parts)


def _places(view: View, path: str, code_dir: str | None) -> Iterator[names.Name]:
    prefix = view.layout.prefix if view.layout else ""
    in_bundle = [path, path[len(prefix) + 1 :]] if f"{path}/".startswith(prefix + "/") and prefix else [path]
    yield from (names.by_id(inner.removesuffix(".md")) for inner in in_bundle)
    yield names.by_code(path)
    yield from (names.by_id(names.catalog_of(inner)) for inner in in_bundle if inner or prefix == path)
    if code_dir:
        yield names.by_id(source_folder_catalog(path, Site(code_dir=code_dir)))


def _around_line(view: View, file: Node, line: int) -> Node:
    source = view.within(file.member).source
    lines = source.lines(file.path) if source else None
    if not source or lines is None:
        raise InputError(
            "no-source", f"a line of {file.path} can be named only where that file is checked out"
        )
    if not 1 <= line <= len(lines):
        raise InputError("unknown-reference", f"{file.path} has {len(lines)} lines, so no line {line}")
    around = [
        span for span in source.spans([file.path]).get(file.path, ()) if span.first <= line <= span.last
    ]
    for span in sorted(around, key=lambda span: (span.last - span.first, -len(span.name))):
        if found := _named(view, file.member, names.by_code(f"{file.path}::{span.name}")):
            return found[0]
    return file


def _by_name(view: View, member: str, ref: str) -> Sequence[Node]:
    """An exact title, else the end of a dotted name or of a code reference, else a file name."""
    ref = names.composed(ref)
    wanted = [names.by_title(ref), names.by_symbol(ref), names.by_symbol(re.split(r"[./:]", ref)[-1])]
    wanted.append(names.by_symbol(ref.rpartition("/")[2]))
    wanted = [names.in_member(member, name) for name in wanted]
    nodes = {node.id: node for found in view.graph.named(wanted).values() for node in found}.values()
    titled = [node for node in nodes if names.composed(node.title) == ref]
    return (
        _without_namesakes(view, [node for node in titled if node.type not in ("Catalog", "ContextPack")])
        or [node for node in nodes if node.symbol and _ends_with(node, ref)]
        or [node for node in nodes if node.code and _ends_with(node, ref)]
        or titled
        or [node for node in nodes if not node.code and node.local_id.rpartition("/")[2] == ref]
    )


def _without_namesakes(view: View, titled: Sequence[Node]) -> Sequence[Node]:
    """What was captured from a symbol and took its name, as an agent's tool does, yields that name to it."""
    symbols = {node.id for node in titled if node.symbol}
    captured = [node.id for node in titled if symbols and node.generated_by and not node.code]
    edges = view.graph.edges_from(captured) if captured else ()
    yielding = {edge.source for edge in edges if edge.target in symbols and edge.rel == "depends_on"}
    return [node for node in titled if node.id not in yielding]


def _ends_with(node: Node, ref: str) -> bool:
    if f"/{node.code}".endswith(f"/{ref}"):
        return True
    spellings = [names.dotted(node.code)]
    if node.symbol and not node.path.endswith(".py"):  # elsewhere a package is a folder, not a file
        spellings.append(f"{names.folder_of(node.path).replace('/', '.')}.{node.symbol}")
    return any(f".{spelling}".endswith("." + ref.replace("::", ".")) for spelling in spellings)


def _unknown(view: View, ref: str) -> InputError:
    for path, cause in view.unreadable().items():
        if f"/{ref.removesuffix('.md')}.md".endswith(f"/{path}"):
            return InputError("unreadable", f"{path} cannot be read: {cause}")
    member, rest = _split(view, ref)
    for state in view.provenance.members or ():
        if state.name == member and state.state == "missing":
            return InputError("missing-member", f"the member {member} is missing: {state.problem}")
    message = f'no concept is named "{ref}".'
    if view.members and not member and (prefix := re.match(r"([\w.-]+):(?![:\d\s])", ref)):
        return InputError("unknown-reference", f"{message} {prefix[1]} is none of:", sorted(view.members))
    if view.provenance.members:
        message = " ".join([message, *view.provenance.notes()])
    elif view.provenance.freshness == "stale":
        message += " The code layer is behind the source: `okf sync` may add it."
    elif view.layout and lacks_code_layer(view.layout):
        message += " The code layer has not been built here: run `okf sync`."
    nearest = _nearest(view.suggestible(member), rest)
    return InputError(
        "unknown-reference", message + (" Nearest:" if nearest else " Try `okf search`."), nearest
    )


def _nearest(nodes: Sequence[Node], ref: str) -> list[str]:
    from difflib import SequenceMatcher, get_close_matches

    by_name: dict[str, list[str]] = {}
    for node in nodes:
        for name in {node.title, _last_part(node.code or node.local_id), node.symbol.rpartition(".")[2]}:
            by_name.setdefault(names.fold(name), []).append(node.ref)
    typed = names.fold(ref[:200])
    close = get_close_matches(_last_part(typed), by_name, _MAX_SUGGESTIONS, cutoff=0.7)
    ranked = (
        sorted(by_name[name][:500], key=lambda known: -SequenceMatcher(None, typed, known).ratio())
        for name in close
        or get_close_matches(typed.rpartition(".")[2], by_name, _MAX_SUGGESTIONS, cutoff=0.7)
    )
    return list(dict.fromkeys(known for refs in ranked for known in refs))[:_MAX_SUGGESTIONS]


def _last_part(ref: str) -> str:
    return ref.rpartition("::")[2].rpartition("/")[2].removesuffix(".md")
