"""What one file takes from other npm packages, by the names under which they would offer it."""

import re
from collections.abc import Iterable
from functools import lru_cache

from okf.code.facts import CodeRel, Want
from okf.code.languages.typescript import modules, terms
from okf.code.languages.typescript.evaluate import Evaluator
from okf.code.languages.typescript.terms import CALL, NEW, PROTOTYPE, TYPE
from okf.code.languages.typescript.values import Ref

SYMBOL, MODULE = "npm:", "npm-module:"

_BUILT = re.compile(r"^((dist|build|lib|src|source|esm?|cjs)/)+|(^|/)index(\.\w+)*$|(\.d)?\.[mc]?[tj]sx?$")
_MAX_DEPTH = 40
_MAX_ORIGINS = 4
_MAX_KEYS = 3

# A module specifier, then the members that were taken from it.
_Origin = tuple[str, ...]


def plain_specifier(package: str, subpath: str) -> str:
    """One spelling for a package's file, whether it is named by its source or by what that is built into."""
    return f"{package}/{_BUILT.sub('', subpath)}".removesuffix("/")


@lru_cache(maxsize=1 << 12)
def _spellings(specifier: str) -> tuple[str, ...]:
    steps, length = specifier.split("/"), 1 + specifier.startswith("@")
    plain = plain_specifier("/".join(steps[:length]), "/".join(steps[length:]))
    return tuple(dict.fromkeys((specifier, plain)))


class Wants:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._found: dict[tuple[str, CodeRel, _Origin], None] = {}
        self._known: dict[tuple[str, int], tuple[_Origin, ...]] = {}
        self._depth = 0

    def found(self) -> tuple[Want, ...]:
        wants = []
        for source, rel, (specifier, *keys) in self._found:
            spellings = _spellings(specifier)
            if rel == "imports":
                wants.append(Want(source, rel, tuple(MODULE + one for one in spellings)))
                continue
            for path in (keys, [*keys, "constructor"]) if rel == "calls" else (keys,):
                wants.append(Want(source, rel, tuple(f"{SYMBOL}{one}#{'.'.join(path)}" for one in spellings)))
        return tuple(wants)

    def note_import(self, importer: str, specifier: str) -> None:
        if self._is_outside(importer, specifier):
            self._found["", "imports", (specifier,)] = None

    def note(self, source: str, rel: CodeRel, ref: Ref) -> None:
        """A use of a term that names no symbol of the project."""
        for origin in self._origins(ref):
            self._found[source, rel, origin] = None

    def _is_outside(self, importer: str, specifier: str) -> bool:
        is_package = modules.is_package(specifier) and not specifier.startswith("node:")
        return is_package and not self._evaluator.modules.find(importer, specifier)

    def _origins(self, ref: Ref) -> tuple[_Origin, ...]:
        key = ref.file.path, ref.place
        found = self._known.get(key)
        if found is None and ref.file.path and self._depth < _MAX_DEPTH:
            self._known[key] = ()  # what a cycle finds
            self._depth += 1
            found = self._known[key] = tuple(dict.fromkeys(self._trace(ref)))[:_MAX_ORIGINS]
            self._depth -= 1
        return found or ()

    def _trace(self, ref: Ref) -> Iterable[_Origin]:
        term = ref.term
        if type(term) is terms.Member:
            return self._member(ref.to(term.of), term.key)
        if type(term) is terms.Call:
            return self._origins(ref.to(term.callee)) or self._results(ref.to(term.callee))
        if type(term) is terms.Either:
            return [origin for option in term.options for origin in self._origins(ref.to(option))]
        if type(term) is terms.Awaited and type(promise := ref.to(term.of).term) is terms.Instance:
            places = (*promise.type_arguments, term.of)  # as of `await import("x")`
            return [origin for place in places for origin in self._origins(ref.to(place))]
        if type(term) is terms.Instance or type(term) is terms.Awaited:
            return self._origins(ref.to(term.of))
        if type(term) is terms.Named:
            return self._origins(ref.to(term.value))
        if type(term) is terms.Module and self._is_outside(ref.file.path, term.specifier):
            return [(term.specifier,)]
        return ()

    def _results(self, callee: Ref) -> list[_Origin]:
        """The outside things that a function of ours returns."""
        functions = self._evaluator.functions(self._evaluator.values(callee))
        results = [one.to(one.term.result) for one in functions if isinstance(one.term, terms.Function)]
        return [origin for result in results for origin in self._origins(result)]

    def _member(self, holder: Ref, key: str) -> list[_Origin]:
        """A member of an outside thing, one of ours that holds such a thing, or one of an outside base."""
        holders = self._origins(holder)
        if not holders:
            own = tuple(value for value in self._evaluator.values(holder) if value.file.path)
            if not own:
                return []
            if declared := [one for one in self._evaluator.member(own, key) if one.file.path]:
                return [origin for one in declared for origin in self._origins(one)]
            holders = self._outside_bases(own)
        keys = () if key in (NEW, CALL, PROTOTYPE) else (key.removeprefix(TYPE),)
        return [(*origin, *keys) for origin in holders if len(origin) + len(keys) <= _MAX_KEYS + 1]

    def _outside_bases(self, values: Iterable[Ref]) -> tuple[_Origin, ...]:
        shapes = list(values)
        found: list[_Origin] = []
        for value in shapes:
            for base in value.term.bases if isinstance(value.term, terms.Shape) else ():
                found += self._origins(value.to(base))
                above = self._evaluator.values(value.to(base)) if len(shapes) < _MAX_DEPTH else ()
                shapes += [one for one in above if one.file.path and one not in shapes]
        return tuple(found)
