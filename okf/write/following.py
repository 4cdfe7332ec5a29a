"""`okf stale --fix`: links and notes follow the code that has moved."""

from collections.abc import Mapping
from functools import partial

from msgspec import structs

from okf.bundle.layout import Layout
from okf.code.drafts import CLAIM
from okf.code.earlier import whereabouts
from okf.code.pending import drafts_in
from okf.format.body import BodyLink
from okf.format.draft import NotOursError, overlay, render
from okf.format.edit import append_item, foreign_fields_text, replace_body, set_each
from okf.format.fences import split_file
from okf.format.frontmatter import parse_envelope
from okf.format.line_ends import dressed_like, plain_text
from okf.format.markdown import code_span, relative_url, split_block
from okf.format.mentions import FieldPath
from okf.format.model import CODE_PRODUCER, Node
from okf.format.names import ConceptId, by_code
from okf.format.relink import relink_body
from okf.format.targets import path_target, wiki_target
from okf.query.bounds import MOST, shortened
from okf.query.stale import NotesLeft, Stale, Staleness, stale
from okf.query.ties import Ties
from okf.query.view import BundleView, ReadOptions, open_view
from okf.write.actors import actor_for
from okf.write.change import Change, changing
from okf.write.relinking import Move
from okf.write.rules import check_branch
from okf.write.sync import sync


def follow_moves(
    layout: Layout,
    options: ReadOptions | None = None,
    *,
    base: str | None = None,
    actor: str | None = None,
    force: bool = False,
    limit: int = MOST,
) -> Staleness:
    """Returns what is stale afterwards. It syncs if anything moved, since links need the new concepts."""
    with open_view(layout, options) as view:
        found = stale(view, base=base, limit=None)
        moves = _moved_notes(view) | {
            each.target: each.moved_to for each in found.stale if each.target and each.moved_to
        }
    if not moves:
        return shortened(found, limit)
    check_branch(layout, actor_for(layout, actor))
    sync(layout)
    with changing(layout, actor, force=force) as change:
        fixed, left = _follow(change, found.stale, _moved_notes(change.view) | moves)
    with open_view(layout, options) as view:
        remaining = stale(view, base=base, limit=None)
    return shortened(structs.replace(remaining, fixed=fixed, notes_left=left), limit)


def _moved_notes(view: BundleView) -> dict[str, str]:
    """The new place of each symbol whose concept only stays for its notes."""
    generated = [node for node in view.graph.all_nodes() if node.code and node.generated_by == CODE_PRODUCER]
    gone = {node.code: () for node in generated if node.status == "deprecated" and not view.lines([node])}
    found = whereabouts(view.source, gone)
    return {reference: now.same_body[0] for reference, now in found.items() if len(now.same_body) == 1}


def _follow(
    change: Change, entries: list[Stale], moves: Mapping[str, str]
) -> tuple[list[Stale], list[NotesLeft]]:
    named = change.view.files.named([by_code(each) for move in moves.items() for each in move])
    targets = {old: named[by_code(new)][0] for old, new in moves.items() if named[by_code(new)]}
    fixed = [entry for entry in entries if entry.moved_to and entry.target in targets]
    repointer = _Repointer(change, targets)
    for concept in sorted({concept for entry in fixed for concept in entry.stated_in}):
        if not change.parsed(concept).record.node.code:
            change.edit(concept, partial(repointer.repointed, concept))
    left = []
    for old, new in targets.items():
        for node in named[by_code(old)]:
            try:
                _carry_notes(change, node, new)
            except NotOursError as error:
                left.append(NotesLeft(node.id, new.id, str(error)))
    return fixed, left


def _carry_notes(change: Change, old: Node, new: Node) -> None:
    drafts = change.view.source.with_analysis(lambda analysis: list(drafts_in(analysis, [new.path])))
    draft = next(draft for draft in drafts if draft.id == new.id)
    notes = Move(change, old, new.id).relinked(old.id, new.id, change.read(old.id) or b"")
    texts = [overlay(draft, CLAIM, data) for data in (notes, change.read(new.id) or b"")]
    parts = [blocked for text in texts if (blocked := split_block(split_file(text).body))]
    block = split_file(render(draft, CLAIM)).body
    body = "".join([*(each.before for each in parts), block, *(each.after for each in parts)])
    change.put(new.id, overlay(draft, CLAIM, replace_body(_with_fields_of(*texts), body)), was=old.id)
    change.put(old.id, None)


def _with_fields_of(data: bytes, other: bytes) -> bytes:
    """Lists are joined. Any other field on which the two files differ is for a person to settle."""
    ours, theirs = (parse_envelope(text).fields or {} for text in (data, other))
    for key in (key for key in ours if key in theirs and ours[key] != theirs[key]):
        if not (isinstance(ours[key], list) and isinstance(theirs[key], list)):
            raise NotOursError(f"the two give `{key}` different values")
        for item in (item for item in theirs[key] if item not in ours[key]):
            data = append_item(data, key, item)
    added = foreign_fields_text(other, ours.keys()).encode()
    return dressed_like(data, plain_text(data).replace(b"\n---\n", b"\n" + added + b"---\n", 1))


class _Repointer:
    def __init__(self, change: Change, targets: Mapping[str, Node]) -> None:
        self._change = change
        self._targets = targets
        self._ties = Ties(change.view.files, change.view.source)
        self._site = change.layout.site

    def repointed(self, concept: ConceptId, data: bytes) -> bytes:
        """Each link keeps its form: a concept's path, a code reference or a source file's path."""
        parsed = self._change.parse(concept, data)
        title, fields, labels = parsed.record.node.title, dict[FieldPath, str](), dict[str, str]()
        for mention in parsed.mentions:
            old = self._ties.reference_of(mention.target.names)
            if not (new := self._targets.get(old)):
                continue
            was = old.partition("::")[2] or old
            if mention.field:
                is_concept = mention.text.endswith(".md") or mention.text.lstrip("/").startswith(
                    self._site.code_dir + "/"
                )
                fields[mention.field] = f"/{new.id}.md" if is_concept else new.code
            else:
                before, after = (f"[{code_span(name)}]({mention.text})" for name in (was, new.title))
                labels |= {before: after} if before != after else {}
            if mention.field == ("to",) and title.endswith(f" {was}"):
                fields["title",] = title.removesuffix(was) + new.title
            if mention.field == ("from",) and title.startswith(f"{was} "):
                fields["title",] = new.title + title.removeprefix(was)
        for before, after in labels.items():
            data = data.replace(before.encode(), after.encode())
        return relink_body(set_each(data, fields), partial(self._destination, concept))

    def _destination(self, concept: ConceptId, link: BodyLink) -> str:
        path, mark, fragment = link.destination.partition("#")
        if link.kind == "wikilink":
            return self._wiki_name(concept, path) + mark + fragment
        new = self._targets.get(self._ties.reference_of(path_target(path, concept, self._site).names))
        if not new:
            return link.destination
        to_repository = "../" * (self._site.prefix.count("/") + bool(self._site.prefix))
        file = new.id + ".md" if path.endswith(".md") else to_repository + new.path
        return relative_url(concept, file) + mark + fragment

    def _wiki_name(self, concept: ConceptId, name: str) -> str:
        target = wiki_target(name, concept, self._site)
        new = self._targets.get(self._ties.reference_of(target.names))
        if not new and not self._change.view.files.meant_by(target.names):
            new = next((to for old, to in self._targets.items() if old.endswith(f"::{name}")), None)
        return new.id if new else name
