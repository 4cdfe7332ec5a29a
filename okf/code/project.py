"""The other files of a project, as one file's resolution sees them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar, cast

from msgspec import msgpack

T = TypeVar("T")


class Project:
    """Every file's encoded facts. Each look is noted in `consulted`, as a key of `keys_of`."""

    def __init__(
        self, surfaces: Mapping[str, bytes], uses: Mapping[str, bytes], provides: Mapping[str, Sequence[str]]
    ) -> None:
        self._surfaces = surfaces
        self._uses = uses
        self._decoded: dict[tuple[str, type], object] = {}
        self._providers: dict[str, list[str]] = {}
        for path in sorted(provides):
            for key in provides[path]:
                self._providers.setdefault(key, []).append(path)
        self.consulted: set[str] = set()

    def has(self, path: str) -> bool:
        """Whether a source file or manifest exists, by its path from the repository root."""
        self.consulted.add(presence_key(path))
        return path in self._surfaces

    def providers(self, key: str) -> Sequence[str]:
        """The sorted paths of the files whose `Facts.provides` holds `key`."""
        self.consulted.add(key)
        return self._providers.get(key, ())

    def surface(self, path: str, shape: type[T]) -> T | None:
        """A file's `Facts.surface`, or None if it has none. It is shared, so never change it."""
        self.consulted.add(surface_key(path))
        if (path, shape) not in self._decoded:
            encoded = self._surfaces.get(path, NOTHING)
            self._decoded[path, shape] = None if encoded == NOTHING else msgpack.decode(encoded, type=shape)
        return cast("T | None", self._decoded[path, shape])

    def uses(self, path: str, shape: type[T]) -> T:
        """The `Facts.uses` of the file that is being resolved."""
        return msgpack.decode(self._uses[path], type=shape)


NOTHING = msgpack.encode(None)


def presence_key(path: str) -> str:
    return "?" + path


def surface_key(path: str) -> str:
    return "@" + path


def keys_of(path: str, provides: Sequence[str]) -> Iterator[str]:
    """Every look whose answer changes when this file comes or goes."""
    yield presence_key(path)
    yield surface_key(path)
    yield from provides
