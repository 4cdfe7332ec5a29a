"""The hosts that settings name. The settings themselves are never copied, since they hold secrets."""

import re
from collections.abc import Iterable, Iterator

from okf.capture.shapes import at, strings

_IN_ADDRESS = re.compile(r"(?://|@)([a-z0-9][\w.-]*)(?=[:/,?;\s]|$)|(?<![\w./:-])([a-z][\w.-]*):\d{2,5}\b")
_HOST_SETTING = re.compile(r"host|addr|server|endpoint|service|broker|url|uri", re.IGNORECASE)


def arguments_of(container: object, *keys: str) -> Iterator[tuple[str, str]]:
    """The words of a command as settings: `--db-host=db` has a name, and `redis:6379` has none."""
    for word in " ".join(strings([at(container, key) for key in keys])).split():
        name, _, value = word.partition("=")
        yield (name, value) if value and name.startswith("-") else ("", word)


def hosts_in(settings: Iterable[tuple[str, str]]) -> Iterator[str]:
    """`DB_HOST=db` and `URL=postgres://db/x` name a host; `USER=db` does not."""
    for key, value in settings:
        yield from (in_url or with_port for in_url, with_port in _IN_ADDRESS.findall(value[:2000]))
        if _HOST_SETTING.search(key):
            yield value.strip()
