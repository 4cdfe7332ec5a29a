"""A first look at a call, with the standard library alone: could there be anything to say?

A yes may be wrong, since the bundle has the last word. A no is final.
"""

import os
import re
from collections.abc import Iterator

from okf.hosts.hook.call import Call

_MAX_PROMPT = 100_000
_MAX_WORDS = 200
_MAX_WORD = 500
_BETWEEN_WORDS = str.maketrans(dict.fromkeys("`'\"“”‘’<>,;|*{}=，。、：；？！（）「」『』【】《》«»—…", " "))
# Shaped like a requirement id, and never one.
_STANDARDS = ("UTF-", "SHA-", "ISO-", "GPT-", "AES-", "CVE-", "CWE-", "PEP-")
_CODING_WORDS = (
    " add bug build change crash crashes debug delete error exception fail failing fails fix handle implement"
    " migrate move optimise optimize raise raises refactor remove rename replace return returns rewrite"
    " support test tests update "
)


class Wish:
    """What a prompt seems to ask for. A place is an existing file and what follows it, as in `::Name`."""

    def __init__(self) -> None:
        self.places: list[tuple[str, str]] = []
        self.symbols: list[str] = []  # `file::Name`, with only the end of the file's path
        self.keys: list[str] = []
        self.is_task = False


def glance(call: Call) -> Wish | None:
    if os.environ.get("OKF_HOOK_MODE") == "off":
        return None
    wish = Wish()
    if call.event != "prompt":
        return wish
    prompt = call.prompt[:_MAX_PROMPT]
    words = list(dict.fromkeys(_words(prompt)))[:_MAX_WORDS]
    bases = list(_bases(call.folder)) if words else []
    for word in words:
        path, suffix = _split(word)
        if file := _existing(path, bases):
            wish.places.append((file, suffix))
        elif suffix.startswith("::") and "." in path:
            wish.symbols.append(path + suffix)
        elif _is_key(word):
            wish.keys.append(word)
    wish.is_task = _may_want_tasks(call.folder) and _is_about_code(prompt)
    return wish if wish.places or wish.symbols or wish.keys or wish.is_task else None


def _words(prompt: str) -> Iterator[str]:
    """Whatever has the shape of a path or of an id."""
    for quote in '`"':  # a path with a space in it
        yield from (span for span in prompt.split(quote)[1::2] if " " in span and _has_shape(span))
    for chunk in prompt.translate(_BETWEEN_WORDS).split():
        if not chunk.rstrip(".").isalpha() and "://" not in chunk and len(chunk) < _MAX_WORD:
            # Brackets may be part of a path, as in `app/[id]/page.tsx`, or stand around one.
            for part in (chunk, *re.split(r"[()\[\]]", chunk), *_joined(chunk)):
                if _has_shape(word := part.lstrip("@#([").rstrip(".:!?)]").replace("\\", "/")):
                    yield word


def _joined(chunk: str) -> list[str]:
    """Names with no space around them: in Chinese or Japanese, after a label, in italics or in a row."""
    parts = [] if chunk.isascii() else re.split(r"[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]+", chunk)
    if found := re.fullmatch(r"[A-Za-z]{2,}:([^:]+)|_+(.+?)_+[.:!?]*", chunk):
        parts.append(found[1] or found[2])
    row = chunk.rstrip(".:!?").split("/")
    return parts + (row if len(row) > 1 and all(map(_is_key, row)) else [])


def _has_shape(word: str) -> bool:
    return 2 < len(word) < _MAX_WORD and word.isprintable() and ("/" in word or "." in word or _is_key(word))


def _is_key(word: str) -> bool:
    """A ULID, alone or at the end of an id; or `REQ-001`, perhaps after its feature."""
    if len(word) < 26 and "-" not in word:
        return False
    key = r"(?:[\w.-]+\.)?(?i:[0-7][0-9A-HJKMNP-TV-Z]{25})|(?:[\w.-]+/)?[A-Z][A-Z0-9_-]*-\d+(?:\.\d+)*"
    return not word.startswith(_STANDARDS) and re.fullmatch(key, word) is not None


def _split(word: str) -> tuple[str, str]:
    """A path, and the symbol or line in it."""
    if found := re.fullmatch(r"(.+?)(::[^()\[\]]+).*", word):
        return found[1], found[2]
    if found := re.fullmatch(r"(.+?)(?::|#L)(\d{1,9})(?:[-:]L?\d+)?", word):
        return found[1], f":{found[2]}"
    return word.partition("#")[0], ""


def _existing(path: str, bases: list[str]) -> str | None:
    if _is_on_network(path):
        return None
    spellings = [path, path.lstrip("/"), path.lstrip("/") + ".md"] if "/" in path else [path]
    files = (os.path.join(base, spelling) for spelling in spellings for base in bases)
    return next(filter(os.path.isfile, files), None)


def _is_on_network(path: str) -> bool:
    """On Windows, to look at such a path is to log in to its host."""
    return path.replace("\\", "/").startswith("//")


def _bases(folder: str) -> Iterator[str]:
    """Where a relative path may start: the working folder, the repository and the bundle."""
    top, named = _top(folder), _named_bundle()
    yield from dict.fromkeys((folder, top))
    if named:
        yield from (named, _top(named))
    for config in (_user_file(), os.path.join(_top(named or folder), "okf.toml")):
        if (name := _bundle_in(_read(config))) and not _is_on_network(name):
            yield os.path.join(_top(named or folder), name)
    yield from (os.path.join(top, usual) for usual in ("knowledge", ".okf"))


def _bundle_in(config: str) -> str:
    """The TOML parser is loaded only for a spelling that needs it."""
    if found := re.search(r"""(?m)^\s*["']?bundle["']?\s*=\s*(?:"([^"\\]+)"|'([^']+)')?""", config):
        if plain := found[1] or found[2]:
            return plain
        import tomllib

        return str(tomllib.loads(config).get("bundle", ""))
    return ""


def _may_want_tasks(folder: str) -> bool:
    if mode := os.environ.get("OKF_HOOK_MODE"):
        return mode == "task"
    files = (_user_file(), os.path.join(_top(_named_bundle() or folder), "okf.toml"))
    return any(f"{quote}task{quote}" in text for text in map(_read, files) for quote in "'\"")


def _is_about_code(prompt: str) -> bool:
    """Some words, among them a name as programs spell one or a word for work on a program."""
    words = prompt.lower().split()
    if len(words) < 4 or words[0].startswith("/"):
        return False
    has_name = re.search(r"[a-z]_[a-z]|[a-z][A-Z][a-z]|\w\(\)|`|\w\w\.[a-z]\w", prompt)
    return bool(has_name) or any(f" {word.strip('.,:!?')} " in _CODING_WORDS for word in words)


def _top(folder: str) -> str:
    """The nearest folder upward that has an okf.toml or is a checkout."""
    here = os.path.realpath(folder)
    while not any(os.path.exists(os.path.join(here, name)) for name in ("okf.toml", ".git")):
        if here == (here := os.path.dirname(here)):
            return folder
    return here


def _named_bundle() -> str:
    return os.path.expanduser(os.environ.get("OKF_BUNDLE") or os.environ.get("SECOND_BRAIN_ROOT") or "")


def _user_file() -> str:
    base = os.environ.get("XDG_CONFIG_HOME") or os.environ.get("APPDATA") or os.path.expanduser("~/.config")
    return os.path.join(base, "okf", "config.toml")


def _read(file: str) -> str:
    if not os.path.isfile(file):
        return ""
    with open(file, "rb") as opened:
        return opened.read(_MAX_PROMPT).decode(errors="replace").lstrip("\ufeff")
