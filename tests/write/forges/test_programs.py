"""The real `gh` and `glab` against a local stand-in, whose replies follow the services' documentation."""

import json
import shutil
import socketserver
import sys
import tempfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, urlsplit

import pytest

from okf.bundle.settings import ForgeSettings
from okf.write.forges.choice import forge_for
from okf.write.forges.forge import Check, ForgeError, Pull
from tests.folders import Folder

HEAD = "a" * 40
PULL = Pull(7, "https://forge.example/7", "brain/ana/1", "main", HEAD, "open")


@contextmanager
def serving(kind, address, replies, asked):
    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            url = urlsplit(self.path)
            body = self.read_body()
            asked[self.command, url.path] = json.loads(body or "null"), self.headers["Content-Type"]
            status, reply = replies.get((self.command, url.path), (404, {"message": "Not Found"}))
            if parse_qs(url.query).get("page", ["1"]) != ["1"]:
                reply = [] if isinstance(reply, list) else {key: [] for key in reply}
            if url.path.endswith("/diffs") and int(parse_qs(url.query)["per_page"][0]) > 30:
                status = 500
            data = json.dumps(reply).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        def read_body(self):
            if self.headers["Transfer-Encoding"] != "chunked":
                return self.rfile.read(int(self.headers["Content-Length"] or 0))
            chunks = iter(lambda: self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2], b"")
            return b"".join(chunks)

        do_GET = do_POST = do_PUT = do_PATCH = answer  # noqa: N815

        def log_message(self, *_):
            pass

    with kind(address, Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.skipif(not shutil.which("gh") or sys.platform == "win32", reason="needs gh and a Unix socket")
def test_github_through_gh(monkeypatch):
    def end(ref, repository):
        return {"ref": ref, "sha": HEAD, "repo": repository and {"id": repository}}

    own = {"number": 7, "html_url": PULL.url, "state": "open", "merged_at": None}
    own |= {"head": end(PULL.branch, 1), "base": end("main", 1)}
    root, asked = "/repos/acme/shop", {}
    runs = [{"name": "test", "conclusion": None}, {"name": "lint", "conclusion": "timed_out"}]
    replies = {
        ("GET", root): (200, {"id": 1, "allow_squash_merge": False, "allow_merge_commit": True}),
        ("POST", f"{root}/pulls"): (201, own),
        ("GET", f"{root}/pulls"): (
            200,
            [own, own | {"head": end("brain/x/2", 2)}, own | {"head": end("x", None)}],
        ),
        ("GET", f"{root}/pulls/7"): (200, own | {"state": "closed", "merged_at": "2030-01-31T00:00:00Z"}),
        ("PATCH", f"{root}/pulls/7"): (200, own),
        ("GET", f"{root}/pulls/7/files"): (200, [{"filename": "b.md", "previous_filename": "a.md"}]),
        ("GET", f"{root}/commits/{HEAD}/status"): (
            200,
            {"statuses": [{"context": "ci", "state": "success"}]},
        ),
        ("GET", f"{root}/commits/{HEAD}/check-runs"): (200, {"check_runs": runs}),
        ("PUT", f"{root}/pulls/7/merge"): (405, {"message": "Pull Request is not mergeable"}),
    }
    with (
        tempfile.TemporaryDirectory() as home,
        serving(socketserver.UnixStreamServer, f"{home}/s", replies, asked),
    ):
        Folder(home).write({"config.yml": f'version: "1"\nhttp_unix_socket: {home}/s\n'})
        for name, value in {"GH_CONFIG_DIR": home, "GH_TOKEN": "none", "DO_NOT_TRACK": "1"}.items():
            monkeypatch.setenv(name, value)
        checks = exercise(forge_for(ForgeSettings(), ["git@github.com:acme/shop.git"]))
    assert checks == [Check("ci", "passed"), Check("test", "pending"), Check("lint", "failed")]
    sent = {"head": PULL.branch, "base": "main", "title": "@é", "body": "{owner} :id"}
    assert asked["POST", f"{root}/pulls"] == (sent, "application/json")
    assert asked["PUT", f"{root}/pulls/7/merge"][0] == {"sha": HEAD, "merge_method": "merge"}


@pytest.mark.skipif(not shutil.which("glab"), reason="glab is not on PATH")
def test_gitlab_through_glab(monkeypatch, tmp_path):
    own = {"id": 900, "iid": 7, "web_url": PULL.url, "state": "opened", "sha": HEAD}
    own |= {
        "source_branch": PULL.branch,
        "target_branch": "main",
        "source_project_id": 1,
        "target_project_id": 1,
    }
    root, asked = "/api/v4/projects/acme%2Fweb%2Fshop/merge_requests", {}
    pipeline = {"status": "running", "sha": HEAD, "ref": PULL.branch}
    replies = {
        ("POST", root): (201, own),
        ("GET", root): (200, [own, own | {"source_project_id": 2}]),
        ("GET", f"{root}/7"): (200, own | {"state": "merged", "head_pipeline": pipeline}),
        ("PUT", f"{root}/7"): (200, own),
        ("GET", f"{root}/7/diffs"): (200, [{"old_path": "a.md", "new_path": "b.md"}]),
        ("PUT", f"{root}/7/merge"): (405, {"message": "405 Method Not Allowed"}),
    }
    with serving(socketserver.TCPServer, ("127.0.0.1", 0), replies, asked) as server:
        host = f"{{token: none, api_protocol: http, api_host: '127.0.0.1:{server.server_address[1]}'}}"
        Folder(tmp_path).write({"config.yml": f"host: 127.0.0.1\nhosts:\n  127.0.0.1: {host}\n"})
        (tmp_path / "config.yml").chmod(0o600)
        monkeypatch.setenv("GLAB_CONFIG_DIR", str(tmp_path))
        monkeypatch.setenv("GLAB_SEND_TELEMETRY", "false")
        settings = ForgeSettings("gitlab", "http://127.0.0.1")
        forge = forge_for(settings, ["http://127.0.0.1/acme/web/shop"])
        assert exercise(forge) == [Check("pipeline", "pending")]
        pipeline |= {"status": "success", "sha": "b" * 40}
        assert forge.checks(PULL) == [], "the pipeline of an earlier commit"
        pipeline["ref"] = "refs/merge-requests/7/merge"
        assert forge.checks(PULL) == [Check("pipeline", "passed")]
    sent = {
        "source_branch": PULL.branch,
        "target_branch": "main",
        "title": "@é",
        "description": "{owner} :id",
    }
    assert asked["POST", root] == (sent, "application/json")
    assert asked["PUT", f"{root}/7/merge"][0] == {"sha": HEAD}


def exercise(forge):
    assert forge.create(PULL.branch, "main", "@é", "{owner} :id") == PULL
    assert forge.open_pulls() == [PULL]
    assert forge.pull(7).state == "merged"
    assert forge.paths(PULL) == {"a.md", "b.md"}
    forge.describe(PULL, "Again")
    with pytest.raises(ForgeError) as refusal:
        forge.merge(PULL, HEAD)
    assert refusal.value.status == 405
    return forge.checks(PULL)
