"""Who is writing."""

import getpass
import os

from okf.bundle.git import GitError, git
from okf.bundle.layout import Layout, checkout_around
from okf.errors import InputError
from okf.write.sessions.records import session_around

PERSON = "human:"
# These hosts let no project set a variable in their agent's shell, but each sets one of its own.
_HOSTS = {"GEMINI_CLI": "gemini-cli", "CURSOR_AGENT": "cursor"}


def is_person(actor: str) -> bool:
    return actor.startswith(PERSON)


def actor_for(layout: Layout, named: str | None = None) -> str:
    """The actor that is named, else the session's, else the environment's, else the Git user."""
    if named is None:
        session = session_around(layout)
        named = (session.actor if session else "") or _from_environment() or PERSON + _user(layout)
    actor = named.strip()
    if not actor.removeprefix(PERSON) or not actor.isprintable():
        raise InputError("bad-actor", f"{named!r} is no actor. Name one such as planner/1.0 or human:ada")
    return actor


def _from_environment() -> str:
    """An agent's shell inherits the name that its user has set for themselves, which is not the agent's."""
    named = os.environ.get("OKF_ACTOR") or os.environ.get("SECOND_BRAIN_IDENTITY") or ""
    agent = next((actor for variable, actor in _HOSTS.items() if os.environ.get(variable)), "")
    return agent if agent and (not named or is_person(named)) else named


def _user(layout: Layout) -> str:
    try:
        return git(checkout_around(layout.root) or layout.root, "config", "user.name")
    except GitError:
        try:
            return getpass.getuser()
        except (KeyError, OSError):
            return "unknown"
