"""Which `macro_rules!` an invocation means. Macros have rules of scope of their own."""

import re

from okf.code.languages.paths import nearest
from okf.code.languages.rust import keys
from okf.code.languages.rust.modules import Modules
from okf.code.languages.typed.forms import qualify
from okf.code.languages.typed.values import Entity, Module, Value

_STANDARD = re.compile(r"(debug_)?assert(_eq|_ne)?|e?print(ln)?|write(ln)?|format|matches|panic|vec")


def find_macro(world: Modules, scope: str, path: list[str]) -> Entity | None:
    """One around this scope, else one of this crate, else one that a crate which it depends on exports."""
    name, key = path[-1], keys.macro_key(path[-1])
    for macro in reversed(world.declared(world.path, key)) if len(path) == 1 else ():
        if f"{scope}.".startswith(qualify(macro.declaration.scope, "")):
            return macro
    providers = world.project.providers(key)
    origin = _origin(world, scope, path) if providers and not _STANDARD.fullmatch(name) else None
    if not isinstance(origin, Module):
        return None
    offered = {
        file: macro for file in providers for macro in world.declared(file, key) if _is_offered(world, macro)
    }
    there = [file for file in offered if world.crate_of(file) == world.crate_of(origin.place)]
    return offered[nearest(origin.place, there or list(offered))[0]] if offered else None


def _origin(world: Modules, scope: str, path: list[str]) -> Value:
    """Where the path of a macro, or of its import, starts. A bare name starts at this file."""
    imported = (entry.path for entry in world.imports(world.path) if entry.name == path[0])
    whole = path if len(path) > 1 else next(imported, ())
    if len(whole) < 2:
        return Module(world.path)
    return world.value(world.follow(world.path, scope, whole[: 1 + (whole[0] == "::")], "type"))


def _is_offered(world: Modules, macro: Entity) -> bool:
    crate = world.crate_of(macro.path)
    if crate == world.crate_of(world.path):
        return True
    direct = world.crates(world.path).values()
    reexported = (root for dependency in direct for root in world.crates(dependency).values())
    return not macro.declaration.private and (crate in direct or crate in reexported)
