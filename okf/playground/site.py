"""`okf playground`: pages and fact files on disk."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from okf.bundle.files import write_atomically
from okf.errors import InputError, RefusedError
from okf.playground.facts import Facts, encode_facts
from okf.playground.render import PAGES, render

_SIGNATURE = b'<meta name="generator" content="okf playground">'


class WrittenFile(Struct, frozen=True):
    path: str
    size: int


class Playground(Struct, frozen=True):
    """`notices` say what the files leave out."""

    files: list[WrittenFile]
    concepts: int
    notices: list[str]


def write_pages(bundles: Sequence[Facts], folder: Path) -> Playground:
    """Replaces its own pages, removes one that is no longer called for, and touches nothing else."""
    pages = {folder / name: page for name, page in render(bundles).items()}
    present = [file for name in PAGES if (file := folder / f"{name}.html").is_file()]
    own = [file for file in present if _SIGNATURE in file.read_bytes()[:1000]]
    if foreign := [str(file) for file in present if file in pages and file not in own]:
        raise RefusedError("not-a-playground", "okf did not write these. Name another folder:", foreign)
    result = _write(pages, bundles)
    for file in own:
        if file not in pages:
            file.unlink()
    return result


def write_facts(facts: Facts, file: Path) -> Playground:
    return _write({file: encode_facts(facts)}, [facts])


def _write(files: Mapping[Path, bytes], bundles: Sequence[Facts]) -> Playground:
    for file, data in files.items():
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            message = f"cannot make the folder {file.parent}: {error.strerror}"
            raise InputError("write-failed", message) from error
        write_atomically(file, data)
    return Playground(
        [WrittenFile(str(file), len(data)) for file, data in files.items()],
        sum(len(facts.concepts.rows) for facts in bundles),
        list(dict.fromkeys(notice for facts in bundles for notice in facts.about.notices)),
    )
