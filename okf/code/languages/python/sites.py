"""What one use of a term depends on."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from okf.code.facts import CodeRel, Gap
from okf.code.languages.python.evaluation import Evaluator
from okf.code.languages.python.guesses import Guesser
from okf.code.languages.python.modules import package_folder
from okf.code.languages.python.terms import Attribute, Global, Site
from okf.code.languages.python.values import ANYTHING, CONTAINERS, INSTANCES, Value, Values, as_guesses

Link = tuple[CodeRel, Value]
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
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._guesser = Guesser(evaluator)

    def outcome(self, site: Site) -> Outcome:
        named = self._evaluator.named(self._evaluator.path, site.term)
        match site.mode:
            case "read":
                return Outcome([(_READ_AS[value.kind], value) for value in named if value.kind in _READ_AS])
            case "implicit":
                return Outcome(
                    [link for value in named if value.kind not in INSTANCES for link in self._calls(value)]
                )
            case "call":
                return self._call(site, named)
            case "lookup":
                return Outcome([], gap=_lookup_gap(site, self._evaluator.settled(named)))
        folder = package_folder(named[0].path) if named and named[0].kind == "module" else None
        is_outside = bool(named) and named[0].kind == "outside"
        return Outcome([], gap=None if is_outside else Gap("dynamic-import", site.line, within=folder or ""))

    def _call(self, site: Site, named: Values) -> Outcome:
        callees = self._evaluator.settled(named) or ANYTHING
        links: list[Link] = [link for callee in callees for link in self._calls(callee)]
        verdict: Verdict = "inferred" if all(value.guessed for _, value in links) else "resolved"
        is_open = not links and any(_is_open(callee) for callee in callees)
        if not links:
            verdict = "unresolved" if is_open else "outside"
        name = site.term.name if isinstance(site.term, Attribute | Global) else ""
        if is_open and type(site.term) is Attribute and self._may_guess(site.term):
            links = [("calls", method) for method in self._guesser.methods(site.hint, name)]
            verdict = "inferred" if links else verdict
        if callees is not named:
            links += [
                (_READ_AS[value.kind], value) for value in named if value.kind in ("constant", "property")
            ]
        return Outcome(
            links,
            verdict,
            Gap("unresolved-call", site.line, name) if name and verdict == "unresolved" else None,
        )

    def _may_guess(self, term: Attribute) -> bool:
        holders = self._evaluator.evaluate(self._evaluator.path, term.base)
        return not any(holder.kind in ("module", "unfound") for holder in holders)

    def _calls(self, callee: Value) -> Iterator[Link]:
        if callee.kind in ("function", "class"):
            yield "calls", callee
        if callee.kind == "alias":
            yield "references", callee
        names = (
            ("__new__", "__init__")
            if callee.kind == "class"
            else ("__call__",)
            if callee.kind in INSTANCES
            else ()
        )
        for name in names:
            methods = self._evaluator.member(callee, name)
            for method in as_guesses(methods) if callee.guessed else methods:
                if method.kind == "function":
                    yield "calls", method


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
