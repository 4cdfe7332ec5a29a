"""The keys by which Go files find one another. A `package` is a folder, with a mark where it holds two."""

from collections.abc import Iterator

from okf.code.languages.typed.forms import Declaration, TypeRef, outer, simple

PACKAGE = "package"  # among a file's declarations, its package clause
_VARIABLE = "*"


def name_key(package: str, name: str) -> str:
    """Of a file that declares `name`, or the method `Type.name`."""
    return f"go:{package}:{name}"


def package_key(package: str) -> str:
    """Of a file that an import of its package brings in."""
    return f"go-package:{package}"


def methods_key(package: str, type: str) -> str:
    """Of a file that declares methods of a type."""
    return f"go-methods:{package}:{type}"


def interface_keys(method: Declaration) -> tuple[str, str]:
    """Of a file whose interface asks for such a method: outright, and in terms of its type parameters."""
    name, types = simple(method.name), (method.type, *method.parameters)
    return f"go-interface:{name}({','.join(map(_spelling, types))})", f"go-interface:{name}/{len(types)}"


def _spelling(type: TypeRef) -> str:
    """A type's last names, which are the same in whichever package it is written."""
    name = _VARIABLE if type.form == "variable" else "".join(type.path[-1:])
    return f"{name}[{','.join(map(_spelling, type.args))}]" if type.args else name


def method_keys(package: str, declaration: Declaration) -> Iterator[str]:
    """The keys by which a method is found when types are matched with interfaces."""
    if declaration.receiver.path:
        yield methods_key(package, outer(declaration.name))
    elif declaration.kind == "function" and outer(declaration.name):
        exact, generic = interface_keys(declaration)
        yield generic if _VARIABLE in exact else exact
