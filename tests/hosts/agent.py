"""A stand-in for a coding agent: one conversation, whose hooks run in this process."""

import io
import json
import os
import time
from contextlib import chdir, redirect_stdout
from unittest import mock

from okf.hosts.hook import entry

ULID = "01J8ZRENEWA1S0000000000001"
FEATURE = "Readers renew by text message."
DECISION = "Fines stop at the price"
TOKEN = "ghp_" + "Zx9Qw8Er7T" * 3 + "y6Ui5O"


class Agent:
    def __init__(self, folder, session="one"):
        self.folder = folder
        self.session = session

    def raw(self, *arguments, stdin):
        out = io.TextIOWrapper(io.BytesIO())
        with (
            chdir(self.folder.path),
            mock.patch.dict(os.environ, self.folder.env),
            mock.patch("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin))),
            mock.patch.object(entry, "DEADLINE_SECONDS", 120),
            redirect_stdout(out),
        ):
            os.environ["OKF_HOOK_DEADLINE_MS"] = "120000"
            assert entry.main(arguments) == 0
        assert len(out.buffer.getvalue()) <= 10_000
        return out.buffer.getvalue()

    def reply(self, *arguments, **payload):
        payload = {"cwd": str(self.folder.path), "session_id": self.session, **payload}
        return json.loads(self.raw(*arguments, stdin=json.dumps(payload).encode()) or "{}")

    def hear(self, *arguments, **payload):
        return self.reply(*arguments, **payload).get("hookSpecificOutput", {}).get("additionalContext", "")

    def say(self, prompt, *flags, **payload):
        return self.hear("prompt", *flags, prompt=prompt, **payload)

    def start(self, *flags, **payload):
        return self.hear("session-start", *flags, **payload)

    def edit(self, path, *flags, **payload):
        return self.hear("post-edit", *flags, tool_input={"file_path": path}, **payload)


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
