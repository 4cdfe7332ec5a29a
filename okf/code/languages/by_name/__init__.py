"""C, C++, C# and Ruby, whose calls are matched by name.

Each language's module is a table that says what its nodes define and use. Reading and linking are shared.
Names are looked up through scopes, bases and declared types, but with no preprocessor, no overload
resolution and no knowledge of the build, so every call is only `inferred`.
"""

from importlib import import_module
from typing import cast

from okf.code.facts import Facts, Resolution
from okf.code.languages import language_of
from okf.code.languages.by_name.dialect import Dialect
from okf.code.languages.by_name.link import Linker
from okf.code.languages.by_name.read import Reader
from okf.code.project import Project


def extract(path: str, source: bytes) -> Facts:
    return Reader(_dialect(path), path).facts(source)


def resolve(path: str, project: Project) -> Resolution:
    return Linker(_dialect(path), path, project).resolution()


def _dialect(path: str) -> Dialect:
    language = language_of(path)
    return cast("Dialect", import_module(f"{__name__}.{'c' if language == 'cpp' else language}").DIALECT)
