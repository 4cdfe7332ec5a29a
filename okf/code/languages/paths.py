"""What a file's path suggests when a name could mean several files."""

import re
from collections.abc import Sequence
from functools import lru_cache
from posixpath import commonpath

_TEST_FILE = re.compile(
    r"(^|/)(__tests__|[Tt]ests?|specs?|e2e|[^/]*\.\w*Tests?)/|[._-](test|unittest|spec|cy|e2e)(-d)?\.\w+$|(^|/)test[._-]"
)


@lru_cache(maxsize=1 << 14)
def is_test_file(path: str) -> bool:
    return bool(_TEST_FILE.search(path))


def nearest(user: str, paths: Sequence[str]) -> list[str]:
    """Those of the paths that share the most folders with `user`."""
    if len(paths) < 2:
        return list(paths)
    shared = [len(commonpath([user, path])) for path in paths]
    most = max(shared)
    return [path for path, length in zip(paths, shared, strict=True) if length == most]
