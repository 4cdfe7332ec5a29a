"""From the id of a code concept that is not in the bundle back to its code reference."""

import re

from okf.code.languages import language_of
from okf.format.names import ConceptId, is_catalog
from okf.format.portable import suffix_for

_SUFFIXED = re.compile(r"(.+)(-[0-9a-f]{6})")


def references_for(concept: ConceptId, code_dir: str) -> list[str]:
    """What the id may stand for. `a-js/b.js` may be a file, or the symbol `b.js` of `a.js`."""
    if not concept.startswith(code_dir + "/") or is_catalog(concept):
        return []
    folder, _, name = (inner := concept.removeprefix(code_dir + "/")).rpartition("/")
    holder = ".".join(folder.rsplit("-", 1)) if "-" in folder.rpartition("/")[2] else ""
    found = [_path(inner)] if language_of(inner) else []
    return found + ([f"{_path(holder)}::{_plain(name)}"] if language_of(holder) else [])


def _path(path: str) -> str:
    stem, _, ending = path.rpartition(".")
    return "/".join(map(_plain, stem.split("/"))) + "." + ending


def _plain(name: str) -> str:
    """Undo `portable`, where its suffix confirms a guess at the name."""
    found = _SUFFIXED.fullmatch(name)
    safe = found[1] if found else ""
    guesses = (safe, safe[1:], "." + safe[1:], safe.replace("._", ".#"))
    return next((guess for guess in guesses if found and suffix_for(guess) == found[2]), name)
