"""After any sequence of edits, a sync gives the bytes of a sync that starts from nothing."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import okf
from tests.folders import Folder

# Names that clash in case or are reserved move other concepts, so they belong here.
NAMES = ("run", "Run", "index")
MODULES = ("one", "two", "Two")


class Dialect(NamedTuple):
    """Texts in which M stands for a module and N for a name. A file is a header and some pieces."""

    paths: tuple[str, ...]
    manifests: dict[str, tuple[str, ...]]
    header: str
    pieces: tuple[str, ...]


DIALECTS = {
    "python": Dialect(
        ("pkg/{M}.py", "pkg/{M}/__init__.py", "{M}.py"),
        {"pkg/__init__.py": ("from .one import *\n", "from .two import run\n")},
        "",
        (
            "def {N}():\n    return Box()\n",
            "from pkg.{M} import *\ndef star():\n    {N}().{N}()\n",
            "import pkg\ndef through():\n    pkg.{N}()\n",
            "class Box:\n    def {N}(self): ...\n    def rare_word(self): ...\n",
            "from pkg import {M}\nclass Heir({M}.Box):\n    def run(self):\n        self.{N}()\n",
            "def guess(thing):\n    thing.rare_word()\n",
            "def (:\n",
        ),
    ),
    "typescript": Dialect(
        ("src/{M}.ts", "src/{M}/index.ts", "lib/{M}.js"),
        {"tsconfig.json": tuple(f'{{"compilerOptions": {{"baseUrl": "{to}"}}}}' for to in ("src", "lib"))},
        "",
        (
            "export function {N}() {{ return new Box(); }}\n",
            "export * from './{M}';\n",
            "import * as m from '{M}';\nexport function through() {{ m.{N}().{N}(); }}\n",
            "export class Box {{ {N}() {{}} rareWord() {{}} }}\n",
            "import {{ Box as B }} from './{M}';\nclass Heir extends B {{ run() {{ this.{N}(); }} }}\n",
            "function guess(thing) {{ thing.rareWord(); }}\n",
        ),
    ),
    "go": Dialect(
        ("{M}/a.go", "{M}/b.go"),
        {"go.mod": ("module m\n", "module other\n")},
        'package p\nimport q "m/one"\n',
        (
            "func {N}() *Box {{ return nil }}\n",
            "func local() {{ {N}().{N}() }}\n",
            "func through() {{ q.Run().Run() }}\n",
            "type Box struct{{}}\n",
            "func (b *Box) {N}() {{}}\n",
            "type Runner interface {{ {N}() }}\n",
        ),
    ),
    "java": Dialect(
        ("a/{M}.java", "b/{M}.java"),
        {
            "b/Box.java": (
                "package b;\npublic class Box { public void run() {} }\n",
                "package a;\nclass Box {}\n",
            )
        },
        "package a;\nimport b.*;\n",
        (
            "class Box {{ Box {N}() {{ return this; }} }}\n",
            "class User {{ void use(Box box) {{ box.{N}().{N}(); }} }}\n",
            "interface Runner {{ void {N}(); }}\n",
            "class Heir extends Box implements Runner {{ public void {N}() {{}} }}\n",
        ),
    ),
    "rust": Dialect(
        ("src/{M}.rs", "src/{M}/mod.rs"),
        {"Cargo.toml": ('[package]\nname = "m"\n',), "src/lib.rs": ("mod one;\nmod two;\n", "mod one;\n")},
        "",
        (
            "pub fn {N}() -> Bin {{ Bin }}\n",
            "pub use crate::{M}::*;\n",
            "fn through() {{ crate::{M}::{N}().{N}(); }}\n",
            "pub struct Bin;\n",
            "impl crate::{M}::Bin {{ pub fn {N}(&self) {{}} }}\n",
        ),
    ),
    "c and ruby": Dialect(
        ("{M}.c", "{M}.h", "{M}.rb"),
        {"main.c": ('#include "one.h"\nint main() { run(); }\n',)},
        "",
        (
            "int {N}() {{ return 0; }}\n",
            "int use() {{ {N}(); }}\n",
            '#include "{M}.h"\n',
            "def {N}\n  run()\nend\n",
        ),
    ),
}


def filled(templates):
    words = {"M": st.sampled_from(MODULES), "N": st.sampled_from(NAMES)}
    return st.builds(str.format, st.sampled_from(templates), **words)


def steps(dialect):
    """A step is its kind, a number that picks a file, and a path and a text for the kinds that need them."""
    kinds = st.sampled_from(("append", "append", "rewrite", "drop", "delete", "move", "manifest"))
    return st.tuples(kinds, st.integers(0, 11), filled(dialect.paths), filled(dialect.pieces))


def take(step, dialect, files):
    kind, number, path, piece = step
    chosen = sorted(files)[number % len(files)] if files else path
    if kind == "manifest":
        name, texts = list(dialect.manifests.items())[number % len(dialect.manifests)]
        files[name] = [texts[number // 2 % len(texts)]]
    elif kind == "rewrite" or not files:
        files[path] = [dialect.header, piece]
    elif kind == "append":
        files[chosen] = [*files[chosen], piece]
    elif kind == "drop":
        files[chosen] = files[chosen][:-1]
    elif kind == "move":
        files[path] = files.pop(chosen)
    else:
        del files[chosen]


def start(dialect):
    """A project that is already well tied together, so that each step has edges to disturb."""
    pieces = [piece.format(M="one", N="Run") for piece in dialect.pieces]
    one, two = (dialect.paths[0].format(M=module) for module in MODULES[:2])
    manifests = {name: [texts[0]] for name, texts in dialect.manifests.items()}
    return {**manifests, one: [dialect.header, *pieces], two: [dialect.header, *pieces[1:3]]}


@pytest.mark.parametrize("language", DIALECTS)
@settings(max_examples=6)
@given(data=st.data())
def test_an_incremental_sync_gives_the_bytes_of_a_full_one(language, data):
    dialect = DIALECTS[language]
    rounds = data.draw(st.lists(st.lists(steps(dialect), min_size=1, max_size=2), min_size=3, max_size=5))
    with TemporaryDirectory() as scratch:
        repo, files, written = Folder(Path(scratch, "edited")), start(dialect), {}
        repo.git("init", "-q")
        for edits in [[], *rounds]:
            for step in edits:
                take(step, dialect, files)
            texts = {path: "".join(pieces).encode() for path, pieces in files.items()}
            repo.write(dict.fromkeys(written.keys() - texts.keys()))
            repo.write({path: text for path, text in texts.items() if written.get(path) != text})
            written = texts
            okf.init(repo.path)
            anew = Folder(Path(scratch, "anew")).write(texts)
            anew.git("init", "-q")
            okf.init(anew.path)
            assert repo.markdown("knowledge") == anew.markdown("knowledge")
            shutil.rmtree(anew.path)


def test_only_the_edited_file_is_parsed_again(library):
    library.replace("src/library/fines.py", "def receipt", "def slip")
    assert library.json("sync")["files"]["parsed"] == 1
