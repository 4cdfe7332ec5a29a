"""Runs the language modules over files in memory, as `okf sync` does over a tree."""

import textwrap

from msgspec import msgpack

from okf.code.languages import language_of, reader_of
from okf.code.project import Project


def extract_all(sources):
    """Facts by path, from bytes or indented text by path."""
    return {
        path: reader.extract(path, text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        for path, text in sources.items()
        if (reader := reader_of(path))
    }


def resolve_all(facts):
    project = Project(
        {path: msgpack.encode(file.surface) for path, file in facts.items()},
        {path: msgpack.encode(file.uses) for path, file in facts.items()},
        {path: file.provides for path, file in facts.items()},
    )
    return {path: reader_of(path).resolve(path, project) for path in facts if language_of(path)}


def code_ref(path, name):
    return f"{path}::{name}" if name else path


def edges(sources):
    """The basis of every edge, by `(from, rel, to)` with code references as its ends."""
    return {
        (code_ref(path, edge.source), edge.rel, code_ref(edge.path, edge.name)): edge.basis
        for path, resolution in resolve_all(extract_all(sources)).items()
        for edge in resolution.dependencies
    }
