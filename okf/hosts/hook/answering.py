"""Answering a hook from the bundle, and acting on the state that it is found in."""

import time
from collections.abc import Callable
from pathlib import Path

from okf.bundle.layout import Layout, checkout_around, find_layout, lacks_code_layer
from okf.bundle.settings import load_config
from okf.errors import InputError
from okf.hosts.background import start_job
from okf.hosts.hook.call import Call
from okf.hosts.hook.conversation import Conversation
from okf.hosts.hook.glance import Wish
from okf.query.status import UNREADY, State, lacks_index, obstacle
from okf.query.view import BundleView, ReadOptions, open_view

_NOTE = """\
This repository has okf, a graph of its decisions, requirements and code. Ask it by MCP tool or command:
- `okf context "TASK"`: the files and decisions for a task
- `okf pack REF`: one symbol or concept, with its source and what governs it
- `okf impact REF` and `okf tests REF`: what may break, and which tests to run
- `okf search TERMS`: decisions, names and doc comments
A REF is a path, `path::Name`, a dotted name or a title. Plain text search is better for strings, comments, \
config files and anything inside a function's body: okf does not index those."""

_WAIT_SECONDS = 0.5
_NOT_READY = "The graph is being built, so use plain search until `okf status` says `clean`."
_SYNCING = "A sync is running, so edges from the latest edits may be missing."


def answer(call: Call, wish: Wish, allow: Callable[[float], None]) -> str:
    """The text for the model, if any. `allow` is told how many seconds the settings give a hook."""
    try:
        layout = find_layout(start=Path(call.folder))
    except InputError as error:
        if error.code != "no-bundle":
            raise
        return _without_bundle(call)
    allow(layout.settings.hook.deadline_ms / 1000)
    if layout.settings.hook.mode == "off":
        return ""
    conversation = Conversation(layout, call.conversation)
    if call.event == "session-start":
        return _at_start(call, layout, conversation)
    if call.event == "post-edit":
        from okf.hosts.hook.after_edit import after_edit

        return after_edit(call, layout, conversation)
    state = _after_a_short_wait(layout)
    if state in UNREADY:
        return ""
    from okf.hosts.hook.injection import for_prompt

    with open_view(layout, ReadOptions(only=call.only)) as view:
        return for_prompt(call, wish, view, conversation, _act(view, state, conversation))


def _after_a_short_wait(layout: Layout) -> State | None:
    """A small bundle that the start of the session found cold is ready almost at once."""
    deadline = time.monotonic() + _WAIT_SECONDS
    while (state := obstacle(layout)) in UNREADY and time.monotonic() < deadline:
        pass  # each look waits a little for the lock
    return state


def _without_bundle(call: Call) -> str:
    settings = load_config(None).settings.hook
    checkout = checkout_around(Path(call.folder).resolve())
    is_wanted = settings.auto_init and settings.mode != "off" and call.event == "session-start"
    if not (is_wanted and checkout) or checkout == Path.home().resolve():
        return ""
    start_job("init", checkout)
    return f"{_NOTE}\n{_NOT_READY}"


def _at_start(call: Call, layout: Layout, conversation: Conversation) -> str:
    conversation.drop_old_ones()
    if call.source in ("clear", "compact"):
        conversation.forget()
    caveat = _state_at_start(layout, conversation)
    actor = call.actor and f"When you write with okf, pass `--actor {call.actor}`."
    return "\n".join(filter(None, [_NOTE, actor, caveat])) if conversation.tell("note") else ""


def _state_at_start(layout: Layout, conversation: Conversation) -> str:
    state, limit = obstacle(layout), layout.settings.hook.max_syncs
    if state == "corrupt":
        start_job("rebuild" if conversation.may_sync(limit) else "warm", layout.repository)
        return "A damaged cache is being rebuilt, so the first answers may be slow."
    if state:
        return _NOT_READY if state in UNREADY else _SYNCING * (state == "syncing")
    if lacks_index(layout):  # to open the bundle here might take longer than the deadline
        syncs = layout.has_code and conversation.may_sync(limit)
        start_job("sync" if syncs else "warm", layout.repository)
        return _NOT_READY if syncs and lacks_code_layer(layout) else ""
    with open_view(layout) as view:
        return _act(view, None, conversation)


def _act(view: BundleView, state: State | None, conversation: Conversation) -> str:
    """Start a sync if one is due, and say what an answer may lack."""
    if state in ("syncing", "busy"):
        return _SYNCING * (state == "syncing")
    if view.freshness == "fresh":
        return ""
    syncs = conversation.may_sync(view.layout.settings.hook.max_syncs)
    if syncs or view.freshness == "unknown":
        start_job("sync" if syncs else "warm", view.layout.repository)
    if view.freshness == "unknown":
        return "Whether the code layer is current is still being checked."
    remedy = "A sync has started." if syncs else "`okf sync` updates it."
    return f"The code layer is stale, so edges from recent edits may be missing. {remedy}"
