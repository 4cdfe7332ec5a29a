import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from okf.bundle.settings import ForgeSettings
from okf.write.forges.choice import NoLoginError, address_of, forge_for
from okf.write.forges.forge import ForgeError
from tests.write.writers import close, remote_of, team_at, writer


@pytest.mark.parametrize(
    ("url", "address"),
    [
        ("git@GitHub.com:acme/shop.git", ("github.com", "acme/shop")),
        ("https://ana:a@b@git.example.com:8443/acme/web/shop/", ("git.example.com", "acme/web/shop")),
        ("ssh://git@git.example.com:2222/acme/shop.git", ("git.example.com", "acme/shop")),
        ("ssh://git@ssh.github.com:443/acme/shop.git", ("github.com", "acme/shop")),
        ("/srv/git/acme/shop.git", None),
        ("file:///srv/git/acme/shop.git", None),
        ("C:/git/acme/shop.git", None),
    ],
)
def test_a_remote_is_read_in_each_of_gits_spellings(url, address):
    assert address_of(url) == address


@pytest.mark.parametrize("kind", ["github", "gitlab", "gitea"])
def test_a_repositorys_own_setting_sends_no_login_to_its_host(kind, monkeypatch):
    monkeypatch.setenv("GITEA_TOKEN", "mine")
    with pytest.raises(NoLoginError, match="if you trust that host"):
        forge_for(ForgeSettings(kind), ["https://stranger.example/acme/shop"])


def test_the_users_forge_is_not_taken_for_that_of_another_host():
    assert forge_for(ForgeSettings(url="https://git.example.com"), ["https://stranger.example/a/b"]) is None


def test_a_token_follows_no_redirect(monkeypatch):
    asked = []

    class Redirecting(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(302)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    monkeypatch.setenv("GITEA_TOKEN", "mine")
    with HTTPServer(("127.0.0.1", 0), Redirecting) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/git"
        with pytest.raises(ForgeError, match="302"):
            forge_for(ForgeSettings(url=url), [f"{url}/acme/shop.git"]).pull(1)
        server.shutdown()
    assert asked == ["/git/api/v1/repos/acme/shop/pulls/1"]


def test_without_a_login_close_pushes_but_merge_does_not_go_round_the_forge(tmp_path):
    team = team_at(tmp_path / "team")
    origin = remote_of(team)
    team.git("remote", "set-url", "origin", "https://git.example.com/acme/shop")
    team.git("config", f"url.{origin.path}.insteadOf", "https://git.example.com/acme/shop")
    team.env = {"OKF_FORGE_KIND": "gitea"}
    ana = writer(team, "ana", "Idea")
    assert close(team, ana, "--merge", status=2)["error"]["code"] == "no-forge"
    assert "no pull request was opened" in close(team, ana)["note"]
    assert origin.git("rev-parse", ana.branch) != origin.git("rev-parse", "main")
