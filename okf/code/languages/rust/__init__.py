"""Rust: crates by Cargo.toml, `mod` and `use`, `impl` blocks and traits."""

from okf.code.facts import Facts, Resolution
from okf.code.languages.rust.declarations import read_source
from okf.code.languages.rust.impls import RustWorld
from okf.code.languages.rust.manifest import read_manifest
from okf.code.languages.typed.resolver import Resolver
from okf.code.project import Project


def extract(path: str, source: bytes) -> Facts:
    return read_source(path, source) if path.endswith(".rs") else read_manifest(path, source)


def resolve(path: str, project: Project) -> Resolution:
    return Resolver(RustWorld(path, project)).resolve()
