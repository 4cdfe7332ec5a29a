"""What the server was started with, and how a tool reaches the bundle through that."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from msgspec import Struct
from pydantic import Field

from okf.bundle.activity import is_indexing
from okf.bundle.layout import Layout, find_layout
from okf.errors import InputError, OkfError, RefusedError
from okf.hosts.economy import command
from okf.hosts.mcp.replies import reply
from okf.query.federation.view import open_workspace
from okf.query.federation.workspace import default_workspace
from okf.query.refs import resolve
from okf.query.status import ADVICE
from okf.query.view import BundleView, ReadOptions, View, open_view
from okf.write.actors import is_person
from okf.write.sessions.opening import session_layout
from okf.write.sessions.overlay import open_session_view

Tool = Callable[..., str]
Ref = Annotated[
    str, Field(description="A source path, path::Name, path:LINE, a dotted name, a concept id or a title")
]
SessionId = Annotated[str, Field(description="The id of an open okf session, to work in its worktree")]

_ANY_AGENT = "mcp-agent"


class Access(Struct, frozen=True):
    """The bundle is found anew for each call, so the server may start before `okf init`."""

    bundle: str | None
    options: ReadOptions
    actor: str
    workspace: str | None = None  # None: as the user's settings say

    def layout(self, session: str = "") -> Layout:
        layout = find_layout(self.bundle)
        if is_indexing(layout):  # half a code layer would give answers that look whole
            raise RefusedError("indexing", f"{ADVICE['indexing']}. Use plain search, and ask again later")
        return session_layout(layout, session) if session else layout

    def read(self, operation: Callable[[BundleView], object], words: list[str], session: str = "") -> str:
        """`words` are those of the command that gives the same answer."""
        return self._read(self.layout(), operation, words, session)

    def _read(
        self, layout: Layout, operation: Callable[[BundleView], object], words: list[str], session: str = ""
    ) -> str:
        opened = (
            open_session_view(layout, session, self.options) if session else open_view(layout, self.options)
        )
        with opened as view:
            result = operation(view)
        return reply(result, view.layout, command(*words, *flags(session=session), only=self.options.only))

    def span(self, operation: Callable[[View], object], words: list[str], session: str = "") -> str:
        """As `read`, but across the workspace if there is one. A session is of one bundle."""
        if session or self.workspace == "":
            return self.read(operation, words, session)
        here = self._layout_if_any()
        if self.workspace:
            file = Path(self.workspace).expanduser().absolute()
        elif not self.bundle and self.options.engine != "fts" and (own := default_workspace(here)):
            file = own
        else:
            return self._read(here or self.layout(), operation, words)
        with open_workspace(file, here, self.options) as view:
            result = operation(view)
        return reply(result, here, command(*words, *flags(workspace=file), only=self.options.only))

    def _layout_if_any(self) -> Layout | None:
        try:
            return self.layout()
        except InputError as error:
            if self.bundle or error.code != "no-bundle":
                raise
            return None

    def write(self, operation: Callable[[Layout], object], session: str, *refs: str) -> str:
        """`refs` name what the operation touches, which must lie within `--only`."""
        layout = self.layout(session)
        if self.options.only:
            with open_view(layout, self.options) as view:
                for ref in refs:
                    resolve(view, ref)
        try:
            return reply(operation(layout), layout)
        except OkfError as error:
            if self.options.only:  # a write sees the whole bundle, and so might its list of names
                error.candidates.clear()
            raise


def agent_name(named: str | None) -> str:
    """A person's name in the environment is not the agent's, and one that is given outright is refused."""
    if named and names_a_person(named):
        raise RefusedError("not-allowed", f"an MCP tool never writes as a person, so not as {named}")
    known = (named, os.environ.get("OKF_ACTOR"), os.environ.get("SECOND_BRAIN_IDENTITY"))
    return next((name.strip() for name in known if name and not names_a_person(name)), _ANY_AGENT)


def names_a_person(value: object) -> bool:
    if isinstance(value, dict | list):
        return any(map(names_a_person, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and is_person(value.strip().lower())


def flags(**values: object) -> list[str]:
    return [
        f"--{name.replace('_', '-')}={value}" for name, value in values.items() if value not in (None, "")
    ]
