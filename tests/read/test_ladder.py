import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import okf
from tests.folders import LATE_FEE, Folder, note, refs

ENGINES = ("index", "rg", "scan") if shutil.which("rg") else ("index", "scan")
INDEX = ".okf-cache/index.sqlite"

PATHS = st.sampled_from(["a", "b c", "index", "sub/a", "sub/index", "sub/deep/é", "sub/Token"])
WORDS = st.sampled_from(["token", "Straße", "cafe\u0301", "缓存", "c++", "a_b", '"q"', "ﬁn", "x", "50%"])
TERMS = st.sampled_from(["TOKEN", "strasse", "café", "缓", "c++", "_", '"q', "fin", "x token", "50%", "sub"])
TARGETS = st.sampled_from(
    ["/a.md", "a", "b%20c.md", "%61.md", "&#97;.md", "..", ".", "/", "/sub/", "/sub/deep/e\u0301.md", "K1"]
)


@st.composite
def concepts(draw):
    words = draw(st.lists(WORDS, max_size=3))
    links = [f"[x]({target})" for target in draw(st.lists(TARGETS, max_size=2))]
    links += [f"[[{name}]]" for name in draw(st.lists(st.sampled_from(["a", "token", "X"]), max_size=1))]
    head = draw(
        st.sampled_from(
            [
                f"type: Note\ntitle: {draw(WORDS)}\nid: K1\nverified: true",
                'type: Table\ntitle: "t\\x6fken"\ntags: x, cafe\u0301',
                "type: Note\ndescription: >\n  tok\n  en",
                f'type: Feature\ntitle: X\nlinks:\n  - target: "{draw(TARGETS)}"\n    rel: feeds',
                f'type: Edge\ntitle: E\nfrom: "{draw(TARGETS)}"\nrel: feeds\nto: "{draw(TARGETS)}"',
                "type: [unclosed\n  x: y",
            ]
        )
    )
    return f"---\n{head}\n---\n# to*k*en\n{' '.join(words + links)}\n".encode()


STEPS = st.one_of(
    st.tuples(st.just("write"), PATHS, concepts()),
    st.tuples(st.just("rename"), PATHS, PATHS),
    st.tuples(st.just("delete"), PATHS, st.none()),
)


def answers(root, engine, term, ref):
    bundle = okf.open(root, engine=engine)
    questions = [lambda: bundle.search(term), lambda: bundle.links(ref), lambda: bundle.pack(ref)]
    found = []
    for ask in [*questions, lambda: bundle.impact(ref), bundle.export]:
        try:
            answer = okf.to_json(ask())
            assert answer.pop("provenance")["engine"] == engine
        except okf.InputError as error:
            answer = str(error)
        found.append(answer)
    return found


@settings(max_examples=30)
@given(st.dictionaries(PATHS, concepts(), min_size=3), st.lists(STEPS, min_size=1, max_size=3), TERMS, PATHS)
def test_every_rung_gives_the_same_answers_through_edits_renames_and_deletions(files, steps, term, ref):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Folder(scratch).write({f"{path}.md": data for path, data in files.items()})
        okf.open(scratch, engine="index").search("x")
        for action, path, more in steps:
            file = Path(scratch, f"{path}.md")
            if action == "write":
                folder.write({f"{path}.md": more})
            elif file.exists():
                data = file.read_bytes()
                folder.write({f"{path}.md": None}).write({f"{more}.md": data} if more else {})
            expected = answers(scratch, "scan", term, ref)
            for engine in ENGINES[:-1]:
                assert answers(scratch, engine, term, ref) == expected


def test_every_rung_gives_the_same_answers_about_code(library):
    library.write({"knowledge/rule.md": note("Rule", "[all of it](../src)", links=[("governs", LATE_FEE)])})
    for ref in (LATE_FEE, "Loan", "src/library/fines.py", "src/library", "rule"):
        found = [answers(library.path, engine, "fee", ref) for engine in ENGINES]
        assert all(answer == found[0] for answer in found)
        assert not any(isinstance(answer, str) for answer in found[0])


def found(folder, text, *flags):
    reply = folder.json("search", text, *flags)
    return refs(reply["results"]), reply["provenance"]["engine"]


