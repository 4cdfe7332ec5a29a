"""TypeScript and JavaScript, with JSX.

Extraction settles every name that a file's own scopes can, and leaves *terms*: small expressions such as
"the member `save` of what `./store` exports as `db`". Resolution evaluates them across the project.
"""

from okf.code.facts import Facts, Resolution
from okf.code.languages.typescript.link import Linker
from okf.code.languages.typescript.manifests import read_manifest
from okf.code.languages.typescript.source import read_source
from okf.code.project import Project


def extract(path: str, source: bytes) -> Facts:
    return read_manifest(path, source) if path.endswith(".json") else read_source(path, source)


def resolve(path: str, project: Project) -> Resolution:
    return Linker(path, project).resolution()
