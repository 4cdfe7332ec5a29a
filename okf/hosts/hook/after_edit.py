"""The hook that follows an edit: catalogs and findings for a concept, decisions for code."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from okf.bundle.layout import Layout, checkout_around
from okf.bundle.lock import write_lock
from okf.code.languages import language_of
from okf.errors import InputError, RefusedError
from okf.format import names
from okf.format.markdown import code_span, one_line
from okf.format.model import CODE_PRODUCER
from okf.hosts.economy import LABEL, as_many_as_fit
from okf.hosts.hook.call import Call
from okf.hosts.hook.conversation import Conversation
from okf.hosts.hook.governing import ruling_lines, rulings_on
from okf.query.status import UNREADY, obstacle
from okf.query.validate import fails, validate
from okf.query.view import BundleView, ReadOptions, open_view
from okf.write.sessions.opening import session_layout
from okf.write.sessions.records import WORKTREES
from okf.write.sync import sync_catalogs

_LOCK_WAIT = 0.5


def after_edit(call: Call, layout: Layout, conversation: Conversation) -> str:
    files = [Path(path).resolve() for path in dict.fromkeys(call.edited)]
    layout = _where_edited(layout, files)
    concepts = [path for path in _within(layout.root, files) if path.endswith(".md") and _is_swept(path)]
    sources = [path for path in _within(layout.repository, files) if language_of(path)]
    if not (concepts or sources) or obstacle(layout) in UNREADY:
        return ""
    with open_view(layout, ReadOptions(only=call.only)) as view:
        concepts = [path for path in concepts if view.shows(path) or view.shows(f"{layout.prefix}/{path}")]
        lines = (
            [*_findings(view, concepts), *_decisions(view, sources, conversation)] if call.is_heard else []
        )
    if concepts and (layout.config_file or (layout.root / "index.md").exists()):
        _regenerate_catalogs(view, concepts)
    return as_many_as_fit(LABEL, lines, call.fits) if lines else ""


def _where_edited(layout: Layout, files: list[Path]) -> Layout:
    """An agent that opens a session edits in its worktree, while the host stays in the user's checkout."""
    home = checkout_around(layout.root)
    for path in _within(home / WORKTREES, files) if home else ():
        with suppress(InputError):
            return session_layout(layout, path.partition("/")[0])
    return layout


def _within(folder: Path, files: list[Path]) -> list[str]:
    return [file.relative_to(folder).as_posix() for file in files if file.is_relative_to(folder)]


def _is_swept(path: str) -> bool:
    return not any(part.startswith(".") for part in path.split("/"))


def _regenerate_catalogs(view: BundleView, concepts: list[str]) -> None:
    """Unless another writer holds the bundle. The graph is right even while a catalog's text lags."""
    with suppress(RefusedError), write_lock(view.layout, _LOCK_WAIT):
        view.listing.refresh(concepts)
        sync_catalogs(view.listing, {names.folder_of(path) for path in concepts})


def _findings(view: BundleView, concepts: list[str]) -> Iterator[str]:
    if not concepts:
        return
    findings = [found for found in validate(view, paths=concepts).findings if fails(found, strict=True)]
    if findings:
        yield "`okf validate` finds these in what was just edited:"
    for found in findings:
        place = "/".join(filter(None, [view.layout.prefix, found.path]))
        said = f"{found.severity} {found.code}: {one_line(found.message)}"
        yield f"- {code_span(f'{place}:{found.line}')} {said}"
    for node in view.graph.nodes([path[:-3] for path in concepts]).values():
        if node.generated_by == CODE_PRODUCER:
            yield f"{code_span(node.id)} is generated: `okf sync` rewrites whatever is between its markers."


def _decisions(view: BundleView, sources: list[str], conversation: Conversation) -> Iterator[str]:
    for path in sources:
        for file in view.graph.named([names.by_code(path)])[names.by_code(path)]:
            news = [r for r in rulings_on(view, file) if conversation.tell(f"{r.decision.id} on {r.code.id}")]
            if news:
                yield f"Decisions that govern {code_span(path)}, which was just edited:"
                yield from ruling_lines(view, news)
