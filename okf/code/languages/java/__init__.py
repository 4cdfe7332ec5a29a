"""Java: packages and imports, nested classes, inheritance, overloads and generics."""

from okf.code.facts import Facts, Resolution
from okf.code.languages.java.declarations import read_source
from okf.code.languages.java.packages import JavaWorld
from okf.code.languages.typed.resolver import Resolver
from okf.code.project import Project


def extract(path: str, source: bytes) -> Facts:
    return read_source(source)


def resolve(path: str, project: Project) -> Resolution:
    return Resolver(JavaWorld(path, project)).resolve()
