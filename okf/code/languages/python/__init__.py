"""Python. `extract` turns a file into terms that say where its values come from; `resolve` evaluates them."""

from okf.code.languages.python.extraction import extract
from okf.code.languages.python.resolution import resolve

__all__ = ["extract", "resolve"]
