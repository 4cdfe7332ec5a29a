"""Which of a name's functions a call means, and the types that flow in and out of it."""

from collections.abc import Sequence

from okf.code.languages.typed.forms import BOUNDS, FUNCTION, OPAQUE, UNKNOWN, Declaration, TypeRef
from okf.code.languages.typed.values import Entity, Found, Functions, Type, Value, applied, instance
from okf.code.languages.typed.world import ROOT, World

_VAGUE = frozenset((BOUNDS, OPAQUE, FUNCTION))


def choose(world: World, candidates: Sequence[Found], arguments: Sequence[Value]) -> Sequence[Found]:
    """The candidates that suit these arguments best. There is always at least one."""
    if len(candidates) == 1:
        return candidates
    scores = [_score(world, found, passed(found, arguments)) for found in candidates]
    best = max(scores)
    return [found for found, score in zip(candidates, scores, strict=True) if score == best]


def suits(world: World, found: Found, arguments: Sequence[Value]) -> bool:
    """Whether a function may take these arguments, for all that is known of them."""
    return _score(world, found, passed(found, arguments))[1]


def passed(found: Found, arguments: Sequence[Value]) -> Sequence[Value]:
    """The arguments without the receiver, which comes first where a method is called through its type."""
    return arguments[_receivers(found) :]


def _receivers(found: Found) -> int:
    declaration = found.entity.declaration
    is_method = declaration.kind == "function" and not declaration.static
    return int(is_method and found.receiver is not None and found.receiver.static)


def _score(world: World, found: Found, arguments: Sequence[Value]) -> tuple[bool, bool, bool, int]:
    declaration = found.entity.declaration
    count = len(declaration.parameters)
    if not (len(arguments) == count or (declaration.variadic and len(arguments) >= count - 1)):
        return False, False, False, 0
    if not found.entity.is_own:
        return True, True, True, 0  # the library's parameters are only sketched
    parameters = world.parameters(found)
    fits = [
        fit(world, argument, parameters[min(position, count - 1)])
        for position, argument in enumerate(arguments)
    ]
    last = arguments[-1] if declaration.variadic and len(arguments) == count else None
    if isinstance(last, Type) and last.args:
        fits[-1] = max(fits[-1], 0)  # it may be the whole array
    return True, min(fits, default=0) >= 0, not declaration.variadic, sum(fits)


def _parameter(declaration: Declaration, position: int) -> TypeRef:
    parameters = declaration.parameters
    if declaration.variadic and position >= len(parameters) - 1:
        return parameters[-1]
    return parameters[position] if position < len(parameters) else UNKNOWN


def fit(world: World, argument: Value, parameter: Value) -> int:
    """How well an argument suits a parameter: below 0 not at all, 0 for all that is known, more better."""
    if not isinstance(argument, Type) or not isinstance(parameter, Type):
        return 0
    if argument.name in _VAGUE or parameter.name in _VAGUE:
        return 0
    if argument.is_same(parameter):
        return 3
    if parameter.name == ROOT and not parameter.is_own:
        return 1
    if any(base.is_same(parameter) for base in world.ancestors(argument)):
        return 2
    return -1 if parameter.is_own or not world.is_open(argument) else 0


def result(world: World, chosen: Sequence[Found], arguments: Sequence[Value]) -> Value:
    """What a call gives, if the overloads that it may mean agree on that."""
    first, *others = (_result(world, found, arguments) for found in chosen)
    if not isinstance(first, Type):
        return None
    nearest = chosen[0]
    for found, other in zip(chosen[1:], others, strict=True):
        is_overload = found.owner == nearest.owner and found.entity.path == nearest.entity.path
        if is_overload and not (isinstance(other, Type) and other.is_same(first)):
            return None
    return first


def _result(world: World, found: Found, arguments: Sequence[Value]) -> Value:
    return world.written(found.entity, found.entity.declaration.type, infer(world, found, arguments))


def closure_parameter(
    world: World, found: Found, earlier: Sequence[Value], argument: int, position: int
) -> Value:
    """The type of one parameter of the closure that a call passes as its argument number `argument`."""
    expected = _parameter(found.entity.declaration, max(0, argument - _receivers(found)))
    function = world.ancestor(world.written(found.entity, expected, infer(world, found, earlier)), FUNCTION)
    return function.arg(position + 1) if function else None


def infer(world: World, found: Found, arguments: Sequence[Value]) -> dict[str, Value]:
    """A function's type parameters, as its receiver and its arguments give them."""
    bindings, entity = world.bindings(found), found.entity
    if _receivers(found) and arguments:
        bindings["Self"] = arguments[0]
    if entity.declaration.generics or (found.receiver and found.receiver.static):
        for position, argument in enumerate(passed(found, arguments)):
            unify(world, entity, _parameter(entity.declaration, position), argument, bindings)
    return bindings


def unify(world: World, entity: Entity, ref: TypeRef, value: Value, bindings: dict[str, Value]) -> None:
    """Bind the type parameters in `ref`, which `entity` holds, so that it describes `value`."""
    if isinstance(value, Functions):
        value = applied(Type(FUNCTION), [_result(world, value.candidates[0], ())])
    if not isinstance(value, Type) or not ref.path:
        return
    if ref.form == "variable" or ref.path == (BOUNDS,):
        if len(ref.path) == 1 and not bindings.get(ref.path[0]):
            bindings[ref.path[0]] = instance(value)
        for bound in ref.args:
            unify(world, entity, bound, value, bindings)
    elif ref.args:
        for arg, given in zip(ref.args, _arguments_as(world, entity, ref, value), strict=False):
            unify(world, entity, arg, given, bindings)


def _arguments_as(world: World, entity: Entity, ref: TypeRef, value: Type) -> Sequence[Value]:
    """The type arguments that `value` has when it is taken for the generic type `ref`."""
    wanted = world.written(entity, TypeRef(ref.path), {})
    if not isinstance(wanted, Type):
        return ()
    if value.name == FUNCTION and wanted.entity:
        declaration = wanted.entity.declaration
        returned = declaration.type.args[:1]
        return [
            value.arg(0) if (name,) in (ref.path for ref in returned) else None
            for name in declaration.generics
        ]
    return next((base.args for base in world.ancestors(value) if base.is_same(wanted)), ())
