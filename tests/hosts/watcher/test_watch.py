"""`okf watch` as a process of its own, and reads beside it."""

import errno
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from unittest import mock

import pytest

import okf
from okf.bundle import watcher_client as client
from okf.bundle.layout import find_layout
from okf.bundle.lock import write_lock
from okf.code.survey import ask_watcher
from okf.hosts.watcher.attached import watching
from okf.shipped import shipped
from tests.folders import FINES, LATE_FEE, LIBRARY, Folder, note, refs

pytestmark = pytest.mark.skipif(not client.HAS_SOCKETS, reason="the watcher needs Unix sockets")


def eventually(find):
    deadline = time.monotonic() + 90
    while not (found := find()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def root_of(repo):
    return str(repo.path.resolve() / "knowledge")


def await_watcher(repo):
    return eventually(lambda: ask_watcher(find_layout(repo.path)))


def await_line(watcher, start):
    assert any(line.startswith(start) for line in watcher.stderr), f"it never said {start}"


@pytest.fixture
def start():
    started = []
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job hands on "ignore"

    def spawn(repo, *flags, env=None):
        started.append((repo, repo.spawn("watch", *flags, env=env)))
        return started[-1][1]

    yield spawn
    signal.signal(signal.SIGINT, before)
    for repo, watcher in started:
        watcher.kill()
        watcher.communicate()
        if os.path.exists(socket := client.socket_path(root_of(repo))):
            os.unlink(socket)


def test_a_read_that_is_handed_over_says_the_same(library, start, monkeypatch):
    start(library)
    library.replace(FINES, "def receipt", "def slip")
    monkeypatch.chdir(library.path / "src")
    for arguments in (["pack", LATE_FEE], ["impact", LATE_FEE, "--json"], ["show", "no such é"]):
        status, out, err = eventually(lambda words=arguments: client.hand_over(root_of(library), words))
        alone = library.okf(*arguments, status=None, env={"OKF_WATCHER": "off"})
        assert (status, out.decode(), err.decode()) == alone
    process = library.spawn("show", "no such é")
    assert (process.communicate(), process.returncode) == ((alone.out, alone.err), 2)


def test_the_watcher_runs_nothing_but_a_plain_read_under_its_own_settings(library, start, monkeypatch):
    start(library)
    await_watcher(library)
    terminal = dict.fromkeys(client.TERMINAL_VARIABLES, "")
    for arguments in (["pack", LATE_FEE, "-o", "saved.md"], ["context", "-"], ["new", "Note", "A"], []):
        details = client.read_variables(), arguments, str(library.path), False, terminal
        assert client.ask(root_of(library), "read", *details) is None
    assert not library.git("status", "--porcelain")
    monkeypatch.setenv("SECOND_BRAIN_PACK_MAX_TOKENS", "1")
    assert client.hand_over(root_of(library), ["pack", LATE_FEE]) is None
    monkeypatch.setattr(client, "_PROGRAM", "another okf")
    assert not client.is_watched(root_of(library))


@pytest.mark.parametrize("blow", ["SIGKILL", "SIGSTOP"])
def test_no_answer_is_stale_when_the_watcher_is_struck_under_load(library, start, blow):
    library.write({"knowledge/a/first.md": note("First")}).commit()
    library.git("checkout", "-qb", "other")
    library.write({"knowledge/only/here.md": note("Branchword")}).commit()
    watcher, done = start(library), threading.Event()
    await_watcher(library)

    def churn():
        while not done.wait(0.005):
            library.write({"knowledge/churn.md": note(str(time.time()))})

    load = threading.Thread(target=churn)
    load.start()
    try:
        for turn in range(12):
            if turn == 8:
                await_watcher(library)
                threading.Timer(0.02, watcher.send_signal, [getattr(signal, blow)]).start()
            library.write({f"knowledge/f{turn // 4}/note.md": note(f"Word{turn}x")})
            if turn % 4 == 3:
                (library.path / f"knowledge/f{turn // 4}").rename(
                    library.path / f"knowledge/f{turn // 4 + 1}"
                )
            assert refs(library.json("search", f"word{turn}x")["results"]) == [f"f{(turn + 1) // 4}/note"]
            library.git("checkout", "-q", "main" if turn % 2 else "other")
            assert library.json("search", "branchword")["total"] == 1 - turn % 2
    finally:
        done.set()
        load.join()
    library.write({"knowledge/last.md": note("Lastword")})
    assert library.spawn("search", "lastword").communicate()[0].count("[Note]") == 1
    if blow == "SIGSTOP":
        watcher.send_signal(signal.SIGCONT)
        await_watcher(library)
        assert library.json("search", "lastword")["total"] == 1


def test_an_edit_whose_event_the_kernel_dropped_is_seen(library, start):
    watcher = start(library)
    await_watcher(library)
    watcher.send_signal(signal.SIGSTOP)
    with open(library.path / "a.log", "wb", 0) as one, open(library.path / "b.log", "wb", 0) as other:
        for _ in range(10_000):  # inotify holds 16,384 events, and merges only neighbours that are alike
            one.write(b".")
            other.write(b".")
    library.write({"knowledge/dropped/a.md": note("A")})
    watcher.send_signal(signal.SIGCONT)
    assert "dropped" in await_watcher(library).folders


def test_the_watcher_stops_when_okf_itself_changes(library, start, tmp_path):
    copy = tmp_path / "copy"
    shutil.copytree(Path(okf.__file__).parent, copy / "okf")
    shutil.copytree(shipped("schemas"), copy / "schemas")
    watcher = start(library, env={"PYTHONPATH": str(copy)})
    await_line(watcher, "Watching")
    Folder(copy).replace("okf/cli/reading.py", "No concept holds", "Nothing has")
    said = library.spawn("search", "absent", env={"PYTHONPATH": str(copy)}).communicate()[0]
    assert said.startswith("Nothing has")
    await_line(watcher, "okf: the program has changed")


def test_a_second_watcher_takes_over_from_the_first(library, start):
    first = start(library)
    await_watcher(library)
    second = start(library)
    await_line(second, "Another okf is watching")
    first.terminate()
    assert first.wait() == 0
    await_line(second, "Watching")
    second.send_signal(signal.SIGINT)
    assert second.wait() == 130
    assert not os.path.exists(client.socket_path(root_of(library)))


def test_the_watcher_outlives_a_broken_config_and_follows_new_settings(library, start):
    watcher, config = start(library), library.read("okf.toml")
    assert "tests/test_fines.py" in await_watcher(library).tree[0]
    library.write({"okf.toml": "<<<<<<< ours"})
    await_line(watcher, "Waiting")
    library.write({"okf.toml": config + '[code]\nexclude = ["tests"]\n'})
    assert "tests/test_fines.py" not in await_watcher(library).tree[0]


def test_the_watcher_outlives_a_git_that_fails_for_a_while(library, start):
    watcher, index = start(library), (library.path / ".git/index").read_bytes()
    await_watcher(library)
    library.write({".git/index": b"damaged"})
    await_line(watcher, "Waiting: git failed")
    await_watcher(library.write({".git/index": index}))


def test_a_watcher_whose_socket_was_tidied_away_makes_another(library, start):
    start(library)
    await_watcher(library)
    os.unlink(client.socket_path(root_of(library)))
    await_watcher(library.replace(FINES, "def receipt", "def slip"))


def test_on_a_full_disk_the_watcher_rests_and_does_not_sweep_without_end(library):
    from okf.hosts.watcher.watch import watch

    def say(message):
        assert message.startswith("Waiting") and "No space" in message
        raise KeyboardInterrupt

    full = OSError(errno.ENOSPC, "No space left on device")
    with (
        mock.patch("okf.hosts.watcher.events.cache_file", side_effect=full),
        pytest.raises(KeyboardInterrupt),
    ):
        watch(library.path, None, say)


def test_sync_waits_for_another_writer_and_then_catches_up(library, start):
    watcher = start(library, "--sync")
    await_line(watcher, "The code layer is current")
    concept = library.path / "knowledge/code/src/library/fines-py/slip.md"
    with write_lock(find_layout(library.path)):
        library.replace(FINES, "def receipt", "def slip")
        time.sleep(1.5)
        assert not concept.exists()
    await_line(watcher, "The code layer is current")
    assert concept.exists()


def test_it_stops_cleanly_while_its_sync_is_speaking(library):
    script = """
import itertools
from okf.cli.main import main
from okf.hosts.watcher import in_step
in_step.keep_in_step = lambda root, say: [say(str(number)) for number in itertools.count()]
main()
"""
    command = [sys.executable, "-c", script, "watch", "--sync"]
    for _ in range(8):
        with subprocess.Popen(command, cwd=library.path, stderr=subprocess.PIPE, text=True) as watcher:
            await_line(watcher, "Watching")
            watcher.terminate()
            assert ("Fatal" in watcher.stderr.read(), watcher.wait()) == (False, 0)


def test_an_attached_watcher_waits_for_a_bundle_and_ends_with_its_block(tmp_path, monkeypatch):
    repo = Folder(tmp_path / "new").write(LIBRARY).commit()
    monkeypatch.chdir(repo.path)
    with watching(None):
        repo.okf("init")
        await_watcher(repo)
    assert not client.is_watched(root_of(repo))


def test_an_attached_watcher_dies_with_a_parent_that_is_killed(library):
    script = "from okf.hosts.watcher.attached import watching\nwith watching(None): input()"
    with subprocess.Popen([sys.executable, "-c", script], cwd=library.path, stdin=subprocess.PIPE) as parent:
        await_watcher(library)
        parent.kill()
    eventually(lambda: not os.path.exists(client.socket_path(root_of(library))))


def test_a_socket_folder_that_others_can_enter_is_not_private(tmp_path):
    (folder := tmp_path / "sockets").mkdir(0o700)
    (link := tmp_path / "link").symlink_to(folder)
    assert client.is_private(str(folder))
    assert not client.is_private(str(link))
    folder.chmod(0o750)
    assert not client.is_private(str(folder))


def test_each_caller_gets_colour_as_its_own_terminal_wants(library, start):
    start(library)

    def has_colour(on_terminal, **variables):
        terminal = {"NO_COLOR": "", "TERM": "xterm", **variables}
        details = client.read_variables(), ["search", "late_fee"], str(library.path), on_terminal, terminal
        return b"\x1b[" in eventually(lambda: client.ask(root_of(library), "read", *details))[1]

    assert [has_colour(True), has_colour(False), has_colour(True, NO_COLOR="1")] == [True, False, False]


def test_the_mcp_server_has_a_watcher_for_as_long_as_it_runs(library):
    server = library.spawn("mcp")
    await_watcher(library)
    server.communicate()
    assert not os.path.exists(client.socket_path(root_of(library)))
