"""Damaged caches, missing programs, and disks that are read-only or full."""

import errno
import os
import shutil
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from okf.bundle import database
from tests.faults import tour
from tests.folders import FINES, LATE_FEE
from tests.write.writers import close, writer

CACHE = "knowledge/.okf-cache"
CACHED_READS = [read for read in tour.READS if read[0] in ("search", "pack", "context", "export", "sync")]
NOBODY = 65534


def truncate(file):
    os.truncate(file, file.stat().st_size // 2 + 7)


def empty(file):
    os.truncate(file, 0)


def garble(file):
    """The end of each page but the first, which is where SQLite keeps the rows."""
    data = bytearray(file.read_bytes())
    for end in range(len(data), 16384, -16384) or [len(data)]:
        data[max(end - 64, 0) : end] = bytes(64)
    file.write_bytes(data)


def swap(file):
    file.unlink()
    (file / "inner").mkdir(parents=True)


@pytest.mark.parametrize("damage", [truncate, empty, garble, swap])
def test_damage_to_every_cache_file_changes_no_answer_and_heals(clone, usual, damage):
    clone.okf("sync")
    tour.answers(clone, CACHED_READS)
    files = [file for file in (clone.path / CACHE).iterdir() if file.is_file()]
    assert len(files) >= 7
    for file in files:
        damage(file)
    assert tour.differing(tour.answers(clone, CACHED_READS), usual) == {}
    assert clone.json("sync")["written"] == 0 and clone.git("status", "--porcelain") == ""
    status = clone.json("status")
    assert (status["state"], status["provenance"]["engine"]) == ("clean", "index")


@pytest.mark.parametrize("folder", [CACHE, f"{CACHE}/scratch"])
def test_a_writer_replaces_a_file_that_stands_for_a_cache_folder(library, folder):
    shutil.rmtree(library.path / folder)
    library.write({folder: "x"}).okf("new", "Feature", "Idea")


def test_without_fts5_or_ripgrep_only_the_doctor_notices(clone, usual, monkeypatch):
    class Plain(database._Database):
        def execute(self, query, *values):
            return super().execute(query.replace("'trigram", "'absent"), *values)

    monkeypatch.setattr(database, "_Database", Plain)
    monkeypatch.setattr("okf.read.ripgrep.find_ripgrep", lambda: None)
    assert clone.json("search", "fee")["provenance"]["engine"] == "scan"
    assert tour.differing(tour.whole_day(clone), usual) == {"doctor": ""}


def test_without_git_a_command_answers_or_says_so_and_removes_nothing(clone, usual, monkeypatch, tmp_path):
    before = clone.markdown("knowledge/code")
    monkeypatch.setenv("PATH", str(tmp_path))
    day = tour.whole_day(clone)
    assert set(tour.differing(day, usual).values()) <= {"", "no-git", "unknown-revision"}
    assert not {"search fee", "export"} & tour.differing(day, usual).keys()
    assert day[f"pack {tour.RULE}"][1]["nodes"] == usual[f"pack {tour.RULE}"][1]["nodes"]
    assert day[f"impact {LATE_FEE}"][1]["blind_spots"]
    assert clone.markdown("knowledge/code") == before


@pytest.fixture
def unprivileged(usual, monkeypatch):
    """A clone, and a context in which modes count. Root ignores them, so it stands down meanwhile."""
    with tempfile.TemporaryDirectory() as home:
        repo = tour.published(Path(home, "repo"))
        monkeypatch.setenv("GIT_CONFIG_GLOBAL", shutil.copy(os.environ["GIT_CONFIG_GLOBAL"], home))
        for name in ("HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"):
            monkeypatch.setenv(name, home)

        @contextmanager
        def with_read_only(name):
            for path in [repo.path / name, *(repo.path / name).rglob("*")]:
                path.chmod(path.stat().st_mode & ~0o222)
            if os.getuid():
                yield
                return
            for path in [Path(home), *Path(home).rglob("*")]:
                os.chown(path, NOBODY, NOBODY)
            os.setresuid(NOBODY, NOBODY, 0)
            try:
                yield
            finally:
                os.setresuid(0, 0, 0)

        yield repo, with_read_only


@pytest.mark.skipif(sys.platform != "linux", reason="changes user")
def test_a_read_only_repository_answers_every_read_and_refuses_every_write(unprivileged, usual):
    repo, read_only = unprivileged
    repo.okf("sync")
    before = repo.markdown()
    with read_only("."):
        reads = tour.reads(repo)
        writes = tour.answers(repo, [*tour.WRITES, ("session", "open")])
    assert tour.differing(reads, usual).keys() <= {"doctor", "hook start"}
    assert [name for name, (status, _) in writes.items() if status != 2] == ["stale --fix"]  # it has no work
    assert repo.markdown() == before


@pytest.mark.skipif(sys.platform != "linux", reason="changes user")
def test_a_lock_that_cannot_be_taken_lets_no_writer_through(unprivileged):
    repo, read_only = unprivileged
    repo.okf("sync")
    with read_only(f"{CACHE}/write.lock"):
        assert "the cache cannot be written" in repo.okf("new", "Feature", "Idea", status=2).err


@contextmanager
def filled(disk, free_pages):
    """Leave this much room on a small disk."""
    filler = disk / "filler"
    filler.write_bytes(bytes(max(shutil.disk_usage(disk).free - 4096 * free_pages, 0)))
    try:
        yield
    finally:
        filler.unlink()


@pytest.mark.skipif("OKF_TEST_SMALL_DISK" not in os.environ, reason="needs a folder on a disk of its own")
@pytest.mark.parametrize("free_pages", [0, 1, 2, 3, 5, 8, 12, 20, 32, 48, 64, 96, 128, 192, 256, 384])
def test_a_full_disk_changes_no_answer_and_loses_nothing(usual, free_pages):
    disk = Path(os.environ["OKF_TEST_SMALL_DISK"])
    assert shutil.disk_usage(disk).total <= 64 << 20, "this disk is too large to be the tests' own"
    with tempfile.TemporaryDirectory(dir=disk) as scene:
        repo = tour.published(Path(scene, "repo"))
        with filled(disk, free_pages):
            assert tour.differing(tour.reads(repo), usual).keys() <= {"doctor", "hook start"}
        ana, errors = writer(repo, "ana", "Precious"), set()
        repo.replace(FINES, "def receipt", "def slip")
        for command in [("sync",), ("session", "close", ana.id, "--merge"), *tour.WRITES[2:]]:
            with filled(disk, free_pages):
                errors.add(tour.answers(repo, [command]).popitem()[1][1].get("error", {}).get("code"))
        assert errors <= {
            None,
            "write-failed",
            "io-error",
            "git-failed",
            "unknown-reference",
            "unknown-feature",
        }
        assert close(repo, ana, "--merge")["merged"]
        assert "Precious" in repo.git("show", "origin/main:knowledge/features/index.md")
        repo.okf("sync")
        repo.okf("sync", "--check")
        assert "Zoë waives" in repo.read("knowledge/notes/cafe.md")
        assert repo.json("search", "fines stop", "--type", "DecisionRecord")["total"] == 1
        assert not [each for each in repo.json("validate", status=None)["findings"] if "link" in each["code"]]
        assert not list(repo.path.rglob(".okf-*.tmp"))


def test_a_cache_on_another_volume_does_not_stop_a_write(notes, monkeypatch):
    replace = os.replace

    def within_a_volume(old, new):
        if (".okf-cache" in str(old)) != (".okf-cache" in str(new)):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        replace(old, new)

    monkeypatch.setattr(os, "replace", within_a_volume)
    notes.okf("new", "Feature", "Idea")
    assert "features/idea.md" in notes.markdown() and not list(notes.path.rglob("*.tmp"))
