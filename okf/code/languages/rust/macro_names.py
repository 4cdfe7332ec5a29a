"""Which `macro_rules!` an invocation means. Macros have rules of scope of their own."""

import re

from okf.code.languages.rust import keys
from okf.code.languages.rust.modules import Modules
from okf.code.languages.typed.forms import qualify
from okf.code.languages.typed.values import Entity, Module
from okf.code.languages.typed.world import nearest

_STANDARD = re.compile(r"(debug_)?assert(_eq|_ne)?|e?print(ln)?|write(ln)?|format|matches|panic|vec")


def find_macro(world: Modules, scope: str, path: list[str]) -> Entity | None:
    """One around this scope, else one of this crate, else one that a crate which it depends on exports."""
    name, key = path[-1], keys.macro_key(path[-1])
    for macro in reversed(world.declared(world.path, key)) if len(path) == 1 else ():
        if f"{scope}.".startswith(qualify(macro.declaration.scope, "")):
            return macro
    providers = world.project.providers(key)
    if not providers or _STANDARD.fullmatch(name) or _is_from_outside(world, scope, path):
        return None
    offered = {
        file: macro for file in providers for macro in world.declared(file, key) if _is_offered(world, macro)
    }
    return offered.get(nearest(list(offered), world.path) or "")


def _is_from_outside(world: Modules, scope: str, path: list[str]) -> bool:
    imported = (entry.path for entry in world.imports(world.path) if entry.name == path[0])
    whole = path if len(path) > 1 else next(imported, ())
    return len(whole) > 1 and not isinstance(
        world.value(world.lookup(world.path, scope, whole[0], "type")), Module
    )


def _is_offered(world: Modules, macro: Entity) -> bool:
    crate = world.line(Module(macro.path))[-1]
    if crate == world.line(Module(world.path))[-1]:
        return True
    direct = world.crates(world.path).values()
    reexported = (root for dependency in direct for root in world.crates(dependency).values())
    return not macro.declaration.private and (crate.place in direct or crate.place in reexported)
