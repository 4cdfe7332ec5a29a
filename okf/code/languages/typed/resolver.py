"""Runs a file's steps in its language's world, and notes what each depends on."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any, ClassVar

from msgspec.structs import replace

from okf.code.facts import CodeBasis, CodeRel, Gap, Resolution
from okf.code.languages.gathering import Findings, Outcome
from okf.code.languages.typed import calls, forms
from okf.code.languages.typed.forms import (
    BOUNDS,
    FUNCTION,
    NOTHING,
    SHAPES,
    TypeRef,
    constructor_key,
    qualify,
    simple,
)
from okf.code.languages.typed.guess import guess
from okf.code.languages.typed.values import (
    OUTSIDE,
    Entity,
    Found,
    Functions,
    Module,
    Type,
    Value,
    applied,
    holds_own,
    instance,
    is_foreign,
)
from okf.code.languages.typed.world import Meaning, World


class Resolver:
    def __init__(self, world: World) -> None:
        self._world = world
        self._findings = Findings(world.path)
        self._source = self._scope = ""
        self._values: list[Value] = []
        self._edges: list[tuple[str, CodeRel, Entity, CodeBasis]] = []
        self._named_files: dict[str, None] = {}

    def resolve(self) -> Resolution:
        world, findings = self._world, self._findings
        for step in world.uses.steps:
            self._values.append(self._RULES[type(step)](self, step))
        for path in filter(None, world.imported_files(list(self._named_files))):
            findings.depend("", "imports", path, "")
        edges = [edge for edge in (*world.relations(), *self._edges) if edge[2].is_own]
        ends = [(source, entity.path, entity.declaration.symbol) for source, _, entity, _ in edges]
        stronger = {
            end
            for end, edge in zip(ends, edges, strict=True)
            if edge[1] != "references" and edge[3] == "resolved"
        }
        for end, (source, rel, entity, basis) in zip(ends, edges, strict=True):
            if entity.declaration.symbol and (rel != "references" or end not in stronger):
                findings.depend(source, rel, entity.path, entity.declaration.symbol, basis)
        for gap in world.uses.gaps:
            findings.gap(gap)
        return findings.resolution()

    def _at(self, index: int) -> Value:
        return None if index == NOTHING else self._values[index]

    def _all(self, indexes: Sequence[int]) -> list[Value]:
        return [self._at(index) for index in indexes]

    def _refer(self, entity: Entity, basis: CodeBasis = "resolved") -> None:
        """Note a use, unless it is a member's use of its own type."""
        is_around = entity.path == self._world.path and self._source.startswith(
            entity.declaration.symbol + "."
        )
        if not is_around:
            self._edges.append((self._source, "references", entity, basis))

    def _use(self, meaning: Meaning, role: forms.Role) -> Value:
        meant = meaning if isinstance(meaning, Sequence) else ()
        for found in meant:
            if not found.owner and found.entity.is_own:
                self._named_files[found.entity.path] = None
            is_called = role == "call" and found.entity.declaration.kind in ("function", "variant")
            if found.owner is meant[0].owner and not is_called:
                self._refer(found.entity)
        value = self._world.value(meaning)
        if (
            role in ("value", "handle")
            and isinstance(value, Functions)
            and _is_unit(value.candidates[0].entity)
        ):
            return calls.result(self._world, value.candidates[:1], ())
        return value

    def _enter(self, step: forms.Enter) -> Value:
        self._source, self._scope = step.source, step.scope
        return None

    def _name(self, step: forms.Name) -> Value:
        return self._use(self._world.lookup(self._world.path, self._scope, step.name, step.role), step.role)

    def _typed(self, step: forms.Typed) -> Value:
        self._use_type(step.type)
        value = self._world.evaluate(self._world.path, self._scope, step.type, {})
        return applied(value, value.args, static=True) if step.static and isinstance(value, Type) else value

    def _use_type(self, ref: TypeRef) -> None:
        if ref.path and ref.form == "type" and ref.path[0] not in SHAPES:
            self._use(self._world.follow(self._world.path, self._scope, ref.path, "type"), "type")
        for arg in ref.args:
            self._use_type(arg)

    def _member(self, step: forms.Member) -> Value:
        of = self._at(step.of)
        if meaning := self._world.select(of, step.name, step.role):
            return self._use(meaning, step.role)
        if step.role != "call" and isinstance(of, Type) and self._world.is_open(of):
            return OUTSIDE if is_foreign(of) else None
        return None

    def _call(self, step: forms.Call) -> Value:
        world, callee, arguments = self._world, self._at(step.callee), self._all(step.arguments)
        if isinstance(callee, Functions):
            return self._call_functions(callee.candidates, arguments)
        if isinstance(callee, Type) and callee.static and callee.entity:
            return self._call_type(callee, callee.entity, arguments)
        member = self._called_member(step.callee)
        if function := world.ancestor(callee, FUNCTION):
            self._note_unresolved(member.name if member else "", step.line)
            return function.arg(0)
        if member:
            return self._call_unknown(self._at(member.of), member.name, arguments, step.line)
        is_outside = isinstance(callee, Type) and not callee.is_own and callee.name != BOUNDS
        self._findings.count("outside" if is_outside else "unresolved")
        return self._from_outside(arguments) if is_outside else None

    def _called_member(self, index: int) -> forms.Member | None:
        step = self._world.uses.steps[index] if index != NOTHING else None
        if isinstance(step, forms.Instantiate):
            return self._called_member(step.of)
        return step if isinstance(step, forms.Member) and step.role == "call" else None

    def _note_unresolved(self, name: str, line: int) -> None:
        self._findings.count("unresolved")
        if name:
            self._findings.gap(Gap("unresolved-call", line, name))

    def _call_type(self, type: Type, entity: Entity, arguments: Sequence[Value]) -> Value:
        """A tuple struct's constructor, or else a conversion."""
        if not entity.declaration.parameters:
            return instance(type)
        self._edges.append((self._source, "calls", entity, "resolved"))
        self._findings.count("resolved")
        return applied(
            type, map(calls.infer(self._world, Found(entity), arguments).get, entity.declaration.generics)
        )

    def _call_functions(self, candidates: Sequence[Found], arguments: Sequence[Value]) -> Value:
        chosen = calls.choose(self._world, candidates, arguments)
        targets, basis = self._world.targets(chosen, arguments)
        outcome: Outcome = "outside"
        for entity in targets:
            declaration = entity.declaration
            if simple(declaration.symbol) == simple(declaration.name):
                self._edges.append((self._source, "calls", entity, basis))
            else:
                self._refer(entity)
            outcome = basis if entity.is_own else outcome
        self._findings.count(outcome)
        return calls.result(self._world, chosen, arguments)

    def _call_unknown(self, receiver: Value, name: str, arguments: Sequence[Value], line: int) -> Value:
        """A call of a member that no declaration explains."""
        world = self._world
        if isinstance(receiver, Module) or (isinstance(receiver, Type) and world.is_open(receiver)):
            self._findings.count("outside")
            return (
                self._from_outside(arguments)
                if isinstance(receiver, Module) or is_foreign(receiver) or world.outside_is_closed
                else None
            )
        if guessed := guess(world, receiver, name, arguments):
            self._edges.append((self._source, "calls", guessed, "inferred"))
            self._findings.count("inferred")
        else:
            self._note_unresolved(name, line)
        return None

    def _from_outside(self, inputs: Sequence[Value]) -> Value:
        """What outside code gives back: a type of the project's only if one is seen to go in."""
        return OUTSIDE if self._world.outside_is_closed or not any(map(holds_own, inputs)) else None

    def _construct(self, step: forms.Construct) -> Value:
        world, type, arguments = self._world, self._at(step.of), self._all(step.arguments)
        if not step.implied:
            self._findings.count("resolved" if isinstance(type, Type) and type.is_own else "outside")
        if not isinstance(type, Type) or not type.entity:
            return type
        entity = type.entity
        constructors = [
            Found(e, type) for e in world.declared(entity.path, constructor_key(entity.declaration.name))
        ]
        called = [found.entity for found in constructors[:1]]
        for target in (called or [entity]) if step.implied else (entity, *called):
            self._edges.append((self._source, "calls", target, "resolved"))
        if type.args or not constructors or not entity.declaration.generics:
            return type
        found = calls.choose(world, constructors, arguments)[0]
        bindings = calls.infer(world, replace(found, receiver=applied(type, (), static=True)), arguments)
        return applied(type, map(bindings.get, entity.declaration.generics))

    def _implied(self, step: forms.Implied) -> Value:
        of = self._at(step.of)
        value = self._world.value(self._world.select(of, step.name, "call")) if step.name else of
        if isinstance(value, Type) and not step.name:
            return instance(value)
        if isinstance(value, Functions):
            return calls.result(self._world, value.candidates[:1], ())
        return OUTSIDE if is_foreign(of) else None

    def _part(self, step: forms.Part) -> Value:
        of = self._at(step.of)
        if not isinstance(of, Type) or of.static:
            return of
        shape = next((base for base in self._world.ancestors(of) if base.args and not base.entity), None)
        if shape:
            return shape.arg(step.position)
        return OUTSIDE if is_foreign(of) else None

    def _unpack(self, step: forms.Unpack) -> Value:
        world, of, shape = self._world, self._at(step.of), self._at(step.shape)
        if isinstance(shape, Functions):
            entity: Entity | None = shape.candidates[0].entity
            whole = calls.result(world, shape.candidates[:1], ())
        else:
            entity, whole = shape.entity if isinstance(shape, Type) else None, shape
        if not entity or not isinstance(whole, Type):
            return OUTSIDE if is_foreign(of) else None
        ancestors = world.ancestors(of) if isinstance(of, Type) else ()
        owner = next((base for base in ancestors if base.is_same(whole)), None)
        if not owner and not entity.is_own and is_foreign(of):
            return OUTSIDE
        fields = world.declared(entity.path, qualify(entity.declaration.name, step.field))
        return world.value([Found(field, owner) for field in fields])

    def _parameter(self, step: forms.Parameter) -> Value:
        world, callee, earlier = self._world, self._at(step.callee), self._all(step.earlier)
        if isinstance(callee, Type) and callee.entity:
            constructors = world.declared(callee.entity.path, constructor_key(callee.entity.declaration.name))
            callee = (
                Functions(tuple(Found(entity, callee) for entity in constructors)) if constructors else callee
            )
        if isinstance(callee, Functions):
            unknown = [None] * (step.count - len(earlier))
            found = calls.choose(world, callee.candidates, [*earlier, *unknown])[0]
            return calls.closure_parameter(world, found, earlier, step.argument, step.position)
        function = world.ancestor(callee, FUNCTION) if step.count == 0 else None
        return function.arg(step.position + 1) if function else None

    def _instantiate(self, step: forms.Instantiate) -> Value:
        of, given = self._at(step.of), tuple(map(instance, self._all(step.arguments)))
        if isinstance(of, Functions):
            return Functions(tuple(replace(found, given=given) for found in of.candidates))
        return applied(of, given, static=True) if isinstance(of, Type) and of.static else of

    def _compose(self, step: forms.Compose) -> Value:
        return applied(self._world.outside(step.name), map(instance, self._all(step.parts)))

    def _either(self, step: forms.Either) -> Value:
        known = [value for value in self._all(step.branches) if isinstance(value, Type)]
        if step.prefers_first and known and known[0].args and None in known[0].args:
            element = next(
                (base.args for base in self._world.ancestors(known[-1]) if base.is_same(known[0])), ()
            )
            return applied(known[0], (own or given for own, given in zip_longest(known[0].args, element)))
        return max(known[:1] if step.prefers_first else known, key=_detail, default=None)

    def _reflect(self, step: forms.Reflect) -> Value:
        of = self._at(step.of)
        type = of.arg(0) if isinstance(of, Type) else None
        if isinstance(type, Type) and type.entity and type.is_own:
            within = f"{type.entity.path}::{type.entity.declaration.symbol}".removesuffix("::")
            self._findings.gap(Gap("dynamic-lookup", step.line, step.name, within))
        elif not is_foreign(type):
            self._findings.gap(Gap("dynamic-lookup", step.line, step.name))
        return None

    _RULES: ClassVar[dict[type, Callable[["Resolver", Any], Value]]] = {
        forms.Enter: _enter,
        forms.Name: _name,
        forms.Typed: _typed,
        forms.Member: _member,
        forms.Call: _call,
        forms.Construct: _construct,
        forms.Implied: _implied,
        forms.Part: _part,
        forms.Unpack: _unpack,
        forms.Parameter: _parameter,
        forms.Instantiate: _instantiate,
        forms.Compose: _compose,
        forms.Either: _either,
        forms.Reflect: _reflect,
    }


def _is_unit(entity: Entity) -> bool:
    return entity.declaration.kind == "variant" and not entity.declaration.parameters


def _detail(value: Value) -> int:
    """How much is known of a type."""
    if not isinstance(value, Type):
        return 0
    return (value.name not in (BOUNDS, forms.OPAQUE)) + value.is_own + sum(map(_detail, value.args))
