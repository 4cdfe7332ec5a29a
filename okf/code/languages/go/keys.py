"""The keys by which Go files find one another. A `package` is a folder, with a mark where it holds two."""

from collections.abc import Iterator

from okf.code.languages.typed.forms import TUPLE, Declaration, outer, simple

PACKAGE = "package"  # among a file's declarations, its package clause


def name_key(package: str, name: str) -> str:
    """Of a file that declares `name`, or the method `Type.name`."""
    return f"go:{package}:{name}"


def package_key(package: str) -> str:
    """Of a file that an import of its package brings in."""
    return f"go-package:{package}"


def methods_key(package: str, type: str) -> str:
    """Of a file that declares methods of a type."""
    return f"go-methods:{package}:{type}"


def interface_key(method: Declaration) -> str:
    """Of a file with an interface that asks for a method of this name and shape."""
    results = len(method.type.args) if method.type.path == (TUPLE,) else 1
    return f"go-interface:{simple(method.name)}/{len(method.parameters)}/{results}"


def method_keys(package: str, declaration: Declaration) -> Iterator[str]:
    """The keys by which a method is found when types are matched with interfaces."""
    if declaration.receiver.path:
        yield methods_key(package, outer(declaration.name))
    elif declaration.kind == "function" and outer(declaration.name):
        yield interface_key(declaration)
