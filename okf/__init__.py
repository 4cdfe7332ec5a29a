"""Decisions and code as one graph of Markdown files in Git.

>>> bundle = okf.open("path/to/repository")
>>> bundle.impact("Cart.checkout").affected
"""

from okf.version import VERSION

TYPE_CHECKING = False  # every command imports this module, and `typing` is slow to load
if TYPE_CHECKING:
    from okf.api import Bundle, init, open, to_json
    from okf.errors import InputError, OkfError, RefusedError

__all__ = ["Bundle", "InputError", "OkfError", "RefusedError", "__version__", "init", "open", "to_json"]
__version__ = VERSION


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'okf' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module("okf.errors" if name.endswith("Error") else "okf.api"), name)
