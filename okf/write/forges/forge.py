"""What a session needs of a forge, and the REST calls that every forge is reached through."""

from collections.abc import Callable, Iterator, Mapping
from itertools import chain, count, takewhile
from typing import Literal, NamedTuple, Protocol, TypeVar

import msgspec
from msgspec import Struct

from okf.errors import InputError

T = TypeVar("T")
Verdict = Literal["pending", "passed", "failed"]
PAGE_SIZE = 30  # some releases of GitLab answer 500 to a larger page of diffs


class Pull(Struct, frozen=True):
    number: int
    url: str
    branch: str
    target: str
    head: str
    state: Literal["open", "closed", "merged"]


class Check(NamedTuple):
    name: str
    verdict: Verdict


class Forge(Protocol):
    def pull(self, number: int) -> Pull: ...

    def record(self, number: int) -> dict[str, object]:
        """All that the forge says of a pull request, in its own words."""

    def open_pulls(self) -> list[Pull]:
        """Those from branches of the repository itself. A stranger's fork must not hold up a merge."""

    def create(self, branch: str, target: str, title: str, description: str) -> Pull: ...

    def describe(self, pull: Pull, description: str) -> None: ...

    def paths(self, pull: Pull) -> set[str]:
        """Each path that it changes, and both paths of a rename."""

    def checks(self, pull: Pull) -> list[Check]: ...

    def merge(self, pull: Pull, head: str) -> None:
        """Merge it now, provided that its branch is still at `head`."""


class ForgeError(InputError):
    """The forge could not be reached (`status` 0), or said no."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__("forge-failed", message)
        self.status = status


# A method, a path from the API's root and a JSON body, to a status and a body.
Transport = Callable[[str, str, bytes | None], tuple[int, bytes]]


class Api:
    """One repository's part of a REST API."""

    def __init__(self, name: str, transport: Transport, root: str) -> None:
        self._name = name
        self._transport = transport
        self._root = root

    def send(self, method: str, path: str, body: Mapping[str, object] | None = None) -> bytes:
        status, reply = self._transport(
            method, self._root + path, msgspec.json.encode(body) if body else None
        )
        if not 200 <= status < 300:
            asked = f"{method} {self._root}{path.partition('?')[0]}"
            raise ForgeError(f"{self._name} answered {status} to {asked}: {_complaint(reply)}", status)
        return reply

    def ask(
        self, shape: type[T], path: str, method: str = "GET", body: Mapping[str, object] | None = None
    ) -> T:
        try:
            return msgspec.json.decode(self.send(method, path, body), type=shape)
        except msgspec.DecodeError as error:
            raise ForgeError(f"{self._name} gave an answer to {path} that okf cannot read: {error}") from None

    def pages(self, shape: type[T], path: str) -> Iterator[T]:
        """Without end: the caller stops at the first empty page, since a server may make pages smaller."""
        for page in count(1):
            query = f"per_page={PAGE_SIZE}&limit={PAGE_SIZE}&page={page}"
            yield self.ask(shape, f"{path}{'&' if '?' in path else '?'}{query}")

    def listed(self, shape: type[list[T]], path: str) -> list[T]:
        return list(chain(*takewhile(bool, self.pages(shape, path))))


class _Complaint(Struct):
    message: object = ""
    errors: object = ""


def _complaint(reply: bytes) -> str:
    try:
        said = msgspec.json.decode(reply, type=_Complaint)
        text = " ".join(str(part) for part in (said.message, said.errors) if part)
    except msgspec.DecodeError:
        text = ""
    return " ".join((text or reply.decode(errors="replace")).split())[:300]
