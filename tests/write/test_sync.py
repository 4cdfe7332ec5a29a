import os
import shutil
import time

import pytest

from tests.folders import CLOSE, FINES, LATE_FEE, LIBRARY, RECEIPT, Folder, note, repository


def freshness(repo, *flags):
    return repo.json("search", "fee", *flags)["provenance"]["freshness"]


def skipped(repo):
    return {file["path"]: file["reason"] for file in repo.json("sync")["files"]["skipped"]}


def test_what_init_writes_is_valid_and_settled(library):
    library.okf("validate", "--strict")
    assert library.json("sync", "--check")["unchanged"] == len(library.markdown("knowledge"))
    assert library.edges()[CLOSE, "calls", LATE_FEE]["basis"] == "resolved"
    assert not library.git("status", "--porcelain")


def test_init_suggests_commands_that_work(tmp_path):
    repo = Folder(tmp_path).write(LIBRARY)
    for line in repo.okf("init").out.partition("Try:\n")[2].splitlines()[:2]:
        assert "late" in repo.okf(*line.split()[1:]).out


def test_init_without_git_still_honours_ignore_files(tmp_path):
    repo = Folder(tmp_path).write({"a.py": "", "build/b.py": "", ".gitignore": "build/\n"})
    assert repo.json("init")["files"]["parsed"] == 1


def test_init_again_changes_nothing(library):
    library.write({"okf.toml": "# ours\n" + library.read("okf.toml")}).commit().okf("init")
    assert not library.git("status", "--porcelain")


def test_init_adopts_a_bundle_that_uses_the_code_folder(tmp_path):
    theirs = {".okf/code/pr-1.md": note("A change", type="CodeChange"), ".okf/.gitattributes": b"*.md text"}
    repo = repository(tmp_path, {**LIBRARY, **theirs})
    assert repo.json("show", LATE_FEE)["id"].startswith("source/")
    assert repo.markdown()[".okf/code/pr-1.md"] == theirs[".okf/code/pr-1.md"]
    assert repo.read(".okf/.gitattributes").startswith("*.md text\n")


def test_a_local_code_layer_stays_out_of_git_and_a_clone_is_valid(tmp_path):
    repo = Folder(tmp_path / "a").write(
        {**LIBRARY, "knowledge/r.md": note("R", links=[("governs", LATE_FEE)])}
    )
    repo.commit().okf("init", "--local-code")
    assert "code/" not in repo.commit().git("ls-files") + repo.read("knowledge/index.md")
    repo.git("clone", "-q", ".", "../b")
    clone = Folder(tmp_path / "b")
    clone.okf("validate", "--strict")
    clone.okf("sync")
    assert not clone.git("status", "--porcelain")


def test_an_edit_to_a_body_parses_one_file_and_writes_none(library):
    reply = library.replace(FINES, "DAILY_CENTS = 20", "\n\nDAILY_CENTS = 25").json("sync")
    assert (reply["files"]["parsed"], reply["written"]) == (1, 0)
    assert library.json("show", LATE_FEE)["line"] == 8


def test_notes_keys_and_added_links_survive_and_outlive_their_symbol(library):
    file = library.file_of(CLOSE)
    added = "  - target: /index.md\n    rel: related_to\n# why\nowner:   'desk'\n---\nAbove.\n<!-- okf:begin"
    library.replace(file, "---\n<!-- okf:begin", added).write({file: library.read(file) + "Below.\n"})
    noted = library.read(file)
    library.okf("sync", "--check")
    library.replace("src/library/loans.py", "def close", "def finish").okf("sync")
    for kept in ("rel: related_to", "# why\nowner:   'desk'\n", "Above.", "Below.", "status: deprecated"):
        assert kept in library.read(file)
    library.okf("sync", "--check")
    library.okf("validate", "--strict")
    library.replace("src/library/loans.py", "def finish", "def close").okf("sync")
    assert library.read(file) == noted


def test_a_file_that_okf_did_not_generate_is_never_touched(library):
    file = library.file_of(RECEIPT)
    mine = {file: note("Mine"), "knowledge/code/src/library/fines-py/extra.md": note("process:okf-code")}
    assert "did not generate" in skipped(library.write(mine))[file]
    library.write({FINES: None}).okf("sync")
    assert all(library.markdown()[path] == data for path, data in mine.items())


