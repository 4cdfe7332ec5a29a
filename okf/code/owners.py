"""Who owns a file, by the repository's CODEOWNERS, as GitHub and GitLab read it."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from msgspec import Struct

from okf.bundle.layout import Layout, checkout_around
from okf.errors import InputError

# The first that exists counts. GitHub knows the first three, and GitLab the last three.
LOCATIONS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
MAX_BYTES = 3 << 20  # GitHub's limit

_SECTION = re.compile(r"\^?\[([^\]]+)\](?:\[\d*\])?(?:\s+|$)")
_PATTERN = re.compile(r"(?:\\.|\S)+")
_ESCAPE = re.compile(r"\\(.)")
_WILD = re.compile(r"[*?\[]")


class Rule(Struct, frozen=True):
    """One line. A rule without owners leaves its files unowned."""

    pattern: str  # as it was typed
    owners: tuple[str, ...]
    line: int
    section: str  # in lower case; empty before the first heading
    excludes: bool
    parts: tuple[str, ...]  # globs for the parts of a path, where `**` stands for any number of them


class Owner(Struct, frozen=True):
    owner: str
    paths: list[str]


class CodeOwners:
    """`path` is the file that was read, from the checkout's root, or empty if there is none."""

    def __init__(self, rules: Sequence[Rule] = (), path: str = "", prefix: Sequence[str] = ()) -> None:
        self.rules = rules
        self.path = path
        self._prefix = prefix
        self._by_name: dict[str, list[Rule]] = {}
        for rule in rules:
            name = next((part for part in reversed(rule.parts) if not _WILD.search(part)), "")
            self._by_name.setdefault(name, []).append(rule)

    def owners_of(self, path: str) -> list[str]:
        """The last rule that matches wins in each section, and the sections add up."""
        parts = [*self._prefix, *path.split("/")]
        candidates = [rule for name in {"", *parts} for rule in self._by_name.get(name, ())]
        matching = sorted((rule for rule in candidates if _matches(rule.parts, parts)), key=lambda r: r.line)
        excluded = {rule.section for rule in matching if rule.excludes}
        last = {rule.section: rule for rule in matching if rule.section not in excluded}
        return list(dict.fromkeys(owner for rule in last.values() for owner in rule.owners))

    def by_owner(self, paths: Iterable[str]) -> list[Owner]:
        """Each owner of these files, those who own most first."""
        owned: dict[str, list[str]] = {}
        for path in sorted(set(paths)) if self.rules else ():
            for owner in self.owners_of(path):
                owned.setdefault(owner, []).append(path)
        return [Owner(*pair) for pair in sorted(owned.items(), key=lambda pair: (-len(pair[1]), pair[0]))]


def load_owners(layout: Layout) -> CodeOwners:
    """The rules that apply to paths from `layout.repository`, which may lie below the checkout's root."""
    root = checkout_around(layout.repository) or layout.repository
    for location in LOCATIONS:
        file = root / location
        if file.is_file() and file.resolve().is_relative_to(root):
            if file.stat().st_size > MAX_BYTES:
                raise InputError("too-large", f"{file} is larger than {MAX_BYTES >> 20} MiB. Shorten it")
            text = file.read_text(encoding="utf-8-sig", errors="replace")
            rules = parse_rules(text, gitlab=location.startswith(".gitlab/"))
            return CodeOwners(rules, location, layout.repository.relative_to(root).parts)
    return CodeOwners()


def parse_rules(text: str, *, gitlab: bool = False) -> list[Rule]:
    """A file that has sections is GitLab's, wherever it lies."""
    lines = [line.strip() for line in text.split("\n")]
    gitlab = gitlab or any(map(_SECTION.match, lines))
    rules, section = [], ""
    defaults: tuple[str, ...] = ()
    for number, line in enumerate(lines, 1):
        if heading := _SECTION.match(line):
            section, defaults = heading[1].lower(), _owners(line[heading.end() :])
        elif (pattern := _PATTERN.match(line)) and not line.startswith("#"):
            owners = _owners(line[pattern.end() :]) or defaults
            parts = _parts(pattern[0].removeprefix("!"), gitlab)
            rules.append(Rule(pattern[0], owners, number, section, line.startswith("!"), parts))
    return rules


def _owners(text: str) -> tuple[str, ...]:
    return tuple(
        word
        for word in text.partition("#")[0].replace(",", " ").split()
        if "@" in word and word.isprintable()
    )


def _parts(pattern: str, gitlab: bool) -> tuple[str, ...]:
    """GitHub anchors a pattern by any inner slash, and has no ranges. GitLab anchors by a leading one."""
    glob = pattern if gitlab else pattern.replace("\\[", "[").replace("[", "\\[")
    glob = _ESCAPE.sub(lambda found: f"[{found[1]}]" if _WILD.match(found[1]) else found[1], glob)
    parts = [part for part in glob.split("/") if part]
    anchored = glob.startswith("/") or (len(parts) > 1 and not gitlab)
    below = ["*", "**"] if glob.endswith("/") else [] if parts[-1:] == ["*"] else ["**"]
    return (*["**"] * (not anchored), *parts, *below)


def _matches(globs: Sequence[str], parts: Sequence[str]) -> bool:
    ends = {0}  # how many parts the globs so far can have taken
    for glob in globs:
        if glob == "**":
            ends = set(range(min(ends), len(parts) + 1))
        else:
            ends = {end + 1 for end in ends if end < len(parts) and fnmatchcase(parts[end], glob)}
        if not ends:
            return False
    return len(parts) in ends
