"""The names by which other projects can reach what an npm package holds."""

from collections.abc import Iterator, Mapping, Sequence
from posixpath import join

from okf.code.facts import Offer
from okf.code.languages.paths import may_hold_tests
from okf.code.languages.typescript import terms
from okf.code.languages.typescript.evaluate import Evaluator
from okf.code.languages.typescript.manifests import Package
from okf.code.languages.typescript.terms import PROTOTYPE, TYPE
from okf.code.languages.typescript.values import Ref, Values
from okf.code.languages.typescript.wants import MODULE, SYMBOL, plain_specifier
from okf.code.offers import Alias, holder
from okf.code.project import Project


def npm_offers(
    project: Project, packages: Mapping[str, str], paths: Sequence[str]
) -> Iterator[Offer | Alias]:
    """`packages` has each published package's name by its folder."""
    evaluator = Evaluator(project)
    shapes = _Shapes(evaluator)
    for home, name in packages.items():
        for specifier, files in _modules(project, evaluator, home, name, paths).items():
            yield from (Offer(MODULE + specifier, path, "") for path in files)
            modules = tuple(Ref(file, s.exports) for file, s in filter(None, map(evaluator.surface, files)))
            whole = f"{SYMBOL}{specifier}#"
            evaluator.start()
            values = tuple(value for module in modules for value in evaluator.values(module))
            yield Alias(whole, shapes.holders(values, are_modules=True))
            for module in modules:
                if not isinstance(module.term, terms.Shape):  # it is also what `module.exports` was given
                    yield from _symbols(evaluator, whole, (module,))
                    yield from shapes.of_export(whole, module)
    yield from shapes.offers()


def _modules(
    project: Project, evaluator: Evaluator, home: str, name: str, paths: Sequence[str]
) -> dict[str, Sequence[str]]:
    """The files of each specifier: the entries that package.json declares, and then every source file."""
    manifest, start = join(home, "package.json"), join(home, "")
    package = project.surface(manifest, Package)
    subpaths = [key[1:] for key in (package.entries if package else ()) if key[0] == "." and "*" not in key]
    found: dict[str, Sequence[str]] = {
        name + subpath: files
        for subpath in subpaths
        if (files := evaluator.modules.find(manifest, name + subpath))
    }
    for path in paths:
        if path.startswith(start) and not may_hold_tests(path[len(start) :]):
            found.setdefault(plain_specifier(name, path[len(start) :]), (path,))
    return found


class _Shapes:
    """A shape lists only its own members. An `Alias` leads to those of its bases and of `export *`."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._names: set[str] = set()
        self._met: list[tuple[str, Ref, terms.Shape, bool]] = []

    def holders(self, values: Values, *, are_modules: bool) -> tuple[str, ...]:
        """The members of a module are exports, whose own members are offered too."""
        names = []
        for value in values:
            if value.file.path and isinstance(value.term, terms.Shape):
                names.append(name := holder(value.file.path, f"{value.place}" + "*" * are_modules))
                if name not in self._names:
                    self._names.add(name)
                    self._met.append((name, value, value.term, are_modules))
        return tuple(names)

    def offers(self) -> Iterator[Offer | Alias]:
        evaluator = self._evaluator
        for name, value, shape, is_module in self._met:  # which grows meanwhile
            evaluator.start()
            bases = tuple(one for place in shape.bases for one in evaluator.values(value.to(place)))
            if bases:
                yield Alias(name, self.holders(bases, are_modules=is_module))
            for key, place in shape.members.items():
                if (plain := key.removeprefix(TYPE)).replace("$", "_").isidentifier() and plain != PROTOTYPE:
                    evaluator.start()
                    offers = list(_symbols(evaluator, name + plain, (value.to(place),)))
                    yield from [Alias(name + plain)] if bases and not offers else offers
                    yield from self.of_export(name + plain, value.to(place)) if is_module else ()

    def of_export(self, name: str, declared: Ref) -> Iterator[Offer | Alias]:
        evaluator = self._evaluator
        values = tuple(value for value in evaluator.values(declared) if value.file.path)
        objects = tuple(one for one in _objects(evaluator, values) if one.file.path)
        if holders := self.holders(objects, are_modules=False):
            yield Alias(name, holders)
        if evaluator.member(values, PROTOTYPE):
            constructor = name + "." * (not name.endswith("#")) + "constructor"
            yield from _symbols(evaluator, constructor, evaluator.member(objects, "constructor"))


def _symbols(evaluator: Evaluator, name: str, refs: Values) -> Iterator[Offer]:
    for ref in (found for one in refs for found in evaluator.declarations(one) if found.file.path):
        match ref.term:
            case (
                terms.Named(symbol) | terms.Function(symbol=symbol, nested=False) | terms.Shape(symbol=symbol)
            ):
                yield from [Offer(name, ref.file.path, symbol)] if symbol else ()


def _objects(evaluator: Evaluator, values: Values) -> Values:
    """An export, its instances if it is a class, and its awaited results if it is a function."""
    results = [
        value
        for one in values
        if isinstance(one.term, terms.Function)
        for value in evaluator.values(one.to(one.term.result))
    ]
    instances = [value for one in evaluator.member(values, PROTOTYPE) for value in evaluator.values(one)]
    return (*values, *instances, *(value for one in results for value in evaluator.awaited(one)))