def test_sync_heals_a_conflict_in_generated_text_and_keeps_either_sides_notes(library):
    file = library.file_of(RECEIPT)
    clean = library.read(file)
    conflicted = clean.replace("title: receipt\n", "<<<<<<< a\ntitle: x\n=======\ntitle: y\n>>>>>>> b\n")
    library.write({file: conflicted + "<<<<<<< a\n=======\nA note.\n>>>>>>> b\n"}).okf("sync")
    assert library.read(file) == clean + "A note.\n"
    library.write({file: clean + "<<<<<<< a\nMine.\n=======\nYours.\n>>>>>>> b\n"})
    assert "merge conflict" in skipped(library)[file]


def test_a_checkout_with_crlf_is_up_to_date(library):
    for file in [*library.path.rglob("*.md"), *library.path.rglob("*.py")]:
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    library.okf("sync", "--check")


def test_sync_refuses_while_source_is_unmerged(library):
    library.git("switch", "-qc", "side")
    library.replace(FINES, "= 20", "= 21").commit().git("switch", "-q", "main")
    library.replace(FINES, "= 20", "= 22").commit().git("merge", "side", status=1)
    assert library.json("sync", status=3)["error"]["candidates"] == [FINES]


def test_a_file_that_is_not_checked_out_is_not_taken_for_deleted(library):
    library.git("sparse-checkout", "set", "knowledge", "tests")
    assert not (library.path / FINES).exists()
    library.okf("sync", "--check")
    assert "not in this checkout" in library.okf("pack", LATE_FEE).out


def test_a_layer_from_a_newer_okf_is_read_but_not_rewritten(library):
    library.write({"knowledge/code/.generator": "999\n"}).okf("pack", LATE_FEE)
    assert library.json("sync", status=3)["error"]["code"] == "newer-generator"


def test_globs_size_the_layer(library):
    library.write({"okf.toml": '[code]\nexclude = ["tests/"]\nsymbols = ["**/loans.py"]\n'}).okf("sync")
    edges = library.edges()
    assert (CLOSE, "calls", FINES) in edges
    assert not [edge for edge in edges if "late_fee" in str(edge) or "tests" in str(edge)]
    library.okf("validate", "--strict")


def test_edge_concepts_come_and_go_without_changing_the_graph(library):
    edges, files = set(library.edges()), library.markdown()
    library.write({"okf.toml": '[code]\nedges = "concepts"\n'}).okf("sync")
    assert set(library.edges()) == edges
    assert "concept" in library.edges()[CLOSE, "calls", LATE_FEE]
    library.okf("validate", "--strict")
    library.write({"okf.toml": ""}).okf("sync")
    assert library.markdown() == files


def test_each_skipped_file_has_its_reason(library):
    library.write(
        {
            "broken.py": "def ok(): pass\nclass (:\n",
            "huge.py": b"x = 1\n" * 400_000,
            "vendor/lib.py": "",
            "app.min.js": "",
            "wire.go": "// Code generated by wire. DO NOT EDIT.\npackage wire\n",
        }
    )
    (library.path / "link.py").symlink_to("broken.py")
    assert skipped(library) == {
        "broken.py": "syntax error at line 2, or syntax that okf lacks; parsed only in part",
        "huge.py": "larger than 2 MiB, so not parsed",
        "vendor/lib.py": "vendored",
        "app.min.js": "minified",
        "wire.go": "generated",
        "link.py": "a symbolic link",
    }
    assert [library.okf("show", ref, status=None).status for ref in ("broken.py", "huge.py", "wire.go")] == [
        0,
        0,
        2,
    ]


def test_awkward_names_get_portable_files_that_stay_apart(tmp_path):
    symbols = "".join(f"def {name}(): pass\n" for name in ("nul", "Log", "index", "run", "Run", "x" * 300))
    paths = [
        ".ci/a.py",
        "A.py",
        "a.py",
        "a-py/b.py",
        "con.py",
        "aux/a b#?.py",
        "é/\n.py",
        "Lib/x.py",
        "lib/x.py",
    ]
    repo = repository(tmp_path, {**dict.fromkeys(paths, "def f(): pass\n"), "s.py": symbols})
    cards = [card for card in repo.json("export")["nodes"] if "code" in card]
    assert len({card["id"].casefold() for card in cards}) == len(cards) == 2 * len(paths) + 7
    parts = {part for card in cards for part in card["id"].lower().split("/")}
    assert not {part.partition(".")[0] for part in parts} & {"", "nul", "log", "index", "con", "aux"}
    assert max(map(len, parts)) <= 100
    repo.okf("validate", "--strict")
    repo.okf("sync", "--check")