def test_an_edit_that_keeps_size_and_time_is_seen(notes):
    notes.write({"a.md": note("A", "wren")})
    before = os.stat(notes.path / "a.md")
    assert found(notes, "wren") == (["a"], "index")
    notes.replace("a.md", "wren", "rook")
    os.utime(notes.path / "a.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert found(notes, "rook") == (["a"], "index")


@pytest.mark.parametrize(
    "damage", [lambda data: b"?" * 9000, lambda data: data[: len(data) // 2], lambda _: b""]
)
def test_a_damaged_index_is_rebuilt(notes, damage):
    notes.write({"a.md": note("A", "wren")}).okf("search", "wren")
    notes.write({INDEX: damage((notes.path / INDEX).read_bytes())})
    assert found(notes, "wren") == (["a"], "index")


def test_a_locked_index_drops_a_rung(notes, monkeypatch):
    monkeypatch.setattr("okf.read.ladder._WAIT_BEFORE_DROPPING", 0.01)
    notes.write({"a.md": note("A")}).okf("search", "wren")
    with closing(sqlite3.connect(notes.path / INDEX, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        notes.write({"a.md": note("A", "wren")})
        assert found(notes, "wren") == (["a"], ENGINES[1])


def test_a_cache_that_cannot_be_made_drops_a_rung_but_may_not_be_named(notes):
    notes.write({"a.md": note("A", "wren"), ".okf-cache": b"in the way"})
    assert found(notes, "wren") == (["a"], ENGINES[1])
    assert (
        notes.json("search", "wren", "--engine", "index", status=2)["error"]["code"] == "engine-unavailable"
    )


def test_a_linked_cache_is_never_written_through(notes, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (notes.write({"a.md": note("A", "wren")}).path / ".okf-cache").symlink_to(tmp_path / "elsewhere")
    assert found(notes, "wren")[0] == ["a"]
    assert not list((tmp_path / "elsewhere").iterdir())


def test_naming_ripgrep_where_there_is_none_is_an_error(notes):
    assert "not on PATH" in notes.okf("search", "x", "--engine", "rg", status=2, env={"PATH": ""}).err


def test_fts_ranks_the_same_hits_by_bm25_and_follows_edits(notes):
    notes.write({f"other{n}.md": note("Other") for n in range(5)})
    notes.write({"long.md": note("L", "wren wren " + "padding " * 400), "short.md": note("S", "wren")})
    assert found(notes, "wren") == (["long", "short"], "index")
    assert found(notes, "wren", "--engine", "fts") == (["short", "long"], "fts")
    notes.write({"best.md": note("Wren")})
    assert found(notes, "wren", "--engine", "fts")[0][0] == "best"


def test_readers_that_start_together_on_no_index_all_answer(notes):
    notes.write({f"n{n}.md": note(f"N{n}", "wren") for n in range(40)})
    readers = [notes.spawn("search", "wren", "--limit", "0") for _ in range(4)]
    assert [reader.communicate() for reader in readers] == [
        ("The best 0 of 40 matches. --limit shows more.\n", "")
    ] * 4


def test_a_warm_pack_loads_only_what_it_walks(notes, monkeypatch):
    notes.write({f"n{n}.md": note(f"N{n}", f"[next](n{n + 1}.md)") for n in range(100)}).okf("search", "n")
    decode, loaded = okf.read.index._decode, []
    monkeypatch.setattr("okf.read.index._decode", lambda blob: loaded.append(blob) or decode(blob))
    monkeypatch.setattr("okf.read.index.Index._heal", lambda index: None)
    assert refs(notes.json("pack", "n50")["nodes"]) == ["n50", "n51", "n52"]
    assert len(set(loaded)) < 6


def test_only_confines_every_part_of_an_answer(library):
    reply = library.okf("impact", LATE_FEE, "--only", "src/", "--json").out
    assert "Loan.close" in reply
    assert "test_" not in reply
    assert (
        "test_" not in library.okf("pack", "test_receipt", "--only", "src/", status=2).err.partition("\n")[2]
    )


@pytest.mark.parametrize("value", ["9" * 40, ".nan", "[" * 60 + "]" * 60, '"a\\0b"', "{1: {~: x}}"])
def test_any_fact_of_an_edge_fits_the_index(notes, value):
    notes.write({"a.md": f"---\ntype: Note\nlinks:\n  - {{target: b, n: {value}}}\n---\n", "b.md": note("B")})
    assert notes.json("links", "a")["edges"] == notes.json("links", "a", "--engine", "scan")["edges"] != []
