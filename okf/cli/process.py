"""Making the process the same for every command, however it was started."""

from __future__ import annotations

import errno
import io
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


def prepare_process() -> None:
    """File names and arguments are UTF-8 in every locale, and each standard stream is open."""
    if sys.getfilesystemencoding() != "utf-8" and not sys.flags.utf8_mode:
        os.environ["PYTHONUTF8"] = "1"  # for workers and background jobs
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
        stream = getattr(sys, name)
        if stream is None:  # the lowest free descriptor is this one
            setattr(sys, name, open(os.devnull, "w" if descriptor else "r", encoding="utf-8"))  # noqa: SIM115
        elif stream in (sys.__stdout__, sys.__stderr__) and not stream.isatty():
            output = io.BufferedWriter(_Output(descriptor, "w", closefd=False))
            by_line = stream.line_buffering or stream.write_through
            setattr(sys, name, io.TextIOWrapper(output, "utf-8", "replace", line_buffering=by_line))


class _Output(io.FileIO):
    """A reader that leaves, as `head` does, neither cuts the work short nor changes the exit status."""

    _has_failed = False

    def write(self, data: ReadableBuffer, /) -> int:
        try:
            if not self._has_failed:
                return super().write(data)
        except OSError as error:
            self._has_failed = True
            has_left = isinstance(error, BrokenPipeError) or (os.name == "nt" and error.errno == errno.EINVAL)
            if self.fileno() == 1 and not has_left:
                raise OSError(error.errno, error.strerror, "standard output") from None
        return memoryview(data).nbytes
