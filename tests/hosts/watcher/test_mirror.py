"""Whatever happens on disk, a mirror says what a sweep would, or says nothing."""

import logging
import os
import random
import shutil
import time
from contextlib import suppress

import pytest
from msgspec.structs import astuple

from okf.bundle.git import commit_of
from okf.bundle.layout import find_layout
from okf.bundle.walk import sweep
from okf.bundle.watcher_client import HAS_SOCKETS
from okf.code.survey import scope_of
from okf.code.tree import start_listing
from tests.folders import FINES, Folder, note

if not HAS_SOCKETS:
    pytest.skip("the watcher needs Unix sockets", allow_module_level=True)

from watchdog.events import EventsLostEvent

from okf.hosts.watcher.events import Events
from okf.hosts.watcher.mirror import Mirror
from okf.hosts.watcher.watch import file_systems_of

SEEDS = range(int(os.environ.get("OKF_TEST_SEEDS", "2")))


class Watched:
    def __init__(self, path):
        self.layout = find_layout(path)
        self.restarts = 0
        self.start()

    def start(self):
        self.events = Events(self.layout)
        self.mirror = Mirror(self.layout, self.events)

    def snapshot(self):
        """Like the watcher, it starts afresh when it must. A busy machine may need asking again."""
        for _ in range(200):
            if snapshot := self.mirror.snapshot(scope_of(self.layout)):
                return snapshot
            if not self.mirror.is_sound:
                self.events.close()
                self.restarts += 1
                self.start()
        pytest.fail("the mirror never answered")

    def check(self):
        self.snapshot()
        time.sleep(0.04)  # until every stamp is a lasting one
        seen, listing, tree = self.snapshot(), sweep(self.layout), start_listing(self.layout)()
        assert (seen.folders, seen.passed_over) == (listing.folders, listing.passed_over)
        assert seen.tree == astuple(tree)
        assert seen.commit == commit_of(self.layout.repository)
        assert seen.digests == (listing.digest, listing.layer_digest, tree.digest)


@pytest.fixture
def watch():
    started = []

    def start(folder):
        started.append(Watched(folder.path))
        started[-1].check()
        return started[-1]

    yield start
    for each in started:
        each.events.close()


def test_each_edit_just_before_a_look_is_seen(library, watch):
    watched = watch(library)
    before = watched.snapshot()
    for number in range(30):
        library.write({"knowledge/a.md": note(f"{number:02}"), FINES: f"x = {number:02}"})
        now = watched.snapshot()
        assert now.folders[""] != before.folders[""]
        assert now.tree[0][FINES] != before.tree[0][FINES]
        before = now
    assert not watched.restarts


def test_a_still_disk_keeps_its_edition_whatever_the_cache_does(library, watch):
    watched = watch(library)
    watched.check()
    edition = watched.snapshot().edition
    library.okf("search", "fee")
    library.write({"build.log": "nothing that okf reads"})
    assert watched.snapshot().edition == edition


def test_what_git_ignores_and_tracks_is_followed(library, watch, tmp_path):
    watched = watch(library)
    outside = Folder(tmp_path / "outside").write({"ignore": ""})
    for step in (
        lambda: library.write({f"src/{name}.py": "" for name in "abc"}),
        lambda: library.write({"src/.gitignore": "a.py"}),
        lambda: library.git("add", "-f", "src/a.py"),
        lambda: library.write({".git/info/exclude": "b.py"}),
        lambda: library.git("config", "core.excludesFile", str(outside.path / "ignore")),
        lambda: outside.write({"ignore": "c.py"}),
        lambda: library.git("checkout", "-qb", "topic/new"),
        library.commit,
        lambda: library.git("pack-refs", "--all"),
        lambda: library.git("update-ref", "refs/heads/topic/new", "main"),
        lambda: library.git("checkout", "-qf", "main~1", "--", "src"),
    ):
        step()
        watched.check()
    assert not watched.restarts


def test_a_linked_worktree_is_followed_though_its_git_folder_is_elsewhere(library, watch, tmp_path):
    library.git("worktree", "add", "-q", str(tmp_path / "linked"))
    linked = Folder(tmp_path / "linked")
    watched = watch(linked)
    linked.commit()
    watched.check()


