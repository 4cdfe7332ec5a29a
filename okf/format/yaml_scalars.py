"""What an unquoted scalar means, which depends on its key: a title of `No` or `0.10` is text."""

import math
import re

_TEXT_KEYS = frozenset(
    {"type", "title", "description", "tags", "aliases", "id", "name", "family", "status", "version"}
    | {"author", "by", "at", "date", "timestamp", "stale_after", "commit", "anchor", "code", "resource"}
    | {"links", "rel", "from", "to", "href"}
)
_TEXT_SUFFIXES = ("_id", "_version", "_at")
_FLAG_KEYS = frozenset({"verified", "generated", "retracted"})
_KNOWN_KEYS = (
    _TEXT_KEYS | _FLAG_KEYS | {"okf_version", "sources", "truth_state", "confidence", "language", "runtime"}
)
_WORDS = {
    spelling: value
    for word, value in {"true": True, "false": False, "null": None, "~": None, "": None}.items()
    for spelling in (word, word.title(), word.upper())
}
_FLAG_WORDS = {"yes": True, "on": True, "no": False, "off": False}
_INTEGER = re.compile(r"[-+]?(?:0|[1-9][0-9]{0,63})")
_DECIMAL = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]*)\.[0-9]+|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")

# A cheap first test: most scalars fail it and are text under any key.
may_be_typed = re.compile(r"[-+.0-9][-+.0-9eE]*|~|(?ai:true|false|null|yes|no|on|off)|").fullmatch


def plain_value(text: str, key: str) -> str | bool | int | float | None:
    """The value of unquoted `text` under `key`, or in the list under it. Dates and times are text."""
    if key in _TEXT_KEYS or key.endswith(_TEXT_SUFFIXES):
        is_absent = not text or (key != "title" and text in ("null", "~"))
        return None if is_absent else text
    if text in _WORDS:
        return _WORDS[text]
    if key in _FLAG_KEYS and text.lower() in _FLAG_WORDS:
        return _FLAG_WORDS[text.lower()]
    if _INTEGER.fullmatch(text):
        return int(text)
    if _DECIMAL.fullmatch(text) and math.isfinite(number := float(text)):
        return number
    return text


def field_name(key: str) -> str:
    """A top-level key as okf knows it: `Title` is `title`, and an unknown key stays as typed."""
    lower = key.lower()
    return lower if lower in _KNOWN_KEYS else key
