"""The authoring and session tools. None takes an actor: they all write as the server's agent."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from okf.bundle.layout import Layout
from okf.errors import RefusedError
from okf.hosts.mcp.access import Access, Ref, SessionId, Tool, names_a_person
from okf.hosts.mcp.replies import reply
from okf.query.refs import resolve
from okf.query.view import open_view
from okf.write import authoring
from okf.write.fields import steps_of
from okf.write.moving import destination_of
from okf.write.sessions.clone import Clone
from okf.write.sessions.closing import close_session
from okf.write.sessions.opening import abort_session, list_sessions, open_session
from okf.write.vocabulary import vocabulary

Links = Annotated[
    dict[str, list[str]] | None, Field(description='References by rel, as {"governs": ["src/a.py::f"]}')
]
Fields = dict[str, Any]

_SIGNATURES = ("generated", "verified", "author")


class Writes:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._actor = access.actor

    def reading(self) -> list[Tool]:
        return [self.types, self.session_list]

    def adding(self) -> list[Tool]:
        return [self.new, self.link, self.verify, self.session_open]

    def changing(self) -> list[Tool]:
        return [self.set, self.mv, self.rm, self.session_close, self.session_abort]

    def types(self, family: str = "") -> str:
        """The types and rels that you may write. Name a family, such as `project`, to see its details."""
        layout = self._access.layout()
        found = vocabulary(layout, family=family or None, actor=self._actor)
        if family:
            return reply(found, layout)
        lines = [f"You write as {found.actor}."]
        for name in dict.fromkeys(each.family for each in found.types):
            lines.append(f"{name} types: " + ", ".join(t.name for t in found.types if t.family == name))
        return "\n".join([*lines, "rels: " + ", ".join(sorted({rel.name for rel in found.rels}))])

    def new(
        self,
        type: str,
        title: str,
        body: str | None = None,
        links: Links = None,
        fields: Fields | None = None,
        session: SessionId = "",
    ) -> str:
        """Write a new concept, such as a DecisionRecord. `body` is Markdown, and `fields` more frontmatter.
        On the default branch, open a session first."""
        pairs = [(rel, ref) for rel, refs in (links or {}).items() for ref in refs]
        return self._access.write(
            lambda layout: authoring.new(
                layout, type, title, links=pairs, fields=_unsigned(fields), body=body, actor=self._actor
            ),
            session,
            *(ref for _, ref in pairs),
        )

    def link(
        self,
        source: Ref,
        rel: str,
        target: Ref,
        reason: str = "",
        confidence: float | None = None,
        facts: Fields | None = None,
        retract: bool = False,
        session: SessionId = "",
    ) -> str:
        """Write an edge between two concepts, or with `retract` cancel one that is wrong."""
        more: Fields = {
            "reason": reason,
            "confidence": confidence,
            "facts": _unsigned(facts),
            "retract": retract,
        }
        return self._access.write(
            lambda layout: authoring.link(layout, source, rel, target, **more, actor=self._actor),
            session,
            source,
            target,
        )

    def set(self, ref: Ref, fields: Fields, session: SessionId = "") -> str:
        """Change fields of a concept's frontmatter. Null takes a field out."""
        return self._access.write(
            lambda layout: authoring.set_fields(layout, ref, _unsigned(fields), actor=self._actor),
            session,
            ref,
        )

    def mv(self, ref: Ref, path: str, session: SessionId = "") -> str:
        """Move a concept to a path in the bundle, and rewrite the links to and from it."""

        def move(layout: Layout) -> object:
            if self._access.options.only:
                with open_view(layout, self._access.options) as view:
                    file = destination_of(layout, resolve(view, ref).id, path) + ".md"
                if not (view.shows(file) or view.shows(f"{layout.prefix}/{file}")):
                    raise RefusedError("not-allowed", f"{path} lies outside what this server may touch")
            return authoring.move(layout, ref, path, actor=self._actor)

        return self._access.write(move, session, ref)

    def rm(self, ref: Ref, session: SessionId = "") -> str:
        """Remove a concept that nothing points at."""
        return self._access.write(
            lambda layout: authoring.remove(layout, ref, actor=self._actor), session, ref
        )

    def verify(self, ref: Ref, session: SessionId = "") -> str:
        """Record that you have checked a concept against the code, and that it still holds."""
        return self._access.write(
            lambda layout: authoring.verify(layout, ref, actor=self._actor), session, ref
        )

    def session_open(self, base: str | None = None) -> str:
        """Open a branch and worktree of your own to write in. Pass its `id` to other tools as `session`."""
        return self._access.write(lambda layout: open_session(layout, self._actor, base=base), "")

    def session_list(self) -> str:
        """The sessions that are open in this clone."""
        return reply(list_sessions(self._access.layout()), None)

    def session_close(self, session: str, merge: bool = False) -> str:
        """Validate, commit and push a session, and open its pull request. Merge only if asked to."""
        return reply(close_session(self._with_own(session), session, merge=merge), None)

    def session_abort(self, session: str, discard: bool = False) -> str:
        """End a session without a pull request. With `discard`, even if its work is nowhere else."""
        return reply(abort_session(self._with_own(session), session, force=discard), None)

    def _with_own(self, session: str) -> Layout:
        """To close a session is to commit under its actor's name."""
        layout = self._access.layout()
        if (owner := Clone(layout).record(session).actor) != self._actor:
            raise RefusedError("not-allowed", f"that session is {owner}'s, and you are {self._actor}")
        return layout


def _unsigned(fields: Mapping[str, Any] | None) -> Mapping[str, Any]:
    for key, value in (fields or {}).items():
        if steps_of(key)[0] in _SIGNATURES and names_a_person(value):
            raise RefusedError("not-allowed", f"an agent cannot put a person's name in `{key}`")
    return fields or {}
