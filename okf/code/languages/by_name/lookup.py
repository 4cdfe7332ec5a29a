"""Follows routes through scopes, bases and declared types to the definitions that they most likely mean."""

from collections.abc import Iterator, Sequence
from posixpath import basename, splitext

from msgspec import Struct

from okf.code.languages.by_name.dialect import (
    ITEM,
    MANY,
    OUTSIDE,
    SUPER,
    THIS,
    TOP,
    TYPE,
    UNKNOWN,
    Dialect,
    Route,
)
from okf.code.languages.by_name.tables import TYPES, Entry, Keys, Surface, joined, last, outer
from okf.code.languages.guessing import name_words
from okf.code.languages.paths import may_hold_tests, nearest
from okf.code.project import Project

MAX_DEPTH = 12
MAX_FILES = 40
MAX_ANCESTORS = 100
MAX_ALTERNATIVES = 3  # such as one definition for each operating system


class Target(Struct, frozen=True):
    path: str
    entry: Entry


class Place(Struct, frozen=True):
    """Where a route has got to: a full name, or one of the marks `OUTSIDE` and `UNKNOWN`."""

    full: str
    is_type: bool = True  # or a namespace
    many: bool = False  # a collection of them


NOT_OURS = Place(OUTSIDE)
NOT_KNOWN = Place(UNKNOWN)


