"""Sessions against a real Gitea on loopback."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple
from urllib.request import Request, urlopen

import pytest

from tests.write.writers import close, open_ids, team_at, writer

pytestmark = pytest.mark.skipif(not shutil.which("gitea"), reason="gitea is not on PATH")

CONFIG = """
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = {home}/gitea.db
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
DISABLE_GIT_HOOKS = true
[api]
MAX_RESPONSE_ITEMS = 2
[cron.update_checker]
ENABLED = false
"""
NUMBERS = count()


class Server(NamedTuple):
    url: str
    token: str
    root: str = ""

    def api(self, path, body=None, method=None):
        headers = {"Authorization": f"token {self.token}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        with urlopen(Request(f"{self.url}/api/v1{self.root}{path}", data, headers, method=method)) as reply:
            return json.loads(reply.read() or "null")


@pytest.fixture(scope="module")
def server():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        config = Path(home, "app.ini")
        config.write_text(CONFIG.format(port=port, home=home))
        options = {"cwd": home, "env": {"HOME": home, "GITEA_WORK_DIR": home, "PATH": os.environ["PATH"]}}
        if hasattr(os, "geteuid") and os.geteuid() == 0:  # Gitea refuses to run as root
            options["user"] = options["env"]["USER"] = "nobody"
            for path in (home, config):
                shutil.chown(path, "nobody")
        gitea = [shutil.which("gitea"), "-c", config]
        for command in (
            "migrate",
            "admin user create --username team --random-password --email t@example.com"
            " --must-change-password=false",
            "admin user generate-access-token --username team --scopes all --raw",
        ):
            said = subprocess.run(
                [*gitea, *command.split()], check=True, capture_output=True, text=True, **options
            )
        running = Server(f"http://127.0.0.1:{port}", said.stdout.split()[-1])
        with subprocess.Popen([*gitea, "web"], stdout=subprocess.DEVNULL, **options) as process:
            try:
                while process.poll() is None:
                    with suppress(OSError):
                        running.api("/version")
                        break
                    time.sleep(0.2)
                yield running
            finally:
                process.kill()


@pytest.fixture
def forge(server):
    name = f"shop{next(NUMBERS)}"
    server.api("/user/repos", {"name": name, "default_branch": "main"})
    return server._replace(root=f"/repos/team/{name}")


@pytest.fixture
def team(tmp_path, forge):
    team = team_at(tmp_path / "team")
    address = forge.url.replace("//", f"//team:{forge.token}@") + forge.root.removeprefix("/repos") + ".git"
    team.git("remote", "add", "origin", address)
    team.git("push", "-q", "-u", "origin", "main")
    while forge.api("")["empty"]:
        time.sleep(0.1)
    team.env = {"OKF_FORGE_URL": forge.url, "GITEA_TOKEN": forge.token}
    return team


def test_close_opens_one_pull_request_and_merge_lands_it(team, forge):
    ana = writer(team, "ana", "Returns @everyone")
    ana.tree.okf("link", "features/returns-everyone", "depends_on", "Shared")
    assert "401" in close(team, ana, status=2, env={"GITEA_TOKEN": "wrong"})["error"]["message"]
    closed = close(team, ana)
    (pull,) = forge.api("/pulls")
    assert (closed["pull_request"], closed["merged"]) == (pull["html_url"], False)
    assert (
        "Add `Feature` `Returns @everyone`" in pull["body"]
        and "`depends_on` `features/shared`" in pull["body"]
    )
    assert close(team, ana, "--merge")["merged"]
    assert [each["merged"] for each in forge.api("/pulls?state=all")] == [True]
    team.git("pull", "-q")
    assert team.json("search", "returns", "--type", "Feature")["total"] == 1 and open_ids(team) == []


def test_a_merge_waits_for_the_checks_and_stops_at_a_failed_one(team, forge):
    rule = {"rule_name": "main", "enable_status_check": True, "status_check_contexts": ["ci"]}
    forge.api("/branch_protections", rule)
    ana = writer(team, "ana", "Returns")
    hurried = {"env": {"OKF_FORGE_WAIT_SECONDS": "1"}, "status": 3}
    assert close(team, ana, "--merge", **hurried)["error"]["code"] == "not-merged"
    statuses = "/statuses/" + team.git("rev-parse", ana.branch)
    forge.api(statuses, {"context": "ci", "state": "failure"})
    assert close(team, ana, "--merge", status=3)["error"]["code"] == "checks-failed"
    forge.api(statuses, {"context": "ci", "state": "success"})
    forge.api(statuses, {"context": "optional", "state": "pending"})
    assert "waits for optional" in close(team, ana, "--merge", **hurried)["error"]["message"]
    with team.spawn("session", "close", ana.id, "--merge") as waiting:
        forge.api(statuses, {"context": "optional", "state": "success"})
        assert waiting.communicate()[1] == ""
    assert forge.api("/pulls/1")["merged"]


def test_another_sessions_pull_request_holds_up_a_merge_until_a_person_decides(team, forge):
    ana, ben = writer(team, "ana", "A", "B", "C"), writer(team, "ben")
    for session in (ana, ben):
        session.tree.okf("set", "Shared", f"owner={session.id}")
    theirs = close(team, ana)["pull_request"]
    message = close(team, ben, "--merge", status=3)["error"]["message"]
    assert theirs in message and "features/shared.md" in message
    forge.api("/pulls/1", {"state": "closed"}, "PATCH")
    assert close(team, ben, "--merge")["merged"]


def test_a_required_approval_is_not_waited_for_and_a_persons_squash_is_noticed(team, forge):
    forge.api("/branch_protections", {"rule_name": "main", "required_approvals": 1})
    ana = writer(team, "ana", "Returns")
    assert "needs a person" in close(team, ana, "--merge", status=3)["error"]["message"]
    forge.api("/branch_protections/main", method="DELETE")
    forge.api("/pulls/1/merge", {"Do": "squash", "delete_branch_after_merge": True})
    assert close(team, ana)["merged"]
    assert len(forge.api("/pulls?state=all")) == 1 and open_ids(team) == []