def test_a_link_is_followed_to_its_target(library, watch):
    (library.path / "knowledge/linked.md").symlink_to("../docs/real.md")
    (library.path / "knowledge/out.md").symlink_to("/dev/null")
    watched = watch(library)
    for files in ({"docs/real.md": note("A")}, {"docs/real.md": note("B")}, {"knowledge/out.md": None}):
        library.write(files)
        watched.check()


def test_a_folder_that_moves_in_is_watched(library, watch, tmp_path):
    watched = watch(library)
    Folder(tmp_path / "incoming").write({"deep/a.md": note("A")}).path.rename(library.path / "knowledge/in")
    watched.check()
    library.write({"knowledge/in/deep/a.md": note("B")})
    watched.check()


def test_the_cache_may_be_deleted(library, watch):
    watched = watch(library)
    shutil.rmtree(library.path / "knowledge/.okf-cache")
    library.write({"knowledge/a.md": note("A")})
    watched.check()


def test_a_flood_of_changes_is_seen_whole(library, watch):
    watched = watch(library)
    library.write({f"knowledge/many/{number % 7}/{number}.md": b"" for number in range(2100)})
    watched.check()


@pytest.mark.parametrize(
    "mishap",
    [
        lambda events: events.dispatch(EventsLostEvent("")),
        lambda _: logging.getLogger("watchdog.observers.inotify").warning("Unable to watch"),
    ],
    ids=["overflow", "no watch left"],
)
def test_a_mirror_that_may_have_missed_something_says_nothing(library, watch, mishap):
    watched = watch(library)
    mishap(watched.events)
    assert watched.mirror.snapshot(scope_of(watched.layout)) is None


def test_other_settings_get_no_answer(library, watch, monkeypatch):
    watched = watch(library)
    monkeypatch.setenv("OKF_CODE_EXCLUDE", "tests")
    assert watched.mirror.snapshot(scope_of(find_layout(library.path))) is None


def _disturb(chance, top, outside):
    def place(*endings):
        folders = chance.choices(["a", "b", ".c"], [5, 5, 1], k=chance.randint(not endings, 2))
        name = [chance.choice("xy") + chance.choice(endings)] if endings else []
        return top.joinpath(chance.choice(["knowledge", "src"]), *folders, *name)

    file, folder = place(".md", ".py"), place()
    steps = [
        *[lambda: (file.parent.mkdir(parents=True, exist_ok=True), file.write_text(str(chance.random())))]
        * 8,
        file.unlink,
        lambda: file.replace(place(".md", ".py")),
        lambda: file.chmod(0o600),
        lambda: shutil.rmtree(folder),
        lambda: folder.rename(place()),
        lambda: folder.rename(outside),
        lambda: outside.rename(folder),
    ]
    with suppress(OSError):
        chance.choice(steps)()


@pytest.mark.parametrize("seed", SEEDS)
def test_any_run_of_changes_ends_as_a_sweep_finds_it(library, watch, tmp_path, seed):
    watched, chance = watch(library), random.Random(seed)
    for _ in range(20):
        for _ in range(chance.choice([1, 3, 12])):
            _disturb(chance, library.path, tmp_path / "outside")
        watched.check()


@pytest.mark.parametrize("seed", SEEDS)
def test_folders_that_are_removed_and_made_again_in_haste_stay_watched(library, watch, seed):
    watched, chance = watch(library), random.Random(seed)
    files = [f"knowledge/{folder}/x.md" for folder in ("a", "a/a", "a/b", "a/b/c", "b")]
    for _ in range(5):
        for file in chance.choices(files, k=60):
            if chance.random() < 0.5:
                shutil.rmtree((library.path / file).parent, ignore_errors=True)
            library.write({file: b""})
        library.write(dict.fromkeys(files, b""))
        watched.check()
        library.write(dict.fromkeys(files, b"edited"))
        watched.check()


def test_the_innermost_mount_names_the_file_system(tmp_path):
    mounts = "/dev/sda / ext4 rw 0 0\nhost:/x /mnt/my\\040work nfs4 rw 0 0\n"
    root = tmp_path.parents[-1]
    assert list(file_systems_of(root / "mnt/my work/shop", mounts).values()) == ["nfs4"]
    assert list(file_systems_of(root / "mnt/my", mounts).values()) == ["ext4"]
    assert list(file_systems_of(root / "mnt", mounts).values()) == ["ext4", "nfs4"]
