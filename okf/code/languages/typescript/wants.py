"""What one file takes from other npm packages, by the names under which they would offer it."""

import re
from collections.abc import Iterable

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


def _spellings(specifier: str) -> Iterable[str]:
    steps, length = specifier.split("/"), 1 + specifier.startswith("@")
    return dict.fromkeys((specifier, plain_specifier("/".join(steps[:length]), "/".join(steps[length:]))))


class Wants:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._found: dict[Want, None] = {}
        self._known: dict[Ref, tuple[_Origin, ...]] = {}
        self._depth = 0

    def found(self) -> tuple[Want, ...]:
        return tuple(self._found)

    def note_import(self, importer: str, specifier: str) -> None:
        if self._is_outside(importer, specifier):
            self._found[Want("", "imports", tuple(MODULE + one for one in _spellings(specifier)))] = None

    def note(self, source: str, rel: CodeRel, ref: Ref) -> None:
        """A use of a term that names no symbol of the project."""
        for specifier, *keys in self._origins(ref):
            for path in (keys, [*keys, "constructor"]) if rel == "calls" else (keys,):
                names = tuple(f"{SYMBOL}{one}#{'.'.join(path)}" for one in _spellings(specifier))
                self._found[Want(source, rel, names)] = None

    def _is_outside(self, importer: str, specifier: str) -> bool:
        is_package = modules.is_package(specifier) and not specifier.startswith("node:")
        return is_package and not self._evaluator.modules.find(importer, specifier)

    def _origins(self, ref: Ref) -> tuple[_Origin, ...]:
        if ref not in self._known and ref.file.path and self._depth < _MAX_DEPTH:
            self._known[ref] = ()  # what a cycle finds
            self._depth += 1
            self._known[ref] = tuple(dict.fromkeys(self._trace(ref)))[:_MAX_ORIGINS]
            self._depth -= 1
        return self._known.get(ref, ())

    def _trace(self, ref: Ref) -> Iterable[_Origin]:
        match ref.term:
            case terms.Module(specifier) if self._is_outside(ref.file.path, specifier):
                return [(specifier,)]
            case terms.Member(of, key):
                return self._member(ref.to(of), key)
            case terms.Either(options):
                return [origin for option in options for origin in self._origins(ref.to(option))]
            case terms.Instance(of) | terms.Awaited(of) | terms.Call(of) | terms.Named(value=of):
                return self._origins(ref.to(of))
        return ()

    def _member(self, holder: Ref, key: str) -> list[_Origin]:
        """A member of an outside thing, one of ours that holds such a thing, or one of an outside base."""
        holders = self._origins(holder)
        if not holders:
            own = tuple(value for value in self._evaluator.values(holder) if value.file.path)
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
