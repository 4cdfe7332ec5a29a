"""One Python file's dependencies."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, partial

from okf.code.facts import CallCounts, CodeRel, Dependency, Resolution
from okf.code.languages.python.candidates import Candidates
from okf.code.languages.python.evaluation import Evaluator
from okf.code.languages.python.fixtures import run_around
from okf.code.languages.python.guesses import Guesser
from okf.code.languages.python.hierarchy import Hierarchy
from okf.code.languages.python.sites import SiteResolver
from okf.code.languages.python.terms import Import, Uses, is_nested
from okf.code.languages.python.values import Link, as_guesses
from okf.code.languages.python.wants import wants_of
from okf.code.project import Project


def resolve(path: str, project: Project) -> Resolution:
    uses = project.uses(path, Uses)
    evaluator = Evaluator(project, path, uses.nested)
    candidates = Candidates(evaluator)
    hierarchy = Hierarchy(evaluator, candidates)
    uses_libraries = any(_is_library(evaluator, imported.module) for imported in uses.imports)
    sites = SiteResolver(evaluator, Guesser(evaluator, candidates, uses_libraries=uses_libraries))
    outcomes = list(map(sites.outcome, uses.sites))
    around = cache(partial(_around_tests, evaluator))
    tests = set(uses.tests)

    dependencies: list[Dependency] = []
    for owner, numbers in uses.owners.items():
        links = list(hierarchy.links(owner) if owner else _imports(evaluator, uses.imports))
        for number in numbers:
            links += outcomes[number].links
        if owner in tests:
            links += around(owner.rpartition(".")[0])
        dependencies += _dependencies(path, owner, links)

    counts: Counter[str] = Counter()
    for site, outcome in zip(uses.sites, outcomes, strict=True):
        if outcome.verdict:
            counts[outcome.verdict] += site.count
    gaps = sorted((outcome.gap for outcome in outcomes if outcome.gap), key=lambda gap: gap.line)
    wants = wants_of(evaluator, uses)
    return Resolution(tuple(dependencies), tuple(dict.fromkeys(gaps)), CallCounts(**counts), wants)


def _dependencies(path: str, owner: str, links: Iterable[Link]) -> list[Dependency]:
    """Each edge once, on its best basis. A reference is left out where a closer tie says more."""
    guessed: dict[tuple[CodeRel, str, str], bool] = {}
    tied = set()
    for rel, target in links:
        if target.guessed:
            guessed.setdefault((rel, target.path, target.name), True)
        else:
            guessed[rel, target.path, target.name] = False
            if rel != "references":
                tied.add((target.path, target.name))
    return [
        Dependency(owner, rel, file, name, "inferred" if is_guess else "resolved")
        for (rel, file, name), is_guess in guessed.items()
        if (rel != "references" or (file, name) not in tied)
        and (name != owner or file != path)
        and not is_nested(name)
    ]


def _is_library(evaluator: Evaluator, module: str) -> bool:
    """Whether a module is a third party's. pytest's objects are not passed around, so it does not count."""
    is_absolute = not module.startswith("/")
    return (
        is_absolute
        and module != "pytest"
        and evaluator.modules.find(evaluator.path, module).kind == "unfound"
    )


def _imports(evaluator: Evaluator, imports: list[Import]) -> Iterator[Link]:
    """`from a import b` imports the module `a.b` if there is one, and else `a`."""
    for imported in imports:
        module = evaluator.modules.find(evaluator.path, imported.module)
        below = evaluator.modules.below(module, imported.name) if imported.name else None
        if below and below.kind == "module":
            yield "imports", as_guesses((below,))[0] if module.guessed else below
            if module.kind != "module" or below in evaluator.member(module, imported.name):
                continue
        if module.kind == "module":
            yield "imports", module


def _around_tests(evaluator: Evaluator, owner: str) -> list[Link]:
    found = run_around(evaluator, evaluator.path, owner)
    return [("references", value) for value in found if value.kind == "function"]
