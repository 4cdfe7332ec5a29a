"""What the code graph could not see, where that bears on an answer."""

from collections.abc import Collection, Iterator, Sequence

from msgspec import Struct

from okf.code.facts import Gap
from okf.code.languages import language_of
from okf.format.model import Node
from okf.format.names import dotted, folder_of
from okf.query.reach import group_of, is_constructor
from okf.query.view import View


class BlindSpot(Struct, frozen=True):
    path: str
    line: int
    reason: str


def blind_spots(view: View, changed: Sequence[Node], affected: Collection[Node]) -> list[BlindSpot]:
    """Places that may depend on the changed code without an edge to show for it, likeliest first."""
    code = [node for node in changed if node.code]
    if not code or not view.source:
        return []
    called = [node for node in code if node.type in ("Function", "Method", "Class")]
    # An unresolved call of a constructor goes to a base class outside the project.
    gaps, problems = view.source.gaps({_last_name(node) for node in called if not is_constructor(node)})
    subject = _Subject(
        code, _loadable(view, code, affected) if any(g.kind == "dynamic-import" for _, g in gaps) else []
    )
    spots = {
        BlindSpot(path, gap.line, reason) for path, gap in gaps if (reason := subject.reason_for(path, gap))
    }
    spots.update(_open_imports(gaps, subject))
    spots.update(_unparsed(view, problems, subject))
    return _ranked(
        view, [spot for spot in spots if view.shows(spot.path)], {n.path for n in (*code, *affected)}
    )


def _loadable(view: View, code: Sequence[Node], affected: Collection[Node]) -> list[Node]:
    """What an import by a computed name may well be after: a file, or a symbol with no other known use."""
    top_level = [node for node in code if node.symbol and "." not in node.symbol]
    users = {node.id for node in affected if node.symbol and group_of(view, node) == "code"}
    edges = view.graph.edges_to([node.id for node in top_level]) if users else ()
    used = {edge.target for edge in edges if edge.source in users}
    return [node for node in code if not node.symbol] + [node for node in top_level if node.id not in used]


def _ranked(view: View, spots: Sequence[BlindSpot], near: Collection[str]) -> list[BlindSpot]:
    """The reasons take turns, the rarest first, so that a thousand calls of `get` hide nothing else."""

    def likelihood(spot: BlindSpot) -> tuple[bool, bool, str, int]:
        return is_test_file(view, spot.path), spot.path not in near, spot.path, spot.line

    by_reason: dict[str, list[BlindSpot]] = {}
    for spot in sorted(spots, key=likelihood):
        by_reason.setdefault(spot.reason, []).append(spot)
    queues = sorted(by_reason.values(), key=lambda queue: (len(queue), queue[0].reason))
    turns = sorted((turn, order) for order, queue in enumerate(queues) for turn in range(len(queue)))
    return [queues[order][turn] for turn, order in turns]


def is_test_file(view: View, path: str) -> bool:
    return group_of(view, Node("", "SourceFile", "", code=path)) == "test"


def _last_name(node: Node) -> str:
    return dotted(node.code).rpartition(".")[2]


def _family(path: str) -> str | None:
    language = language_of(path)
    return {"javascript": "typescript", "c": "cpp"}.get(language or "", language)


class _Subject:
    """The changed code, arranged for asking whether a gap could hide a use of it."""

    def __init__(self, code: Sequence[Node], loadable: Sequence[Node]) -> None:
        self.paths = {node.path for node in code}
        self.families = set(map(_family, self.paths))
        self.names = {_last_name(node) for node in code}
        self.has_file = any(not node.symbol for node in code)
        self.is_loadable = bool(loadable)
        self._folders = {folder_of(node.path) + "/" for node in loadable}
        self._members: dict[str, list[str]] = {}
        for node in code:
            holder, _, name = node.symbol.rpartition(".")
            if name:
                self._members.setdefault(f"{node.path}::{holder}" if holder else node.path, []).append(name)

    def reason_for(self, path: str, gap: Gap) -> str:
        if _family(path) not in self.families:
            return ""
        if gap.kind == "unresolved-call":
            return f"calls `{gap.name}` on something of unknown type"
        if gap.kind == "dynamic-import":
            inside = gap.within and any(
                folder.startswith(gap.within.rstrip("/") + "/") for folder in self._folders
            )
            return f"imports a module of {gap.within} that is chosen at run time" if inside else ""
        names = self._members.get(gap.within, ()) if gap.within else self.names if gap.name else ()
        if not any(name.startswith(gap.name) for name in names):
            return ""
        where = f" of {gap.within}" if gap.within else ""
        return f"looks up a member{where} by a name that is chosen at run time" + f" (`{gap.name}…`)" * bool(
            gap.name
        )


def _open_imports(gaps: Sequence[tuple[str, Gap]], subject: _Subject) -> Iterator[BlindSpot]:
    """An import of any module at all bears on a file, and on a symbol if the member is chosen freely too."""
    unbounded = [(path, gap) for path, gap in gaps if not gap.within and not gap.name]
    loaders = {path for path, gap in unbounded if gap.kind == "dynamic-lookup" and subject.is_loadable}
    for path, gap in unbounded:
        bears = _family(path) in subject.families and (subject.has_file or path in loaders)
        if bears and gap.kind == "dynamic-import":
            yield BlindSpot(path, gap.line, "imports a module that is chosen at run time")


def _unparsed(view: View, problems: dict[str, str], subject: _Subject) -> Iterator[BlindSpot]:
    """Files that were not read whole, if they spell a changed name or cannot be searched for one."""
    assert view.source
    partial = {path: why for path, why in problems.items() if why not in ("generated", "minified")}
    for path, why in partial.items():
        if path != "." and _family(path) not in subject.families:
            continue
        lines = view.source.lines(path) if why.startswith("syntax error") else None
        spelt = (n for n, line in enumerate(lines or (), 1) if any(name in line for name in subject.names))
        if line := 1 if lines is None or path in subject.paths else next(spelt, 0):
            yield BlindSpot(path, line, why)
