"""`okf trace init`."""

import re
from functools import partial
from pathlib import Path

from msgspec import Struct

from okf.bundle.layout import Layout
from okf.errors import InputError
from okf.format.edit import replace_body, set_field
from okf.format.fences import split_file
from okf.format.markdown import escape
from okf.format.names import fold
from okf.write.change import Change, changing
from okf.write.concepts import add_concept
from okf.write.trace.feature import Feature, feature_names, load_feature
from okf.write.trace.plan import Planned, requirements_in
from okf.write.trace.scope import ensure_scope


class Started(Struct, frozen=True):
    """Local ids. `unlisted` are requirements that the plan no longer has; they stay, with their links."""

    feature: str
    added: list[str]
    updated: list[str]
    unchanged: list[str]
    unlisted: list[str]


def start(
    layout: Layout, name: str, plan: str, *, file: Path | None = None, actor: str | None = None
) -> Started:
    """`plan` is Markdown, and `file` where it was read from."""
    planned = requirements_in(plan, str(file or "the plan"))
    with changing(layout, actor) as change:
        if twins := [
            other for other in feature_names(change.view) if other != name and fold(other) == fold(name)
        ]:
            raise InputError("bad-feature", f'"{name}" differs only in case from the feature "{twins[0]}"')
        feature = load_feature(change.view, name, may_be_new=True)
        known = {each.id.upper(): each.node for each in feature.in_force + feature.requirements}
        result = Started(name, [], [], [], [])
        for each in planned:
            if not (node := known.get(each.id)):
                _add(change, feature, each)
                result.added.append(each.id)
            elif node.title != each.text:
                change.edit(node.id, partial(_retitled, node.title, each.text))
                result.updated.append(each.id)
            else:
                result.unchanged.append(each.id)
        listed = {each.id for each in planned}
        result.unlisted.extend(each.id for each in feature.in_force if each.id.upper() not in listed)
        ensure_scope(change, feature)
        if file and layout.holds(file):
            path = file.resolve().relative_to(layout.repository).as_posix()
            change.edit(feature.scope, partial(set_field, path="plan", value=path))
    return result


def _add(change: Change, feature: Feature, planned: Planned) -> None:
    fields, name = {"requirement_id": planned.id}, planned.id.lower()
    add_concept(
        change, "project:Requirement", planned.text, fields=fields, body="", folder=feature.folder, name=name
    )


def _retitled(old: str, new: str, data: bytes) -> bytes:
    heading = re.compile(rf"# {re.escape(escape(old))}(?=[ \t]*$)", re.MULTILINE)
    body = heading.sub(lambda _: f"# {escape(new)}", split_file(data).body, count=1)
    return replace_body(set_field(data, "title", new), body)
