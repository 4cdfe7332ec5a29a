"""Turns the sites of one file into dependencies, gaps and counts."""

from posixpath import dirname

from msgspec.structs import replace

from okf.code.facts import CodeBasis, CodeRel, Gap, Resolution
from okf.code.languages.gathering import Findings, Outcome
from okf.code.languages.paths import may_hold_tests
from okf.code.languages.typescript import terms
from okf.code.languages.typescript.evaluate import Evaluator
from okf.code.languages.typescript.guess import BUILTIN_METHODS, guess_method
from okf.code.languages.typescript.terms import PROTOTYPE, Site
from okf.code.languages.typescript.values import HANDED_BACK, File, Ref, Values
from okf.code.languages.typescript.wants import Wants
from okf.code.project import Project


class Linker:
    def __init__(self, path: str, project: Project) -> None:
        self._path = path
        self._project = project
        self._uses = project.uses(path, terms.Uses)
        self._evaluator = Evaluator(project)
        self._findings = Findings(path)
        self._wants = Wants(self._evaluator)

    def resolution(self) -> Resolution:
        file = File(self._path, self._uses.terms)
        for site in self._uses.sites:
            self._evaluator.start()
            ref = Ref(file, site.term)
            match site.kind:
                case "calls":
                    self._findings.count(self._call(site, ref))
                case "imports":
                    for path in self._evaluator.modules.find(self._path, site.hint):
                        self._findings.depend("", "imports", path, "")
                    self._wants.note_import(self._path, site.hint)
                case "computed-import":
                    self._computed_import(site)
                case "computed-member" | "computed-call":
                    self._computed_member(site, ref)
                case rel:
                    self._use(site, rel, ref)
        return replace(self._findings.resolution(), wants=self._wants.found())

    def _depend(self, site: Site, rel: CodeRel, ref: Ref, name: str, basis: CodeBasis = "resolved") -> None:
        inside = ref.file.path == self._path and self._uses.sources[site.source].startswith(name + ".")
        if not (inside and rel == "references"):
            self._findings.depend(self._uses.sources[site.source], rel, ref.file.path, name, basis)

    def _symbols(self, refs: Values) -> list[tuple[Ref, terms.Named]]:
        return [(ref, ref.term) for ref in refs if ref.file.path and isinstance(ref.term, terms.Named)]

    def _use(self, site: Site, rel: CodeRel, ref: Ref) -> None:
        symbols = self._symbols(self._evaluator.declarations(ref))
        for target, named in symbols:
            if rel != "overrides" or named.type == "Method":
                runs = named.accessor and rel == "references"
                self._depend(site, "calls" if runs else rel, target, named.symbol)
        if not symbols:
            self._script_global(site, rel, ref)
            self._wants.note(self._uses.sources[site.source], rel, ref)

    def _call(self, site: Site, ref: Ref) -> Outcome:
        symbols = self._symbols(self._evaluator.declarations(ref))
        for target, named in symbols:
            self._depend(site, "calls", target, named.symbol)
        values = self._evaluator.values(ref)
        # A symbol has its own edge to the function that it stands for, as in `const Row = memo(PlainRow)`.
        own = (
            value
            for value in values
            if value.file.path and not (symbols and isinstance(value.term, terms.Function))
        )
        ran = [self._run(site, value) for value in own]
        if symbols or any(ran):
            return "resolved"
        self._wants.note(self._uses.sources[site.source], "calls", ref)
        if self._script_global(site, "calls", ref):
            return "inferred"
        return self._unexplained(site, ref, values)

    def _run(self, site: Site, value: Ref) -> bool:
        """Note the call of a function or a class, and say whether it is one and not a mere type."""
        term = value.term
        if isinstance(term, terms.Function):
            if term.symbol:
                self._depend(site, "references" if term.nested else "calls", value, term.symbol)
            return term.symbol is not None
        if not (isinstance(term, terms.Shape) and PROTOTYPE in term.members):
            return False
        if term.symbol:
            self._depend(site, "calls", value, term.symbol)
        instances = self._evaluator.values(value.to(term.members[PROTOTYPE]))
        for constructor in self._evaluator.member(instances, "constructor"):
            for target, named in self._symbols(self._evaluator.declarations(constructor)):
                self._depend(site, "calls", target, named.symbol)
        return True

    def _unexplained(self, site: Site, ref: Ref, values: Values) -> Outcome:
        outside = bool(values) and not any(value.file.path for value in values)
        callee = ref.term
        if isinstance(callee, terms.Either) and callee.options:  # a local name, as for an import
            callee = ref.file.terms[callee.options[0]]
        if not isinstance(callee, terms.Member):
            return "outside" if outside else "unresolved"
        name, gap = callee.key, Gap("unresolved-call", site.line, callee.key)
        if outside:
            if (
                HANDED_BACK in values
                and name not in BUILTIN_METHODS
                and self._project.providers(terms.method_key(name))
            ):
                self._findings.gap(gap)
            return "outside"
        unknown = callee is ref.term and not values and not self._evaluator.values(ref.to(callee.of))
        if unknown and (target := guess_method(self._project, self._path, name, site.hint)):
            self._findings.depend(self._uses.sources[site.source], "calls", *target, "inferred")
            return "inferred"
        if name.isidentifier() and name != "constructor":
            self._findings.gap(gap)
        return "unresolved"

    def _script_global(self, site: Site, rel: CodeRel, ref: Ref) -> bool:
        """Tie a free name in a plain script to the only other script that declares it."""
        if not (self._uses.is_script and isinstance(ref.term, terms.Global)):
            return False
        paths = [
            path
            for path in self._project.providers(terms.script_key(ref.term.key))
            if not may_hold_tests(path)
        ]
        found = self._evaluator.surface(paths[0]) if len(paths) == 1 else None
        if not found:
            return False
        symbols = self._symbols(self._evaluator.declarations(Ref(found[0], found[1].globals[ref.term.key])))
        for target, named in symbols:
            self._depend(site, rel, target, named.symbol, "inferred")
        return bool(symbols)

    def _computed_import(self, site: Site) -> None:
        places = self._evaluator.modules.places(self._path, site.hint + "_") if site.hint else []
        self._findings.gap(Gap("dynamic-import", site.line, within=dirname(places[0]) if places else ""))

    def _computed_member(self, site: Site, ref: Ref) -> None:
        receivers = self._evaluator.values(ref)
        places = [place for value in receivers if (place := _holder_of_symbols(value))]
        if site.kind == "computed-call":
            outside = bool(receivers) and not any(value.file.path for value in receivers)
            self._findings.count("outside" if outside else "unresolved")
            places = places if receivers else [""]
        for place in places:
            self._findings.gap(Gap("dynamic-lookup", site.line, site.hint, place))


def _holder_of_symbols(value: Ref) -> str | None:
    """The code reference of a module, or of a class or an object that has methods."""
    shape, path = value.term, value.file.path
    if not path or not isinstance(shape, terms.Shape) or shape.symbol is None:
        return None
    if not shape.symbol:
        return path
    members = (value.file.terms[place] for place in shape.members.values())
    return f"{path}::{shape.symbol}" if any(isinstance(term, terms.Named) for term in members) else None
