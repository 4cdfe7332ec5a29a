"""Go: packages by go.mod, receivers, embedding, and interfaces that are satisfied without saying so."""

from okf.code.facts import Facts, Resolution
from okf.code.languages.go.declarations import read_source
from okf.code.languages.go.manifest import read_manifest
from okf.code.languages.go.packages import GoWorld
from okf.code.languages.typed.resolver import Resolver
from okf.code.project import Project


def extract(path: str, source: bytes) -> Facts:
    return read_source(path, source) if path.endswith(".go") else read_manifest(source)


def resolve(path: str, project: Project) -> Resolution:
    return Resolver(GoWorld(path, project)).resolve()
