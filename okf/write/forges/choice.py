"""Which forge a remote is on. A login goes only to a public forge or to the user's own `forge.url`."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from okf.bundle.programs import find_program
from okf.bundle.settings import ForgeSettings, user_file
from okf.errors import InputError
from okf.write.forges.forge import Api, Forge
from okf.write.forges.github import Gitea, GitHub
from okf.write.forges.gitlab import GitLab
from okf.write.forges.transports import through_program, with_token

_PUBLIC = {"github.com": "github", "gitlab.com": "gitlab"}
_ALIASES = {  # their SSH hosts for port 443, and the names that a browser shows
    **dict.fromkeys(("ssh.github.com", "www.github.com"), "github.com"),
    **dict.fromkeys(("altssh.gitlab.com", "www.gitlab.com"), "gitlab.com"),
}
_TOKEN_VARIABLES = ("GITEA_TOKEN", "FORGEJO_TOKEN")
_REMOTE = re.compile(
    r"(?:(?:https?|ssh|git)://(?:[^/]*@)?(?P<host>[^/:]+)(?::\d*)?/|(?:[^/@]*@)?(?P<ssh>[^/:\\]{2,}):(?!//))"
    r"/?(?P<path>.+/.+?)(?:\.git)?/?"
)


class NoLoginError(InputError):
    """There is a forge, but this machine has no means to talk to it."""


class Address(NamedTuple):
    host: str
    path: str


def address_of(remote_url: str) -> Address | None:
    """None for a remote that is a folder."""
    if not (found := _REMOTE.fullmatch(remote_url)):
        return None
    host = (found["host"] or found["ssh"]).lower()
    return Address(_ALIASES.get(host, host), found["path"])


def forge_for(settings: ForgeSettings, remote_urls: Sequence[str]) -> Forge | None:
    """`remote_urls` are the spellings of one remote."""
    addresses = [address for url in remote_urls if (address := address_of(url))]
    if settings.kind == "none" or not addresses:
        return None
    own = urlsplit(settings.url)
    if settings.url and not (own.scheme in ("http", "https") and own.hostname):
        raise InputError("bad-config", "forge.url is not an address such as https://git.example.com")
    for host, path in addresses:
        if host in _PUBLIC:
            return _through_program(_PUBLIC[host], host, path)
    address = next((each for each in addresses if each.host == own.hostname), None)
    if not address and settings.kind == "auto":
        return None
    if not own.hostname:
        message = f'forge.kind is "{settings.kind}", but no address is set. Put `url = "https://{addresses[0].host}"`'
        raise NoLoginError("no-forge", f"{message} under [forge] in {user_file()}, if you trust that host")
    path = (address or addresses[0]).path.removeprefix(own.path.strip("/") + "/")
    if settings.kind in ("github", "gitlab"):
        return _through_program(settings.kind, own.hostname, path)
    token = next(filter(None, map(os.environ.get, _TOKEN_VARIABLES)), "").strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise NoLoginError("no-forge", f"set {' or '.join(_TOKEN_VARIABLES)} to a token for {own.hostname}")
    transport = with_token(settings.url.rstrip("/") + "/api/v1", token)
    return Gitea(Api(own.hostname, transport, f"repos/{quote(path)}"))


def _through_program(kind: str, host: str, path: str) -> Forge:
    name = "gh" if kind == "github" else "glab"
    if not (program := find_program(name)):
        raise NoLoginError("no-forge", f"{name} is not on PATH. Install it, and run `{name} auth login`")
    transport = through_program(program, host)
    if kind == "github":
        return GitHub(Api(host, transport, f"repos/{quote(path)}"))
    return GitLab(Api(host, transport, f"projects/{quote(path, safe='')}"))
