"""The last rung: read every file."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from okf.bundle.parallel import spread
from okf.bundle.walk import Listing
from okf.format.model import Record
from okf.read.graph import Text
from okf.read.rung import Entry, Key, keys_of, load_entry


class Scan:
    """Holds the files that have been read so far. Its subclass reads fewer, by choosing candidates."""

    def __init__(self, listing: Listing) -> None:
        self._layout = listing.layout
        self._unread = set(listing.paths())
        self._entries: list[Entry] = []
        self._by_key: dict[Key, list[Record]] = {}
        self._unreadable: dict[str, str] = {}

    def records(self, keys: Collection[Key]) -> Iterable[Record]:
        if self._unread:
            self._read(self._may_have(keys))
        return {record.node.id: record for key in keys for record in self._by_key.get(key, ())}.values()

    def all_records(self) -> Iterable[Record]:
        self._read(self._unread)
        return [entry.record for entry in self._entries]

    def texts(self, terms: Sequence[str]) -> Iterable[Text]:
        self._read(self._may_hold(terms))
        return [entry.text for entry in self._entries]

    def unreadable(self) -> Mapping[str, str]:
        return self._unreadable

    def _may_have(self, keys: Collection[Key]) -> set[str]:
        return self._unread

    def _may_hold(self, terms: Sequence[str]) -> set[str]:
        return self._unread

    def _read(self, candidates: set[str]) -> None:
        paths = sorted(candidates & self._unread)
        self._unread.difference_update(paths)
        for path, entry in zip(
            paths, spread("Reading concepts", load_entry, self._layout, paths, 250), strict=True
        ):
            if isinstance(entry, str):
                self._unreadable[path] = entry
                continue
            self._entries.append(entry)
            for key in keys_of(entry.record):
                self._by_key.setdefault(key, []).append(entry.record)
