"""Reaching a REST API: through the forge's own program, which holds the login, or with a token."""

import os
import re
import subprocess
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, Request, build_opener

from okf.write.forges.forge import ForgeError, Transport

_TIMEOUT_SECONDS = 120
_UNATTENDED = {
    "GH_PROMPT_DISABLED": "1",
    "GH_NO_UPDATE_NOTIFIER": "1",
    "GLAB_NO_PROMPT": "1",
    "GLAB_CHECK_UPDATE": "false",
    "NO_COLOR": "1",
    "CLICOLOR_FORCE": "0",
    "GH_FORCE_TTY": "",
}
_REPLY = re.compile(rb"HTTP/\S+ (\d{3}).*?\r?\n\r?\n(.*)", re.DOTALL)


def through_program(program: str, host: str) -> Transport:
    """`gh api` and `glab api` take the same flags."""

    def send(method: str, path: str, body: bytes | None) -> tuple[int, bytes]:
        command = [program, "api", "--hostname", host, "--include", "--method", method, path]
        if body:
            command += ["--header", "Content-Type: application/json", "--input", "-"]
        try:
            done = subprocess.run(
                command,
                input=body or b"",
                capture_output=True,
                cwd=os.path.expanduser("~"),  # a checkout's own files and remotes have no say
                env=os.environ | _UNATTENDED,
                timeout=_TIMEOUT_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise ForgeError(f"{host} did not answer within {_TIMEOUT_SECONDS} seconds") from None
        if not (reply := _REPLY.match(done.stdout)):
            said = " ".join(done.stderr.decode(errors="replace").split())
            raise ForgeError(f"{os.path.basename(program)} failed: {said}")
        return int(reply[1]), reply[2]

    return send


class _NoRedirects(HTTPRedirectHandler):
    """A redirect would carry the token to wherever it leads."""

    def redirect_request(self, *_: object) -> None:
        return None


def with_token(api_url: str, token: str) -> Transport:
    headers = {"Authorization": f"token {token}", "Content-Type": "application/json"}

    def send(method: str, path: str, body: bytes | None) -> tuple[int, bytes]:
        request = Request(f"{api_url}/{path}", body, headers, method=method)
        try:
            with build_opener(_NoRedirects).open(request, timeout=_TIMEOUT_SECONDS) as reply:
                return reply.status, reply.read()
        except HTTPError as refusal:
            with refusal:
                return refusal.code, refusal.read()
        except (OSError, HTTPException) as error:
            raise ForgeError(f"cannot reach {api_url}: {getattr(error, 'reason', error)}") from None

    return send
