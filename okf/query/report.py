"""`okf report`: how much of the source the code graph covers, and what stands out in it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct

from okf.bundle.reconcile import Skipped
from okf.code.analysis import Analysis
from okf.code.facts import CallCounts, Resolution
from okf.code.languages import language_of, reader_of
from okf.code.parsing import Outline
from okf.code.places import Place
from okf.code.unused import is_implicit, unused_symbols
from okf.errors import InputError
from okf.query.blind_spots import is_test_file
from okf.query.bounds import MOST, CutFrom, shortened
from okf.query.cycles import shortest_cycle, tangles
from okf.query.results import Provenance
from okf.query.view import BundleView

LIMIT = 200
_HUBS = 20


class Calls(Struct, frozen=True):
    """Call sites by outcome. `outside` calls are known to leave the project."""

    resolved: int
    inferred: int
    unresolved: int
    outside: int


class LanguageFigures(Struct, frozen=True):
    """`resolved_share` is of the calls that are not known to leave the project, if there are any."""

    language: str
    files: int
    symbols: int
    calls: Calls
    resolved_share: float | None


class Files(Struct, frozen=True):
    """`parsed` files were read whole for their symbols. `skipped` ones were left out, in whole or in part.

    Those with the rarest reason come first.
    """

    parsed: int
    skipped: list[Skipped]


class Hub(Struct, frozen=True):
    """`users` counts the symbols that depend on it, and `files` their files. Tests are not counted."""

    code: str
    users: int
    files: int


class Cycle(Struct, frozen=True):
    """`files` all import one another, directly or not. `example` is one way round."""

    files: list[str]
    example: list[str]


class Unused(Struct, frozen=True):
    code: str
    line: int


class Report(Struct, frozen=True):
    files: Files
    languages: list[LanguageFigures]
    hubs: list[Hub]
    cycles: list[Cycle]
    cycles_total: int
    unused: list[Unused]
    unused_total: int
    provenance: Provenance
    cut_from: CutFrom = {}


def report(view: BundleView, *, limit: int = LIMIT) -> Report:
    """It describes the source as it is now, synced or not."""
    if not view.layout.has_code:
        raise InputError(
            "no-code-layer", f"{view.layout.root} has no code layer. Run `okf init` in a repository"
        )
    found = view.source.with_analysis(lambda analysis: _report(view, analysis, limit))
    return shortened(found, max(limit, MOST), "files", "cycles")


def _report(view: BundleView, analysis: Analysis, limit: int) -> Report:
    every = sorted(analysis.paths())
    outlines, resolutions = analysis.outlines(every), analysis.resolutions(every)
    paths = list(filter(view.shows, every))
    product = {path for path in paths if not is_test_file(view, path)}
    problems = view.source.survey.tree().skipped | analysis.problems()
    skipped = sorted(Skipped(path, why) for path, why in problems.items() if view.shows(path))
    reasons = Counter(file.reason for file in skipped)
    skipped.sort(key=lambda file: reasons[file.reason])
    cycles = _cycles(paths, resolutions)
    unused = [place for place in unused_symbols(analysis, outlines, resolutions) if place.path in product]
    spans = view.source.spans({place.path for place in unused[:limit]})
    lines = {Place(path, span.name): span.line for path, found in spans.items() for span in reversed(found)}
    return Report(
        files=Files(sum(path not in problems and bool(reader_of(path)) for path in paths), skipped),
        languages=_languages(paths, outlines, resolutions),
        hubs=_hubs(resolutions, product.__contains__)[: min(limit, _HUBS)],
        cycles=cycles[:limit],
        cycles_total=len(cycles),
        unused=[Unused(place.code, lines.get(place, 1)) for place in unused[:limit]],
        unused_total=len(unused),
        provenance=view.provenance,
    )


def _languages(
    paths: Sequence[str], outlines: Mapping[str, Outline], resolutions: Mapping[str, Resolution]
) -> list[LanguageFigures]:
    by_language: dict[str, list[str]] = {}
    for path in paths:
        by_language.setdefault(language_of(path) or "", []).append(path)
    figures = []
    for language, files in by_language.items():
        calls = _sum([resolutions[path].calls for path in files])
        own = calls.resolved + calls.inferred + calls.unresolved
        symbols = sum(len(outlines[path].symbols) for path in files)
        figures.append(
            LanguageFigures(
                language, len(files), symbols, calls, round(calls.resolved / own, 3) if own else None
            )
        )
    return sorted(figures, key=lambda one: (-one.files, one.language))


def _sum(counts: Sequence[CallCounts]) -> Calls:
    return Calls(*(sum(getattr(one, outcome) for one in counts) for outcome in Calls.__struct_fields__))


def _hubs(resolutions: Mapping[str, Resolution], counts: Callable[[str], bool]) -> list[Hub]:
    users: dict[Place, set[Place]] = {}
    for path in filter(counts, resolutions):
        for edge in resolutions[path].dependencies:
            if edge.name and counts(edge.path) and (path, edge.source) != (edge.path, edge.name):
                users.setdefault(Place(edge.path, edge.name), set()).add(Place(path, edge.source))
    hubs = [
        Hub(place.code, len(some), len({user.path for user in some}))
        for place, some in users.items()
        if not is_implicit(place)
    ]
    return sorted(hubs, key=lambda hub: (-hub.files, -hub.users, hub.code))


def _cycles(paths: Sequence[str], resolutions: Mapping[str, Resolution]) -> list[Cycle]:
    imports = {
        path: {edge.path for edge in resolutions[path].dependencies if edge.rel == "imports"} - {path}
        for path in paths
    }
    cycles = [Cycle(tangle, shortest_cycle(tangle, imports)) for tangle in tangles(imports)]
    return sorted(cycles, key=lambda cycle: (-len(cycle.files), cycle.files))