def test_freshness_follows_what_sync_would_do(library):
    assert freshness(library) == "fresh"
    assert freshness(library.replace(FINES, "max(days, 0)", "abs(days)")) == "fresh"
    assert freshness(library.replace(FINES, "def receipt(cents)", "def receipt(pence)")) == "stale"
    assert "stale" in library.okf("pack", LATE_FEE).err
    library.okf("pack", LATE_FEE, "--require-fresh", status=3)
    assert freshness(library.replace(FINES, "(pence)", "(cents)")) == "fresh"
    assert freshness(library.write({library.file_of(RECEIPT): None})) == "stale"
    library.okf("sync")
    assert freshness(library) == "fresh"


def test_a_new_clone_does_not_know_its_freshness_until_asked(library):
    shutil.rmtree(library.path / "knowledge/.okf-cache")
    library.okf("impact", LATE_FEE)
    assert freshness(library) == "unknown"
    assert freshness(library, "--require-fresh") == freshness(library) == "fresh"


def test_a_bundle_of_many_folders_is_fresh_right_after_init(tmp_path, monkeypatch):
    monkeypatch.setattr("okf.code.source.FEW_FOLDERS", 10)
    monkeypatch.setattr("okf.bundle.stamps._FINE_TICK", 0)
    assert freshness(repository(tmp_path, {f"p{n}/a.py": "" for n in range(20)})) == "fresh"


def test_a_damaged_code_cache_costs_nothing_but_time(library):
    library.write({"knowledge/.okf-cache/code.sqlite": b"?" * 9000})
    assert library.json("show", LATE_FEE)["line"] == 6
    library.write({"knowledge/.okf-cache/code.sqlite": b"?" * 9000}).okf("sync", "--check")


MANY = {f"p{n // 4}/m{n}.py": "".join(f"def f{k}(): pass\n" for k in range(8)) for n in range(160)}


def test_a_killed_sync_leaves_whole_files_and_two_at_once_finish_it(tmp_path):
    expected = repository(tmp_path / "whole", MANY).markdown()
    repo = Folder(tmp_path / "killed").write(MANY).commit()
    with repo.spawn("init") as first:
        while first.poll() is None and not (repo.path / "knowledge/code/p10").exists():
            time.sleep(0.001)
        first.kill()
        first.communicate()
    assert repo.markdown().items() <= expected.items()
    with repo.spawn("sync") as one, repo.spawn("sync") as two:
        assert [one.communicate()[1], two.communicate()[1]] == ["", ""]
    assert repo.markdown() == expected
    assert ".tmp" not in repo.git("status", "--porcelain", "-uall")


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file size")
def test_a_write_that_finds_no_room_is_one_line_and_loses_nothing(notes):
    import resource

    notes.write({"index.md": "# Ours\n" + "prose\n" * 2000, "a.md": note("A")})
    before = notes.markdown()
    with notes.spawn(
        "sync",
        env={"PYTHONDONTWRITEBYTECODE": "1"},  # or Python would leave a cut .pyc for every later run
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192)),
    ) as sync:
        error = sync.communicate()[1]
    assert (sync.returncode, error.count("\n")) == (2, 1)
    assert "index.md" in error
    assert notes.markdown() == before
    notes.okf("sync")


def test_a_new_code_dir_takes_the_old_layer_away(library):
    library.write({"okf.toml": '[code]\ndir = "source"\n'}).okf("sync")
    assert not (library.path / "knowledge/code").exists()
    assert library.json("show", LATE_FEE)["id"].startswith("source/")
    library.okf("sync", "--check")


def test_concepts_that_an_ignore_pattern_catches_still_reach_a_clone(tmp_path):
    files = {".gitignore": "coverage*\nbuild/\n!src/build/\n", "src/build/a.py": "def coverage_of(): ...\n"}
    repository(tmp_path / "one", files).git("clone", "-q", ".", str(tmp_path / "two"))
    Folder(tmp_path / "two").okf("sync", "--check")


