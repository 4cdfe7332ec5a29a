"""The middle rung: ripgrep chooses which files to read.

ripgrep sees raw bytes, where YAML escapes, percent signs, entities and other scripts differ from the
parsed text. So it is only asked for plain ASCII words, and a file that could spell one in another way is
always read.
"""

import os
import re
import subprocess
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from okf.bundle.programs import find_program
from okf.bundle.walk import Listing
from okf.format.model import CODE_PRODUCER
from okf.format.names import by_id, is_catalog, parent_catalog
from okf.read.rung import DERIVED_TO, FROM, TO, Key
from okf.read.scan import Scan

_WORD = re.compile(r"[a-z0-9]+")
_FRONTMATTER = r"\A---\r?\n(?:[a-z_]+: [^\n]*\n)*"
_PLAIN_TITLE = _FRONTMATTER + r"""title: +["']?[A-Za-z0-9_]"""
_GENERATED_CODE = _FRONTMATTER + rf'generated: \{{by: "{CODE_PRODUCER}"\}}'
_ENCODED = r"(?-u:[\x00-\x08\x0e-\x1f\x7f-\xff])|\\[xuU\r\n]|\\$|%[0-9A-Fa-f]{2}|&#?[0-9A-Za-z]+;"


def find_ripgrep() -> str | None:
    named = os.environ.get("OKF_RG_PATH") or os.environ.get("SECOND_BRAIN_RG_PATH") or "rg"
    return find_program(os.path.abspath(named) if os.path.dirname(named) else named)


class Ripgrep(Scan):
    def __init__(self, listing: Listing, program: str) -> None:
        super().__init__(listing)
        self._program = program
        self._all = frozenset(self._unread)
        self._by_name = {by_id(path[:-3]): path for path in self._all}
        self._searched: set[str] = set()

    def _may_have(self, keys: Collection[Key]) -> set[str]:
        found = {self._by_name[key] for key in keys if key in self._by_name}
        words, all_written = set(), False
        for key in keys:
            if key.startswith("id:"):
                continue
            if key.startswith(FROM):
                words.add("edge")
            elif key.endswith(("/index", ":index")) or not (word := _longest_word(re.split("[/:]", key)[-1])):
                if not key.startswith(TO):  # a link to a folder need not spell its name
                    return self._unread
                all_written = True
            else:
                words.add(word)
        found |= self._listed_by(keys) | self._holding(words - self._searched)
        self._searched |= words
        return found | (self._written if all_written else set())

    def _may_hold(self, terms: Sequence[str]) -> set[str]:
        word = _longest_word(" ".join(terms))
        return self._holding({word}) if word else self._unread

    def _listed_by(self, keys: Collection[Key]) -> set[str]:
        """The files that state a `lists` edge for one of these keys, by lying where they do."""
        names = (key.removeprefix(TO).removeprefix(DERIVED_TO) for key in keys)
        found = {self._by_name[name] for name in names if name in self._by_name}
        sources = (key.removeprefix(FROM) for key in keys if key.startswith(FROM))
        catalogs = {name for name in sources if is_catalog(name.removeprefix("id:"))}
        if catalogs:
            found |= {path for path in self._unread if by_id(parent_catalog(path[:-3]) or "") in catalogs}
        return found

    def _holding(self, words: set[str]) -> set[str]:
        if not words:
            return set()
        in_path = re.compile("|".join(words))
        named = {path for path in self._unread if not path.isascii() or in_path.search(path.lower())}
        found = self._grep(words, "--fixed-strings", "--ignore-case")
        return self._unread if found is None else found | named | self._odd

    @cached_property
    def _odd(self) -> set[str]:
        """Files that ripgrep cannot vouch for, with those that it cannot open or does not follow."""
        plain, encoded = self._grep([_PLAIN_TITLE], "--multiline"), self._grep([_ENCODED], "--multiline")
        return set(self._all) if plain is None or encoded is None else set(self._all - plain) | encoded

    @cached_property
    def _written(self) -> set[str]:
        return set(self._all - (self._grep([_GENERATED_CODE], "--multiline") or set()))

    def _grep(self, patterns: Iterable[str], *options: str) -> set[str] | None:
        """The files that match any pattern, or None if ripgrep could not say."""
        command = [self._program, "--no-config", "--no-ignore", "--text", "--encoding=none", "--null"]
        command += [
            "--files-with-matches",
            "--path-separator=/",
            "--glob=*.md",
            *options,
            "--file=-",
            "--",
            ".",
        ]
        try:
            done = subprocess.run(
                command, cwd=self._layout.root, input="\n".join(patterns).encode(), capture_output=True
            )
        except OSError:
            return None
        if done.returncode not in (0, 1):
            return None
        return {os.fsdecode(path).removeprefix("./") for path in done.stdout.split(b"\0") if path}


def _longest_word(text: str) -> str:
    return max(_WORD.findall(text.lower()), key=len, default="")
