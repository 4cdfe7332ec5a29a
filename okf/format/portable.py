"""File names that survive Windows, case-insensitive disks and okf's own reserved names."""

import re
from unicodedata import category

from okf.format.names import fold

MAX_NAME_BYTES = 100
_SLUG_BYTES = 80

_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*#%]|^[. ]|[. ]$')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)


def slug(text: str, max_bytes: int = _SLUG_BYTES) -> str:
    """Letters and digits of any script, with a hyphen for each run of other characters."""
    kept = "".join(each if category(each)[0] in "LNM" else " " for each in fold(text).replace("'", ""))
    return "-".join(kept.split()).encode()[:max_bytes].decode(errors="ignore").rstrip("-")


def suffix_for(name: str) -> str:
    from hashlib import sha256

    return "-" + sha256(name.encode()).hexdigest()[:6]


def portable(name: str, *, clashes: bool = False) -> str:
    """The name itself where it is safe, else a safe spelling with a suffix derived from it."""
    device = _DEVICE.match(name)
    if not (clashes or device or _UNSAFE.search(name) or len(name.encode()) > MAX_NAME_BYTES):
        return name
    safe = "_" * bool(device) + _UNSAFE.sub("_", name)
    return safe.encode()[: MAX_NAME_BYTES - 7].decode(errors="ignore") + suffix_for(name)


def portable_stem(name: str, *, clashes: bool = False) -> str:
    """As `portable`, for a name that takes `.md`."""
    return portable(name, clashes=clashes or name.lower() in ("index", "log"))
