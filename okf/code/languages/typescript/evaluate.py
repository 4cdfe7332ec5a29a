"""Evaluates terms across files: which declarations a term names, and which shapes and functions it may be."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import chain, islice

from okf.code.languages.paths import nearest
from okf.code.languages.typescript import modules, terms
from okf.code.languages.typescript.terms import CALL, ENTRY, ITEM, TYPE, Surface
from okf.code.languages.typescript.values import (
    HANDED_BACK,
    OUTSIDE,
    UNBOUND,
    Bindings,
    File,
    Ref,
    Values,
    builtins,
)
from okf.code.project import Project

# Types can recur and multiply without end. Past these limits a term is taken as unknown.
MAX_DEPTH = 90
MAX_STEPS = 50_000
MAX_VALUES = 40
MAX_MATCH = 4


def merged(groups: Iterable[Values]) -> Values:
    return tuple(islice(dict.fromkeys(chain(*groups)), MAX_VALUES))


class Evaluator:
    """Evaluates for one file's resolution, and remembers for no longer than that."""

    def __init__(self, project: Project) -> None:
        self.modules = modules.Modules(project)
        self._project = project
        self._files: dict[str, File] = {}
        self._known: dict[Hashable, Values] = {}
        self._bindings: dict[Hashable, Bindings] = {}
        self._depth = self._steps = 0

    def start(self) -> None:
        """Begin on another site, with a full allowance of steps."""
        self._steps = 0

    def declarations(self, ref: Ref) -> Values:
        """What a term names, through imports, members and aliases, as far as the first symbol."""
        if isinstance(ref.term, terms.Either | terms.Member | terms.Module | terms.Global):
            return self._once(ref, self._declarations, ref)
        return (ref,)

    def values(self, ref: Ref, type_arguments: tuple[Values, ...] = ()) -> Values:
        """The shapes and functions that a term may be. None at all means that nothing is known."""
        if isinstance(ref.term, terms.Shape | terms.Function):
            return (ref,)
        return self._once((ref, type_arguments), self._values, ref, type_arguments)

    def member(self, values: Values, key: str) -> Values:
        """The declarations of a member of any of these values."""
        return merged([self._member_or_entry(value, key) for value in values])

    def functions(self, values: Values) -> Values:
        """What runs when one of these values is called."""
        signatures = [
            self._own(value, CALL) if isinstance(value.term, terms.Shape) else (value,) for value in values
        ]
        return self._all(merged(signatures))

    def surface(self, path: str) -> tuple[File, Surface] | None:
        if not (surface := self._project.surface(path, Surface)):
            return None
        return self._files.setdefault(path, File(path, surface.terms)), surface

    def _once(self, key: Hashable, compute: Callable[..., Values], *arguments: object) -> Values:
        known = self._known.get(key)
        if known is None:
            if self._depth > MAX_DEPTH or self._steps > MAX_STEPS:
                return ()
            self._known[key] = ()  # what a cycle finds
            self._depth += 1
            self._steps += 1
            known = self._known[key] = compute(*arguments)
            self._depth -= 1
        return known

    def _all(self, refs: Values, type_arguments: tuple[Values, ...] = ()) -> Values:
        if len(refs) == 1:
            return self.values(refs[0], type_arguments)
        return merged([self.values(ref, type_arguments) for ref in refs])

    def _declarations(self, ref: Ref) -> Values:
        match ref.term:
            case terms.Either(options):
                found = tuple(map(ref.to, options))
            case terms.Member(of, key):
                found = self.member(self.values(ref.to(of)), key)
            case terms.Module(specifier):
                found = self._module(ref.file.path, specifier)
            case terms.Global(key):
                found = self._global(ref.file.path, key)
        return (
            self.declarations(found[0])
            if len(found) == 1
            else merged([self.declarations(one) for one in found])
        )

    def _module(self, importer: str, specifier: str) -> Values:
        if paths := self.modules.find(importer, specifier):
            return tuple(
                Ref(file, surface.exports) for file, surface in filter(None, map(self.surface, paths))
            )
        if specifier == "react":
            return self._global(importer, "React")
        return (OUTSIDE,) if modules.is_package(specifier) else ()

    def _global(self, user: str, key: str) -> Values:
        """A built-in, or what the nearest of the project's own declarations add to the outside world."""
        file, places = builtins()
        if key in places:
            return (Ref(file, places[key]),)
        if key == "window":
            return merged([self.values(declared) for declared in self._global(user, TYPE + "Window")])
        paths = self._project.providers(terms.global_key(key))
        surfaces = filter(None, map(self.surface, paths if key == TYPE + "Window" else nearest(user, paths)))
        return (*(Ref(file, surface.globals[key]) for file, surface in surfaces), OUTSIDE)

    def _values(self, ref: Ref, type_arguments: tuple[Values, ...]) -> Values:
        match ref.term:
            case terms.Named(_, kind, value):
                return self.values(
                    ref.to(value) if kind == "Method" else Ref(ref.file, value), type_arguments
                )
            case terms.Generic(parameters, body):
                return self.values(
                    self._bind(ref.to(body), dict(zip(parameters, type_arguments, strict=False)))
                )
            case terms.Instance(of, arguments):
                return self.values(ref.to(of), tuple(self.values(ref.to(argument)) for argument in arguments))
            case terms.TypeParameter(fallback):
                return ref.bindings.values.get(ref.place) or self.values(ref.to(fallback))
            case terms.This(of):
                return self.values(ref.to(of))
            case terms.Awaited(of):
                return merged([self.awaited(value) for value in self.values(ref.to(of))])
            case terms.Call() as call:
                return self._result(ref, call)
            case terms.Expected(call, position):
                return self._parameter(self._callees(ref.to(call)), position)
            case terms.Parameter(of, position):
                return self._parameter(self.functions(self.values(ref.to(of))), position)
            case terms.Outside():
                return (HANDED_BACK if ref == HANDED_BACK else OUTSIDE,)
        return self._all(self.declarations(ref), type_arguments)

    def _bind(self, ref: Ref, values: dict[int, Values]) -> Ref:
        if not values:
            return ref
        bound = ref.bindings.values | values
        return Ref(ref.file, ref.place, self._bindings.setdefault(tuple(bound.items()), Bindings(bound)))

    def _member_or_entry(self, value: Ref, key: str) -> Values:
        """A declared member, else an entry of an index signature, else what an outside base may have."""
        if not isinstance(value.term, terms.Shape):
            is_function = isinstance(value.term, terms.Function)
            return (value,) if not is_function or key in ("call", "apply") else ()
        found = self._own(value, key)
        for fallback in (ITEM, ENTRY) if key.isdigit() else (ENTRY,):
            if not _is_declared(found) and _is_declared(entry := self._own(value, fallback)):
                return entry
        return found

    def _own(self, value: Ref, key: str) -> Values:
        shape = value.term
        if not isinstance(shape, terms.Shape):
            return () if isinstance(shape, terms.Function) else (value,)
        if key in shape.members:
            return (value.to(shape.members[key]),)
        if not value.file.path:
            return (value,) if key == "default" else (OUTSIDE,)
        return self._once((value, key), self._inherited, value, shape, key) if shape.bases else ()

    def _inherited(self, value: Ref, shape: terms.Shape, key: str) -> Values:
        outside: Values = ()
        for base in (
            self._likeliest_first(value.file, shape.bases, key) if shape.symbol == "" else shape.bases
        ):
            found = merged([self._own(option, key) for option in self.values(value.to(base))])
            if _is_declared(found):
                return found
            outside = outside or found
        return outside

    def _likeliest_first(self, barrel: File, stars: tuple[int, ...], key: str) -> Iterator[int]:
        """The `export *` of a barrel, in an order that spares reading most of them."""
        homes = self._project.providers(terms.export_key(key.removeprefix(TYPE)))[:MAX_VALUES]
        steps = {step.partition(".")[0] for home in homes for step in home.split("/")}
        for star in stars:
            term = barrel.terms[star]
            if (
                isinstance(term, terms.Module)
                and term.specifier.rpartition("/")[2].partition(".")[0] in steps
            ):
                yield star
        yield from stars

    def awaited(self, value: Ref) -> Values:
        shape = value.term
        if not value.file.path and isinstance(shape, terms.Shape) and shape.symbol == "Promise":
            return merged(value.bindings.values.values())
        return (value,)

    def _parameter(self, functions: Values, position: int) -> Values:
        found: list[Values] = []
        for function in functions:
            if not isinstance(term := function.term, terms.Function):
                found.append((HANDED_BACK,))
            elif position < len(term.parameters):
                found.append(self.values(function.to(term.parameters[position])))
        return merged(found)

    def _result(self, ref: Ref, call: terms.Call) -> Values:
        callee = ref.file.terms[call.callee]
        receivers = self.values(ref.to(callee.of)) if isinstance(callee, terms.Member) else ()
        found = []
        if isinstance(callee, terms.Member) and callee.key == "bind":
            found.append(tuple(value for value in receivers if isinstance(value.term, terms.Function)))
        for function in self._callees(ref):
            if not isinstance(term := function.term, terms.Function):
                found.append((HANDED_BACK,))
            elif receivers and isinstance(function.file.terms[term.result], terms.This):
                found.append(receivers)
            else:
                found.append(self.values(function.to(term.result)))
        return merged(found)

    def _callees(self, ref: Ref) -> Values:
        """The functions that a call may run, with their type parameters as its arguments imply."""
        call = ref.term
        if not isinstance(call, terms.Call):
            return ()
        return tuple(
            self._applied(one, ref, call) for one in self.functions(self.values(ref.to(call.callee)))
        )

    def _applied(self, function: Ref, site: Ref, call: terms.Call) -> Ref:
        term = function.term
        if not isinstance(term, terms.Function) or not term.type_parameters:
            return function
        bound = {
            place: self.values(site.to(given))
            for place, given in zip(term.type_parameters, call.type_arguments, strict=False)
        }
        if not bound:
            # Each type parameter is first bound to itself, so that it shows wherever a declared type puts it.
            open_ended = self._bind(
                function, {place: (Ref(function.file, place),) for place in term.type_parameters}
            )
            for parameter, argument in zip(term.parameters, call.arguments, strict=False):
                self._infer(
                    self.values(open_ended.to(parameter)), self.values(site.to(argument)), bound, MAX_MATCH
                )
        return self._bind(function, {place: bound.get(place, ()) for place in term.type_parameters})

    def _infer(self, declared: Values, given: Values, bound: dict[int, Values], depth: int) -> None:
        """Bind the type parameters in a declared type to what stands in their places in `given`."""
        self._steps += 1
        if not given or not depth or self._steps > MAX_STEPS:
            return
        for option in sorted(declared, key=lambda option: isinstance(option.term, terms.TypeParameter)):
            if isinstance(option.term, terms.TypeParameter):
                bound[option.place] = bound.get(option.place) or given
            elif option.bindings is not UNBOUND:
                for inner, found in self._counterparts(option, given):
                    self._infer(inner, found, bound, depth - 1)

    def _counterparts(self, declared: Ref, given: Values) -> Iterator[tuple[Values, Values]]:
        term = declared.term
        if isinstance(term, terms.Function):
            results = [
                one.to(one.term.result)
                for one in self.functions(given)
                if isinstance(one.term, terms.Function)
            ]
            yield self.values(declared.to(term.result)), self._all(tuple(results))
        elif isinstance(term, terms.Shape):
            alike = [one for one in given if term.symbol and _origin(one) == _origin(declared)]
            for one in alike:
                yield from zip(declared.bindings.values.values(), one.bindings.values.values(), strict=False)
            for key in () if alike else (ITEM, ENTRY, terms.NEW):
                if key in term.members:
                    yield self.values(declared.to(term.members[key])), self._all(self.member(given, key))


def _origin(value: Ref) -> tuple[str, str | None]:
    return value.file.path, value.term.symbol if isinstance(value.term, terms.Shape) else None


def _is_declared(found: Values) -> bool:
    return any(not isinstance(ref.term, terms.Outside) for ref in found)
