"""`okf hook`: answer a host within a deadline, and exit 0 whatever happens.

This runs before every prompt, so it loads the rest of okf only once there may be something to say.
"""

import os
import sys
import threading
import time
from collections.abc import Sequence

from okf.hosts.hook.call import Call, read_call
from okf.hosts.hook.glance import glance

DEADLINE_SECONDS = 4.0  # until the settings have been read


class _Attempt(threading.Thread):
    """The work runs beside the main thread, which can then give up on it even while it is blocked."""

    def __init__(self, arguments: Sequence[str]) -> None:
        super().__init__(daemon=True)
        self.arguments = arguments
        self.seconds = DEADLINE_SECONDS
        self.call: Call | None = None
        self.reply = b""
        self.failure = ""

    def run(self) -> None:
        try:
            self.call = read_call(self.arguments, sys.stdin.buffer.read())
            if self.call.event == "session-start":
                self.call.name_the_actor()
            if wish := glance(self.call):
                from okf.hosts.hook.answering import answer

                self.reply = self.call.reply(answer(self.call, wish, self._allow))
        except Exception as error:  # noqa: BLE001 - a hook that fails must not get in the way of a prompt
            self.failure = str(error) if hasattr(error, "exit_status") else f"{type(error).__name__}: {error}"

    def _allow(self, seconds: float) -> None:
        self.seconds = seconds


def main(arguments: Sequence[str]) -> int:
    started, attempt = time.monotonic(), _Attempt(arguments)
    attempt.start()
    while attempt.is_alive() and (left := started + attempt.seconds - time.monotonic()) > 0:
        attempt.join(min(left, 0.05))
    late = attempt.is_alive()
    try:
        if late or attempt.failure:
            _note_failure(attempt, late)
        elif attempt.reply:
            sys.stdout.buffer.write(attempt.reply)
            sys.stdout.flush()
    except (OSError, ValueError):  # the host has stopped listening, or there is nowhere to keep the record
        os._exit(0)
    if late:
        os._exit(0)  # an orderly exit would wait for whatever the attempt holds
    return 0


def _note_failure(attempt: _Attempt, late: bool) -> None:
    from okf.hosts.failures import record_failure

    folder = attempt.call.folder if attempt.call else os.getcwd()
    cause = f"no answer within {attempt.seconds:g} s" if late else attempt.failure
    if late and attempt.call:
        from okf.hosts.background import start_job

        start_job("warm", folder)  # or an index that takes longer than the deadline would never be built
    if sys.stderr.isatty():  # a host might show it to the user at every prompt
        print(f"okf: {cause}", file=sys.stderr)
    record_failure(" ".join(["hook", *attempt.arguments[:1]]), folder, cause)
