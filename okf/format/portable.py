"""File names that survive Windows, case-insensitive disks and okf's own reserved names."""

import re

MAX_NAME_BYTES = 100

_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*#%]|^[. ]|[. ]$')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)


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