@pytest.mark.parametrize("pattern", ["knowledge/code/", "knowledge/code/**", "/knowledge/code/*"])
def test_a_layer_that_is_ignored_as_a_whole_stays_ignored(tmp_path, pattern):
    repo = repository(tmp_path, {**LIBRARY, ".gitignore": pattern})
    assert not repo.git("ls-files", "knowledge/code")


def test_a_bundle_at_the_root_leaves_installed_packages_alone(tmp_path):
    installed = {"node_modules/x/README.md": "# X\n", "venv/lib/site-packages/y/notes.md": "# Y\n"}
    repo = Folder(tmp_path).write({**LIBRARY, **installed, "node_modules/x/x.js": ""}).commit()
    repo.okf("init", "--bundle", ".", env={"OKF_CODE_SKIP": "minified"})
    repo.okf("sync", "--check", env={"OKF_CODE_SKIP": "minified"})
    assert {path for path in repo.markdown() if not path.startswith("code/")} == {"index.md", *installed}


@pytest.mark.parametrize("path", ["knowledge", "knowledge/base.ts", "knowledge/__init__.py"])
def test_init_does_not_take_source_or_a_file_for_a_bundle(tmp_path, path):
    repo = Folder(tmp_path).write({path: ""}).commit()
    assert "--bundle .okf" in repo.okf("init", status=2).err
    assert not repo.git("status", "--porcelain")


def test_init_writes_no_config_for_a_bundle_in_gits_own_folder(tmp_path):
    repo = Folder(tmp_path).write({"a.py": ""}).commit()
    repo.okf("init", "--bundle", ".git/knowledge", status=2)
    assert not repo.git("status", "--porcelain")


def test_each_file_is_counted_once_where_captures_run_too(tmp_path):
    files = {"okf.toml": '[capture]\nrun = ["architecture"]\n', "pyproject.toml": '[project]\nname = "a"\n'}
    repo = Folder(tmp_path / "first").write(LIBRARY | files).commit()
    first = repo.json("init")
    assert (first["written"], first["unchanged"]) == (len(repo.markdown("knowledge")), 0)
    repo = repository(tmp_path / "later", LIBRARY | {"okf.toml": files["okf.toml"]})
    later = repo.write(files | {"lib/b.py": "", "knowledge/a.md": note("A")}).json("sync")
    assert later["written"] + later["unchanged"] == repo.json("sync")["unchanged"]


def test_init_makes_the_bundle_that_the_environment_names(tmp_path):
    repo, env = Folder(tmp_path).write(LIBRARY).commit(), {"OKF_BUNDLE": "docs/brain"}
    repo.okf("init", env=env)
    assert repo.json("show", LATE_FEE, env=env)["code"] == LATE_FEE


def test_a_fix_to_a_linked_concept_keeps_the_link(library):
    library.write({"docs/a.md": "---\ntype: Note\ntitle: A: b\n---\n"})
    (library.path / "knowledge/a.md").symlink_to("../docs/a.md")
    library.okf("validate", "--fix", "--strict")
    assert (library.path / "knowledge/a.md").is_symlink()
    assert 'title: "A: b"' in library.read("docs/a.md")


def test_a_saved_pack_replaces_no_note_that_speaks_of_packs(library):
    text = note("Packs", "They are marked `process:okf-pack`.")
    library.write({"packs.md": text}).okf("pack", LATE_FEE, "-o", "packs.md", status=3)
    assert library.read("packs.md") == text.decode()


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_saved_pack_replaces_no_pipe_or_device(library):
    os.mkfifo(library.path / "pipe")
    library.okf("pack", LATE_FEE, "-o", "pipe", status=3)
    assert (library.path / "pipe").is_fifo()


def test_a_layer_that_turns_local_says_what_is_left_to_do(library):
    assert "git rm -r --cached" in library.okf("init", "--local-code").out
    shutil.rmtree(library.path / "knowledge/code")
    shutil.rmtree(library.path / "knowledge/.okf-cache")
    assert "okf sync" in library.okf("impact", LATE_FEE, status=2).err


def test_a_walk_that_was_cut_never_says_that_nothing_depends(library):
    assert "nothing that depends" not in library.okf("impact", LATE_FEE, "--depth", "0").out
