"""What the prompt hook injects: a tiny pack of each thing that the prompt names."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from okf.errors import InputError
from okf.format import names
from okf.format.markdown import code_span
from okf.format.model import Node
from okf.format.secrets import redact
from okf.hosts.economy import LABEL, as_many_as_fit, card_lines, cards_in, command
from okf.hosts.hook.call import Call
from okf.hosts.hook.conversation import Conversation
from okf.hosts.hook.glance import Wish
from okf.hosts.hook.governing import ruling_lines, rulings_on
from okf.query.pack import pack
from okf.query.refs import by_place, matching
from okf.query.view import BundleView

MAX_PACKS = 3
_MAX_RULINGS = 8
_MAX_NAMED = 10
_MAP_FILES, _MAP_TOKENS = 8, 1500


class Section(NamedTuple):
    """`cards` stand in for `whole` where that is too large, and `rest` is the command that gives it."""

    topic: str
    whole: str
    cards: list[str]
    rest: str


def for_prompt(call: Call, wish: Wish, view: BundleView, conversation: Conversation, caveat: str) -> str:
    named = {node.id: node for node in _named(view, wish)}
    news = [node for node in named.values() if not conversation.has_heard(node.id)]
    sections = [_packed(call, view, node) for node in news[:MAX_PACKS]]
    if wish.is_task and not named and view.layout.settings.hook.mode == "task":
        sections += _mapped(call, view)
    sections = [section for section in sections if conversation.tell(section.topic)]
    if not sections:
        return ""
    head = " ".join(filter(None, [LABEL, caveat]))
    if others := news[MAX_PACKS:]:
        listed = ", ".join(command("pack", n.code or n.id, only=call.only) for n in others[:_MAX_NAMED])
        more = f" and {len(others) - _MAX_NAMED} more" * (len(others) > _MAX_NAMED)
        head += f" The prompt also names these, which are left out: {listed}{more}."
    return _within_cap(call, head, sections)


def _named(view: BundleView, wish: Wish) -> Iterator[Node]:
    for file, suffix in wish.places:
        yield from _at(view, Path(file).resolve(), suffix)
    for ref in wish.symbols:
        found = matching(view, ref)
        yield from found if len(found) == 1 else ()
    for key in wish.keys:
        yield from _with_key(view, key)


def _at(view: BundleView, file: Path, suffix: str) -> Sequence[Node]:
    layout = view.layout
    if file.suffix == ".md" and file.is_relative_to(layout.root):
        return list(view.graph.nodes([file.relative_to(layout.root).as_posix()[:-3]]).values())
    if not file.is_relative_to(layout.repository):
        return []
    path = file.relative_to(layout.repository).as_posix()
    try:
        found = by_place(view, path + suffix) or (matching(view, path + suffix) if suffix else [])
    except InputError:  # a line that the file does not have
        found = by_place(view, path)
    return [node for node in found if node.code] if len(found) == 1 else []


def _with_key(view: BundleView, key: str) -> Sequence[Node]:
    """A work item gives its ULID to a feature, a story and a ticket, of which the feature says most."""
    if len(key.rpartition(".")[2]) != 26:
        found = view.graph.named([names.by_key(key)])[names.by_key(key)]
        return found if len(found) == 1 else []
    spellings = [names.by_key(spelling) for spelling in (key, key.upper(), key.lower())]
    found = [node for nodes in view.graph.named(spellings).values() for node in nodes]
    if not found:  # an id such as `finding.subject.ULID` is also its file's name
        ending = f".{key.upper()}.MD"
        found = [
            *view.graph.nodes([p[:-3] for p in view.listing.paths() if p.upper().endswith(ending)]).values()
        ]
    return sorted(found, key=lambda node: (node.type != "Feature", node.type == "TicketLink", node.id))[:1]


def _packed(call: Call, view: BundleView, node: Node) -> Section:
    result = pack(view, node.id, tiny=True, max_tokens=sys.maxsize)
    rulings = rulings_on(view, node) if node.code else []
    lines = ruling_lines(view, rulings[:_MAX_RULINGS])
    if len(rulings) > len(lines):
        lines.append(
            f"- and {len(rulings) - len(lines)} more: {command('impact', node.code, only=call.only)}"
        )
    first = "\n".join([f"Decisions that govern {node.code}:", *lines, "", ""]) if lines else ""
    told = {ruling.decision.id for ruling in rulings[:_MAX_RULINGS]}
    cards = card_lines(card for card in cards_in([result.nodes, result.referenced_by]) if card.id not in told)
    rest = command("pack", node.code or node.id, only=call.only)
    return Section(node.id, first + result.markdown.rstrip(), lines + cards, rest)


def _mapped(call: Call, view: BundleView) -> list[Section]:
    """The map of a task, unless the words match nothing well."""
    from okf.query.context import context

    result = context(view, call.prompt, limit=_MAP_FILES, max_tokens=_MAP_TOKENS)
    if result.match != "good":
        return []
    topic = "map " + " ".join(
        sorted([*(file.path for file in result.files), *(c.id for c in result.knowledge)])
    )
    cards = [f"- {code_span(file.path)}" for file in result.files] + card_lines(result.knowledge)
    return [Section(topic, result.markdown.rstrip(), cards, command("context", "TASK", only=call.only))]


def _within_cap(call: Call, head: str, sections: list[Section]) -> str:
    """Each section in full if there is room, the first ones first; else as cards."""

    def brief(section: Section) -> str:
        return f"Too large to give here, so these are its cards. {section.rest} gives the rest."

    parts = [redact("\n".join([brief(section), *section.cards])) for section in sections]
    for place, section in enumerate(sections):
        fuller = [*parts[:place], redact(section.whole), *parts[place + 1 :]]
        if call.fits("\n\n".join([head, *fuller])):
            parts = fuller
    if call.fits(text := "\n\n".join([head, *parts])):
        return text
    rest = ", ".join(section.rest for section in sections)
    lines = [line for section in sections for line in section.cards]
    return as_many_as_fit(f"{head}\n\nToo large to give here. For the rest: {rest}.", lines, call.fits)
