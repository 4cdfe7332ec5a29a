"""The hosts that settings name. The settings themselves are never copied, since they hold secrets."""

import re
from collections.abc import Iterable, Iterator

_IN_ADDRESS = re.compile(r"(?://|@)([a-z0-9][\w.-]*)(?=[:/,?;\s]|$)|(?<![\w./:-])([a-z][\w.-]*):\d{2,5}\b")
_HOST_SETTING = re.compile(r"host|addr|server|endpoint|service|broker|url|uri", re.IGNORECASE)


def hosts_in(settings: Iterable[tuple[str, str]]) -> Iterator[str]:
    """`DB_HOST=db` and `URL=postgres://db/x` name a host; `USER=db` does not."""
    for key, value in settings:
        yield from (in_url or with_port for in_url, with_port in _IN_ADDRESS.findall(value[:2000]))
        if _HOST_SETTING.search(key):
            yield value.strip()
