"""The names by which other projects can reach what an npm package holds."""

from collections.abc import Iterator, Mapping, Sequence
from posixpath import join

from okf.code.facts import Offer
from okf.code.languages.paths import is_test_file
from okf.code.languages.typescript import terms
from okf.code.languages.typescript.evaluate import Evaluator
from okf.code.languages.typescript.manifests import Package
from okf.code.languages.typescript.terms import PROTOTYPE, TYPE
from okf.code.languages.typescript.values import Ref, Values
from okf.code.languages.typescript.wants import MODULE, SYMBOL, plain_specifier
from okf.code.project import Project

_MAX_SHAPES = 2000


def npm_offers(project: Project, packages: Mapping[str, str], paths: Sequence[str]) -> Iterator[Offer]:
    """`packages` has each published package's name by its folder."""
    evaluator = Evaluator(project)
    for home, name in packages.items():
        for specifier, files in _modules(project, evaluator, home, name, paths).items():
            yield from (Offer(MODULE + specifier, path, "") for path in files)
            modules = tuple(Ref(file, s.exports) for file, s in filter(None, map(evaluator.surface, files)))
            yield from _exports(evaluator, f"{SYMBOL}{specifier}#", modules)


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
        if path.startswith(start) and not is_test_file(path[len(start) :]):
            found.setdefault(plain_specifier(name, path[len(start) :]), (path,))
    return found


def _exports(evaluator: Evaluator, start: str, modules: Values) -> Iterator[Offer]:
    for module in modules:  # `module.exports = ...` is the module's base
        for base in module.term.bases if isinstance(module.term, terms.Shape) else ():
            for name in (start, start + "default"):
                yield from _symbols(evaluator, name, (module.to(base),))
    for key, declared in _members(evaluator, modules):
        yield from _symbols(evaluator, start + key, declared)
        values = tuple(value for one in declared for value in evaluator.values(one) if value.file.path)
        is_class = bool(evaluator.member(values, PROTOTYPE))
        for inner, members in _members(evaluator, _holders(evaluator, values)):
            if is_class or inner != "constructor":
                yield from _symbols(evaluator, f"{start}{key}.{inner}", members)


def _symbols(evaluator: Evaluator, name: str, refs: Values) -> Iterator[Offer]:
    for ref in (found for one in refs for found in evaluator.declarations(one) if found.file.path):
        if isinstance(ref.term, terms.Named):
            yield Offer(name, ref.file.path, ref.term.symbol)


def _holders(evaluator: Evaluator, values: Values) -> Values:
    """An export, its instances if it is a class, and its awaited results if it is a function."""
    results = [
        value
        for one in values
        if isinstance(one.term, terms.Function)
        for value in evaluator.values(one.to(one.term.result))
    ]
    instances = [value for one in evaluator.member(values, PROTOTYPE) for value in evaluator.values(one)]
    return (*values, *instances, *(value for one in results for value in evaluator.awaited(one)))


def _members(evaluator: Evaluator, holders: Values) -> Iterator[tuple[str, Values]]:
    """Each member's name and declarations, with those of bases and of `export *`."""
    shapes = dict.fromkeys(holder for holder in holders if holder.file.path)
    own, queue, keys = tuple(shapes), list(shapes), set[str]()
    for value in queue:
        if isinstance(value.term, terms.Shape) and len(queue) < _MAX_SHAPES:
            keys.update(value.term.members)
            for base in (one for place in value.term.bases for one in evaluator.values(value.to(place))):
                if base.file.path and base not in shapes:
                    shapes[base] = None
                    queue.append(base)
    for key in sorted(keys):
        if (name := key.removeprefix(TYPE)).replace("$", "_").isidentifier() and name != PROTOTYPE:
            evaluator.start()
            yield name, evaluator.member(own, key)
