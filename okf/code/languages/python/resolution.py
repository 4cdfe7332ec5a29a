"""One Python file's dependencies."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, partial

from okf.code.facts import CallCounts, CodeRel, Dependency, Resolution
from okf.code.languages.python.evaluation import Evaluator
from okf.code.languages.python.fixtures import run_around
from okf.code.languages.python.sites import Link, SiteResolver
from okf.code.languages.python.terms import ClassShape, FunctionShape, Import, Uses, is_nested
from okf.code.languages.python.values import Value, as_guesses
from okf.code.project import Project

# A call of `Base()` never reaches these in a class derived from it.
_CONSTRUCTORS = frozenset(("__init__", "__new__"))


def resolve(path: str, project: Project) -> Resolution:
    uses = project.uses(path, Uses)
    evaluator = Evaluator(project, path, uses.nested)
    outcomes = list(map(SiteResolver(evaluator).outcome, uses.sites))
    around = cache(partial(_around_tests, evaluator))
    tests = set(uses.tests)

    dependencies: list[Dependency] = []
    for owner, numbers in uses.owners.items():
        links = list(_ancestry(evaluator, owner) if owner else _imports(evaluator, uses.imports))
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
    return Resolution(tuple(dependencies), tuple(dict.fromkeys(gaps)), CallCounts(**counts))


def _dependencies(path: str, owner: str, links: Iterable[Link]) -> Iterator[Dependency]:
    """Each edge once, on its best basis. A reference is left out where a closer tie says more."""
    guessed: dict[tuple[CodeRel, str, str], bool] = {}
    tied = set()
    for rel, target in links:
        end = (target.path, target.name)
        if end != (path, owner) and not is_nested(target.name):
            guessed[rel, *end] = target.guessed and guessed.get((rel, *end), True)
            if rel != "references" and not target.guessed:
                tied.add(end)
    for (rel, file, name), is_guess in guessed.items():
        if rel != "references" or (file, name) not in tied:
            yield Dependency(owner, rel, file, name, "inferred" if is_guess else "resolved")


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


def _ancestry(evaluator: Evaluator, name: str) -> Iterator[Link]:
    """The bases of a class, or the methods that a method overrides."""
    shape = evaluator.shape(evaluator.path, name)
    owner, _, short = name.rpartition(".")
    if isinstance(shape, ClassShape):
        for base in evaluator.bases(Value("class", evaluator.path, name)):
            if base.kind == "class":
                inherited = evaluator.shape(base.path, base.name)
                is_interface = isinstance(inherited, ClassShape) and inherited.is_protocol
                yield "implements" if is_interface and not shape.is_protocol else "inherits", base
    elif owner and isinstance(shape, FunctionShape) and short not in _CONSTRUCTORS:
        yield from (("overrides", method) for method in evaluator.overridden(owner, short))


def _around_tests(evaluator: Evaluator, owner: str) -> list[Link]:
    found = run_around(evaluator, evaluator.path, owner)
    return [("references", value) for value in found if value.kind == "function"]
