"""What one use of a term depends on."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from okf.code.facts import CodeRel, Gap
from okf.code.languages.python.evaluation import Evaluator
from okf.code.languages.python.guesses import Guesser
from okf.code.languages.python.modules import package_folder
from okf.code.languages.python.terms import Attribute, Global, Site, Term
from okf.code.languages.python.values import (
    ANYTHING,
    CONTAINERS,
    INDIRECT,
    INSTANCES,
    Link,
    Value,
    Values,
    as_guesses,
)

Verdict = Literal["resolved", "inferred", "outside", "unresolved"]

_READ_AS: dict[str, CodeRel] = {
    "function": "references",
    "class": "references",
    "constant": "references",
    "alias": "references",
    "property": "calls",
}
_FOREIGN = frozenset(("outside", "unfound")) | CONTAINERS


class Outcome(Struct, frozen=True):
    links: list[Link]
    verdict: Verdict | None = None  # of a call
    gap: Gap | None = None


class SiteResolver:
    def __init__(self, evaluator: Evaluator, guesser: Guesser) -> None:
        self._evaluator = evaluator
        self._guesser = guesser

    def outcome(self, site: Site) -> Outcome:
        named = self._evaluator.named(self._evaluator.path, site.term)
        match site.mode:
            case "read":
                return Outcome(self._read(site.term, named))
            case "call":
                return self._call(site, named)
            case "implicit":
                if ANYTHING[0] in named:  # as in `Command | Callable`, of which a decorator is the second
                    named = tuple(value for value in named if value.kind not in INSTANCES)
                return Outcome(self._calls(named))
            case "derive":
                return Outcome(self._derive(named[0]))
            case "lookup":
                holders = self._evaluator.settled(named)
                methods = self._guesser.starting_with(holders[0], site.hint) if len(holders) == 1 else ()
                return Outcome([("calls", method) for method in methods], gap=_lookup_gap(site, holders))
        return Outcome([], gap=_import_gap(site, named[0]))

    def _read(self, term: Term, named: Values) -> list[Link]:
        if named == ANYTHING and type(term) is Attribute:
            named = self._guesser.properties(term)
        return [(_READ_AS[value.kind], value) for value in named if value.kind in _READ_AS]

    def _call(self, site: Site, named: Values) -> Outcome:
        term = site.term
        callees = self._evaluator.settled(named) or ANYTHING
        links = self._calls(callees)
        is_open = ANYTHING[0] in callees if links else any(map(_is_open, callees))
        guessed: list[Link] = []
        if type(term) is Attribute and is_open:
            guessed = self._calls(self._guesser.members(term, site.hint))
        elif type(term) is Attribute and not links and callees[0].guessed:
            guessed = self._calls(self._guesser.named_after(site.hint, term.name))
        links += guessed
        verdict: Verdict = "unresolved" if is_open else "outside"
        if links:
            verdict = "inferred" if all(value.guessed for _, value in links) else "resolved"
        if callees is not named:
            links += [(_READ_AS[value.kind], value) for value in named if value.kind in INDIRECT]
        if is_open and not guessed and isinstance(term, Attribute | Global):
            return Outcome(links, verdict, Gap("unresolved-call", site.line, term.name))
        return Outcome(links, verdict)

    def _calls(self, callees: Values) -> list[Link]:
        links: list[Link] = []
        for callee in callees:
            if callee.kind == "function":
                links.append(("calls", callee))
            elif callee.kind == "class":
                links += [("calls", callee), *self._methods(callee, "__new__", "__init__")]
            elif callee.kind in INSTANCES:
                links += self._methods(callee, "__call__")
            elif callee.kind == "alias":
                links.append(("references", callee))
        return links

    def _methods(self, holder: Value, *names: str) -> Iterator[Link]:
        for name in names:
            for method in self._evaluator.member(holder, name):
                if method.kind == "function":
                    yield "calls", as_guesses((method,))[0] if holder.guessed else method

    def _derive(self, cls: Value) -> list[Link]:
        """A class statement runs its metaclass, and `__init_subclass__` of a base."""
        links = list(self._methods(Value("super", cls.path, cls.name), "__init_subclass__"))
        for ancestor in self._evaluator.order(cls):
            shape = self._evaluator.class_shape(ancestor)
            if shape and shape.metaclass:
                for metaclass in self._evaluator.evaluate(ancestor.path, shape.metaclass):
                    links += self._methods(metaclass, "__new__", "__init__")
                break
        return links


def _is_open(callee: Value) -> bool:
    return callee.kind not in _FOREIGN or callee.name.startswith("/")


def _lookup_gap(site: Site, holders: Values) -> Gap | None:
    if holders and not any(map(_is_open, holders)):
        return None
    within = ""
    if len(holders) == 1 and holders[0].kind == "module":
        within = holders[0].path
    elif len(holders) == 1 and holders[0].kind in ("class", "instance", "self"):
        within = f"{holders[0].path}::{holders[0].name}" if holders[0].name[0] != "<" else holders[0].path
    return Gap("dynamic-lookup", site.line, site.hint, within)


def _import_gap(site: Site, package: Value) -> Gap | None:
    folder = package_folder(package.path) if package.kind == "module" else None
    return None if package.kind == "outside" else Gap("dynamic-import", site.line, within=folder or "")
