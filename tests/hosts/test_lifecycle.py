import shutil
from contextlib import chdir
from unittest import mock

import pytest

from okf.bundle.activity import syncing
from okf.bundle.layout import layout_around
from okf.bundle.lock import write_lock
from okf.code.survey import survey
from okf.hosts.jobs import run_job
from okf.query.view import open_view
from okf.write.sync import sync
from tests.folders import LATE_FEE, LIBRARY, Folder
from tests.hosts.agent import DECISION, Agent, eventually

NEW_SOURCE = {"src/library/holds.py": "def place():\n    pass\n"}
NEW_CONCEPT = "knowledge/code/src/library/holds.py.md"
CACHE = "knowledge/.okf-cache"


def state(folder, **options):
    return folder.json("status", **options)["state"]


def state_during_sync(folder, **options):
    seen = []

    def look(layout):
        seen.append(state(folder))
        return survey(layout)

    with mock.patch("okf.write.sync.survey", look):
        sync(layout_around(folder.path), **options)
    return seen[0]


@pytest.fixture
def jobs():
    """The jobs that hooks start, which are only noted."""
    started = []
    with mock.patch("okf.hosts.hook.answering.start_job", lambda job, _folder: started.append(job)):
        yield started


def run(job, folder):
    with chdir(folder.path):
        run_job(job)


def test_a_folder_goes_from_unavailable_to_unindexed_to_clean_to_drift(tmp_path):
    folder = Folder(tmp_path / "p").write(LIBRARY)
    assert state(folder) == "unavailable"
    assert state(folder.commit()) == "unindexed" and "okf init" in folder.okf("status").out
    folder.okf("init")
    assert state(folder) == "clean"
    assert state(folder.write(NEW_SOURCE)) == "drift"
    assert state(folder, env={"PATH": ""}) == "unavailable"
    shutil.rmtree(folder.path / "knowledge/code")
    assert state(folder) == "unindexed"


def test_a_writer_shows_as_indexing_syncing_rebuilding_or_busy(library):
    assert state_during_sync(library) == "syncing"
    assert state_during_sync(library, rebuild=True) == "rebuilding"
    shutil.rmtree(library.path / "knowledge/code")
    assert state_during_sync(library) == "indexing"
    library.write({f"{CACHE}/scratch/syncing": ""})  # as a killed sync leaves it
    with write_lock(layout_around(library.path)):
        assert state(library) == "busy"
    assert state(library) == "clean"


@pytest.mark.parametrize("offset", [0, 32_768])
def test_a_damaged_cache_is_corrupt_until_it_is_rebuilt(library, offset):
    with (library.path / CACHE / "code.sqlite").open("r+b") as file:
        file.seek(offset)
        file.write(b"\xff" * 32_768)
    assert state(library) == state(library) == "corrupt"
    assert "okf sync --rebuild" in library.okf("doctor", status=1).out
    assert library.json("sync", "--rebuild")["files"]["parsed"] == len(LIBRARY)
    assert state(library) == "clean" and library.git("status", "--porcelain") == ""


def test_drift_starts_a_real_sync_in_the_background(agent):
    agent.folder.write(NEW_SOURCE | {"okf/__init__.py": "raise SystemExit('a repository is never run')"})
    assert "stale" in agent.start()
    eventually((agent.folder.path / NEW_CONCEPT).exists)


def test_a_conversation_starts_two_syncs_and_then_only_says_stale(agent, jobs):
    agent.folder.write(NEW_SOURCE)
    texts = [agent.start(), agent.say(LATE_FEE), agent.start(source="compact"), agent.say(LATE_FEE)]
    assert jobs == ["sync", "sync"] and all("is stale" in text for text in texts)
    Agent(agent.folder, "another").start()
    assert len(jobs) == 3


def test_a_running_sync_is_left_alone(agent, jobs):
    layout = layout_around(agent.folder.write(NEW_SOURCE).path)
    with syncing(layout):
        assert "sync is running" in agent.start() and DECISION in agent.say(LATE_FEE)
        run("sync", agent.folder)
    with syncing(layout, rebuild=True):
        assert "being built" in agent.start(source="clear") and agent.say(LATE_FEE) == ""
    assert not jobs and not (agent.folder.path / NEW_CONCEPT).exists()


def test_no_job_writes_concepts_during_a_merge_or_unasked(library):
    run("warm", library.write(NEW_SOURCE))
    run("sync", library.write({".git/MERGE_HEAD": library.git("rev-parse", "HEAD")}))
    assert not (library.path / NEW_CONCEPT).exists()


def test_a_new_clone_and_a_damaged_cache_are_seen_to_at_the_start(agent, jobs):
    shutil.rmtree(agent.folder.path / CACHE)
    agent.start()
    run(jobs.pop(), agent.folder)
    assert agent.folder.json("search", "fee")["provenance"]["freshness"] == "fresh"
    agent.folder.write({f"{CACHE}/index.sqlite": b"\xff" * 9000})
    assert "damaged" in agent.start(source="clear")
    run(jobs.pop(), agent.folder)
    assert state(agent.folder) == "clean"


def test_a_bundle_is_created_only_for_a_user_who_opted_in(tmp_path, jobs):
    agent = Agent(Folder(tmp_path / "p").write(LIBRARY).commit())
    assert agent.start() == "" and not jobs
    agent.folder.okf("config", "set", "hook.auto_init", "true", "--user")
    assert Agent(Folder(tmp_path / "no-repository")).start() == ""
    assert "being built" in agent.start() and jobs == ["init"]
    run("init", agent.folder)
    assert state(agent.folder) == "clean"


def test_a_prompt_does_not_wait_for_a_job_that_is_building_the_index(agent):
    shutil.rmtree(agent.folder.path / CACHE)
    heard = []

    def slow_to_open(layout):
        heard.append((state(agent.folder), agent.say(LATE_FEE)))
        return open_view(layout)

    with mock.patch("okf.hosts.jobs.open_view", slow_to_open):
        run("sync", agent.folder)
    assert heard[0] == ("rebuilding", "") and DECISION in heard[1][1]
