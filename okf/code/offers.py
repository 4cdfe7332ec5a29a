"""How published names lead to their members, so that no member is listed once for each way to reach it."""

from msgspec import Struct


class Alias(Struct, frozen=True, array_like=True, gc=False):
    """Where the members of `name` are offered. Without holders, it only hides an inherited name.

    A public name has the members of all its holders. A holder has its own, and then those of its holders,
    of which the first that has a member decides. A constructor is never looked for in a holder: it is offered
    beside the name of its class.
    """

    name: str
    holders: tuple[str, ...] = ()


def holder(path: str, what: str) -> str:
    """A name that no other project can spell. Its members are this, followed by their keys."""
    return f":{path}::{what}".replace("#", "%23") + "#"
