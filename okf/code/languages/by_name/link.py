"""Turns the imports and sites of one file into dependencies, gaps and counts."""

from posixpath import basename, dirname, join, normpath

from okf.code.facts import CodeRel, Gap, Resolution
from okf.code.languages.by_name.dialect import CONSTRUCTOR, TYPE, Dialect, Import
from okf.code.languages.by_name.lookup import MAX_FILES, NOT_KNOWN, NOT_OURS, Lookup, Place, Target
from okf.code.languages.by_name.tables import Keys, Site, Uses, joined, outer
from okf.code.languages.gathering import Findings, Outcome
from okf.code.languages.guessing import likeliest_method
from okf.code.languages.paths import may_hold_tests, nearest
from okf.code.project import Project


class Linker:
    def __init__(self, dialect: Dialect, path: str, project: Project) -> None:
        self._dialect = dialect
        self._path = path
        self._project = project
        self._keys = Keys(dialect.family)
        self._lookup = Lookup(dialect, path, project)
        self._findings = Findings(path)

    def resolution(self) -> Resolution:
        uses, lookup = self._project.uses(self._path, Uses), self._lookup
        for line, imported in uses.imports:
            self._import(imported, line)
        for site in uses.sites:
            match site.rel:
                case None:
                    self._computed(site)
                case "calls":
                    self._findings.count(self._call(site))
                case "implements":
                    declared = Place(joined(site.scope, *site.route), is_type=False)
                    self._depend(site, site.rel, lookup.targets(declared, prototypes=True))
                case "overrides":
                    for place in lookup.overridden(site.scope, site.route[-1]):
                        self._depend(site, site.rel, lookup.targets(place))
                case "inherits":
                    self._inherit(site)
                case rel:
                    self._depend(site, rel, lookup.targets(lookup.follow(self._path, site.scope, site.route)))
        return self._findings.resolution()

    def _depend(self, site: Site, rel: CodeRel, targets: list[Target]) -> None:
        for target in targets:
            name = target.entry.symbol
            around = rel == "references" and target.path == self._path and site.source.startswith(name + ".")
            if name and not around:
                self._findings.depend(
                    site.source, rel, target.path, "" if rel == "imports" else name, "inferred"
                )

    def _import(self, imported: Import, line: int) -> None:
        if imported.path is None:
            self._findings.gap(Gap("dynamic-import", line))
            return
        beside = normpath(join(dirname(self._path), imported.path))
        files = self._project.providers(self._keys.file(basename(beside)))
        if imported.beside and beside in files:
            self._findings.depend("", "imports", beside, "")
        elif imported.anywhere:
            matches = [file for file in files if file != self._path and self._on_search_path(file, imported)]
            if len(best := nearest(self._path, matches)) == 1:
                self._findings.depend("", "imports", best[0], "", "inferred")

    def _on_search_path(self, file: str, imported: Import) -> bool:
        """`<time.h>` and `require "json"` are the project's only in a folder that is usually searched."""
        ending = "/" + normpath(imported.path or "")
        root = basename(f"/{file}".removesuffix(ending))
        usual = ("lib", "test", "spec") if self._dialect.dynamic else ("include", "inc", "")
        return f"/{file}".endswith(ending) and (imported.beside or ending.count("/") > 1 or root in usual)

    def _inherit(self, site: Site) -> None:
        place = self._lookup.follow(self._path, outer(site.scope), site.route)
        own = self._lookup.surface(self._path).entries[site.scope][0]
        for target in self._lookup.targets(place):
            implemented = target.entry.type == "Interface" and own.type != "Interface"
            self._depend(site, "implements" if implemented else "inherits", [target])

    def _call(self, site: Site) -> Outcome:
        name = site.route[-1]
        place = self._lookup.follow(self._path, site.scope, site.route)
        if place in (NOT_OURS, NOT_KNOWN) and name not in self._dialect.builtin_methods:
            place = self._guess(site, place)
        if place.many:
            return "outside"
        if targets := self._lookup.targets(place):
            if self._dialect.dynamic and name == "class":
                return "outside"
            self._depend(site, "calls", targets)
            if place.is_type and (constructor := self._lookup.member(place.full, CONSTRUCTOR)):
                self._depend(site, "calls", self._lookup.targets(constructor))
            return "inferred" if targets[0].entry.symbol else "unresolved"
        if place == NOT_OURS:
            return "outside"
        if not name.startswith("<"):
            self._findings.gap(Gap("unresolved-call", site.line, name))
        return "unresolved"

    def _guess(self, site: Site, place: Place) -> Place:
        """An extension method, or for a receiver of which nothing is known, any method of this name."""
        before, name = site.route[:-1], site.route[-1]
        if before in ((TYPE,), ()) and not self._dialect.dynamic:
            return place
        if len(extensions := self._methods(name, extension=True)) == 1:
            return Place(extensions[0], is_type=False)
        if place == NOT_OURS or (
            before and self._lookup.receiver(self._path, site.scope, before) != NOT_KNOWN
        ):
            return place
        full = likeliest_method(self._methods(name, extension=False), site.hint, str)
        return Place(full, is_type=False) if full else place

    def _methods(self, name: str, *, extension: bool) -> list[str]:
        files = self._project.providers(self._keys.method(name, extension))
        seen = [file for file in files if extension or file == self._path or not may_hold_tests(file)]
        surfaces = map(self._lookup.surface, seen if len(seen) <= MAX_FILES else ())
        return list({full: None for surface in surfaces for full in surface.methods[name]})

    def _computed(self, site: Site) -> None:
        place = self._lookup.receiver(self._path, site.scope, site.route)
        within = [f"{target.path}::{target.entry.symbol}" for target in self._lookup.targets(place)]
        for holder in () if place == NOT_OURS else within or [""]:
            self._findings.gap(Gap("dynamic-lookup", site.line, site.hint, holder))