class Lookup:
    """Looks names up for the resolution of the file at `path`."""

    def __init__(self, dialect: Dialect, path: str, project: Project) -> None:
        self._dialect = dialect
        self._path = path
        self._project = project
        self._keys = Keys(dialect.family)
        self._in_test = may_hold_tests(path)
        self._places: dict[tuple[str, str, Route], Place] = {}
        self._ancestors: dict[str, list[str]] = {}
        self._targets: dict[tuple[Place, bool], list[Target]] = {}
        self._depth = 0

    def follow(self, path: str, scope: str, route: Route) -> Place:
        """What a route in the file at `path` leads to."""
        if (path, scope, route) not in self._places:
            if self._depth > MAX_DEPTH:
                return NOT_KNOWN
            self._places[path, scope, route] = NOT_KNOWN  # what a cycle finds
            self._depth += 1
            self._places[path, scope, route] = self._follow(path, scope, route)
            self._depth -= 1
        return self._places[path, scope, route]

    def receiver(self, path: str, scope: str, route: Route) -> Place:
        """The class or namespace whose members a route's value has."""
        place = self.follow(path, scope, route)
        is_class = place.is_type and not any(one.entry.type == "TypeAlias" for one in self.targets(place))
        if is_class or place.many or self._depth > MAX_DEPTH:
            return place
        target = next((one for one in self.targets(place) if one.entry.result != (UNKNOWN,)), None)
        if not target:
            return NOT_KNOWN
        self._depth += 1
        found = self.receiver(target.path, outer(place.full), target.entry.result)
        self._depth -= 1
        return found

    def member(
        self, owner: str, name: str, *, types_only: bool = False, inherited: bool = False
    ) -> Place | None:
        for scope in self._lineage(owner)[inherited:]:
            full = joined(scope, name)
            for place in (Place(full),) if types_only else (Place(full, is_type=False), Place(full)):
                if self.files(place):
                    return place
            if self._project.providers(self._keys.namespace(full)):
                return Place(full)
        return None

    def overridden(self, owner: str, name: str) -> list[Place]:
        found = (self.member(base, name) for base in self._bases(owner))
        return [place for place in found if place and not place.is_type]

    def files(self, place: Place) -> Sequence[str]:
        """The files that define a full name. What only tests define is not seen from elsewhere."""
        files = self._project.providers(self._keys.definition(place.full, place.is_type))
        return files if self._in_test else [file for file in files if not may_hold_tests(file)]

    def targets(self, place: Place, *, prototypes: bool = False) -> list[Target]:
        """The likeliest definitions of a place, else its prototypes; or only those."""
        if (place, prototypes) not in self._targets:
            self._targets[place, prototypes] = self._choose(place, prototypes)
        return self._targets[place, prototypes]

    def surface(self, path: str) -> Surface:
        return self._project.surface(path, Surface) or Surface({}, {}, {}, (), ())

    def _choose(self, place: Place, prototypes: bool) -> list[Target]:
        files = self.files(place)
        namesakes = [
            file for file in files if name_words(splitext(basename(file))[0]) == name_words(last(place.full))
        ]
        if place.is_type and namesakes and (self._dialect.dynamic or self._path not in files):
            files = namesakes  # the home of a class that many files reopen
        elif len(files) > MAX_FILES:
            files = [self._path] if self._path in files else []
        found = [
            Target(file, entry)
            for file in files
            for entry in self.surface(file).entries[place.full]
            if (entry.type in TYPES) == place.is_type and (file == self._path or not entry.private)
        ]
        defined = [] if prototypes else [target for target in found if not target.entry.prototype]
        found = defined or [target for target in found if target.entry.prototype]
        best = nearest(self._path, list(dict.fromkeys(target.path for target in found)))
        return [target for target in found if target.path in best] if len(best) <= MAX_ALTERNATIVES else []

    def _follow(self, path: str, scope: str, route: Route) -> Place:
        before, name = route[:-1], route[-1]
        marks = {THIS: Place(scope), TOP: Place(""), OUTSIDE: NOT_OURS, UNKNOWN: NOT_KNOWN, TYPE: NOT_KNOWN}
        if name in marks:
            return marks[name]
        if before in ((), (TYPE,)):
            return self._in_scope(path, scope, name, types_only=bool(before))
        if before == (SUPER,):
            return self.member(scope, name, inherited=True) or NOT_OURS
        owner = self.receiver(path, scope, before)
        if name == ITEM:
            return Place(owner.full) if owner.many else NOT_KNOWN
        if name == MANY:
            return NOT_OURS if owner.many else Place(owner.full, many=True)
        return NOT_OURS if owner.many else self._of(owner, name)

    def _of(self, owner: Place, name: str) -> Place:
        if owner in (NOT_OURS, NOT_KNOWN):
            return owner
        found = self.member(owner.full, name)
        if not found and self._dialect.dynamic and name in ("new", "class"):
            return owner
        return found or (NOT_KNOWN if self.files(owner) else NOT_OURS)

    def _in_scope(self, path: str, scope: str, name: str, *, types_only: bool) -> Place:
        on_self = self._dialect.dynamic and not name[:1].isupper()
        for owner in (scope, "") if on_self else self._scopes(path, scope):
            if found := self.member(owner, name, types_only=types_only):
                return found
        if on_self and name == "new" and scope:
            return Place(scope)
        return NOT_KNOWN if on_self else NOT_OURS

    def _scopes(self, path: str, scope: str) -> Iterator[str]:
        around = [scope]
        while around[-1]:
            around.append(outer(around[-1]))
        yield from around
        for name in self.surface(path).opens:
            yield from (name, joined(around[-2], name)) if scope else (name,)
        for file in nearest(path, self._project.providers(self._keys.opens())):
            yield from self.surface(file).opens_everywhere

    def _bases(self, full: str) -> list[str]:
        files = self._project.providers(self._keys.bases(full))
        return [
            base.full
            for file in files[:MAX_FILES]
            for route in self.surface(file).bases[full]
            if (base := self.receiver(file, outer(full), route)) not in (NOT_OURS, NOT_KNOWN)
        ]

    def _lineage(self, full: str) -> list[str]:
        """A class and its ancestors, nearest first."""
        if full not in self._ancestors:
            lineage = self._ancestors[full] = [full]
            for known in lineage:
                if len(lineage) < MAX_ANCESTORS:
                    lineage += [base for base in dict.fromkeys(self._bases(known)) if base not in lineage]
        return self._ancestors[full]
