"""`okf trace scope` and `gate`: the files that a feature may change."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct

from okf.bundle.globs import matcher
from okf.bundle.layout import Layout
from okf.code.revision import changed_files, starting_point
from okf.errors import InputError
from okf.format.edit import append_item
from okf.format.markdown import one_line
from okf.format.record import text_of
from okf.query.review import default_branch_refs
from okf.query.view import BundleView, open_view
from okf.write.change import Change, changing
from okf.write.concepts import add_concept, now
from okf.write.trace.feature import Feature, load_feature

_BODY = (
    "This feature may change the files of the code that its requirements affect, their linked tests,"
    " its plan, and the paths under `widened`."
)


class Widening(Struct, frozen=True):
    """`path` is a file, a folder or a glob."""

    path: str
    reason: str
    by: str
    at: str


class Scope(Struct, frozen=True):
    """`always` holds the linked tests' files and the plan. The bundle is inside too."""

    feature: str
    files: list[str]
    always: list[str]
    widened: list[Widening]


class Gate(Struct, frozen=True):
    feature: str
    base: str
    outside: list[str]
    inside: list[str]


def scope(view: BundleView, name: str) -> Scope:
    return scope_of(view, load_feature(view, name))


def scope_of(view: BundleView, feature: Feature) -> Scope:
    is_there = (view.layout.root / f"{feature.scope}.md").exists()
    fields = view.files.document(feature.scope).frontmatter if is_there else {}
    entries = fields.get("widened") or []
    widened = [
        Widening(*(text_of(entry.get(key)) for key in Widening.__struct_fields__))
        if isinstance(entry, dict)
        else Widening(text_of(entry), "", "", "")
        for entry in (entries if isinstance(entries, list) else [entries])
    ]
    files = {tie.path for each in feature.in_force for tie in each.linked("affects")}
    files.update(each.path for each in widened if each.path and each.reason)
    always = {tie.path for each in feature.in_force for tie in each.linked("verified_by")}
    return Scope(
        feature.name, sorted(files), sorted(filter(None, {*always, text_of(fields.get("plan"))})), widened
    )


def widen(layout: Layout, name: str, paths: Sequence[str], reason: str, *, actor: str | None = None) -> Scope:
    """A path need not exist yet."""
    if not (reason := one_line(reason)):
        raise InputError("usage", "--add needs --reason, which reviewers see in the summary")
    with changing(layout, actor) as change:
        feature = load_feature(change.view, name)
        known = {(each.path, each.reason) for each in scope_of(change.view, feature).widened}
        ensure_scope(change, feature)
        for path in dict.fromkeys(_from_root(layout, typed) for typed in paths):
            if (path, reason) not in known:
                entry = {"path": path, "reason": reason, "by": change.actor, "at": now()}
                change.edit(feature.scope, partial(append_item, key="widened", value=entry))
    with open_view(layout) as view:
        return scope(view, name)


def ensure_scope(change: Change, feature: Feature) -> None:
    if not change.read(feature.scope):
        title = f"Scope of {feature.name}"
        add_concept(change, "project:Specification", title, body=_BODY, folder=feature.folder, name="scope")


def gate(view: BundleView, name: str, base: str | None = None) -> Gate:
    """Every file that differs from where HEAD left `base`, committed or not."""
    allowed, layout = scope(view, name), view.layout
    base = base or default_branch_refs(layout)[0]
    files = changed_files(layout, starting_point(layout, base))
    named = {*allowed.files, *allowed.always}
    wide = [each.path for each in allowed.widened if each.path in named]
    folders, matches = (
        tuple(path + "/" for path in wide),
        matcher(tuple(path for path in wide if "*" in path)),
    )

    def is_inside(path: str) -> bool:
        in_bundle = path.startswith(layout.prefix + "/") if layout.prefix else path.endswith(".md")
        return in_bundle or path in named or path.startswith(folders) or matches(path)

    inside = {path for file in files if is_inside(file.path) for path in (file.path, file.was) if path}
    return Gate(name, base, [file.path for file in files if file.path not in inside], sorted(inside))


def _from_root(layout: Layout, typed: str) -> str:
    """As seen from the working directory, unless only the repository's root knows its first part."""
    typed = typed.replace("\\", "/")
    first = typed.partition("/")[0]
    is_near = os.path.lexists(first) or not os.path.lexists(layout.repository / first)
    here = Path.cwd().resolve()
    start = here if is_near and here.is_relative_to(layout.repository) else layout.repository
    path = Path(os.path.normpath(start / typed))
    if not typed.strip() or path == layout.repository or not path.is_relative_to(layout.repository):
        raise InputError("bad-path", f"{typed!r} names no file or folder within {layout.repository}")
    return path.relative_to(layout.repository).as_posix()
