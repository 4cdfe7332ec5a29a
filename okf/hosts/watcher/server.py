"""Answering okf's other processes, over a socket that only this user can reach."""

import marshal
import os
import socketserver
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from okf.bundle import watcher_client as protocol
from okf.errors import InputError
from okf.hosts.watcher.mirror import Mirror

_MAX_REQUEST_BYTES = 1 << 20
_BEAT_SECONDS = protocol.PATIENCE_SECONDS / 5
_TURN_SECONDS = 0.05
_one_read = threading.Lock()  # a read takes over the process's folder and its standard streams


class Read(NamedTuple):
    arguments: list[str]
    folder: str
    on_terminal: bool
    terminal: dict[str, str]  # the variables that describe it


RunRead = Callable[[Read], tuple[int, bytes, bytes]]  # gives the exit status, stdout and stderr


class _Server(socketserver.ThreadingUnixStreamServer):  # type: ignore[name-defined, misc, unused-ignore]
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, mirror: Mirror, run_read: RunRead, is_outdated: Callable[[], bool]) -> None:
        self._mirror = mirror
        self._run_read = run_read
        self._is_outdated = is_outdated
        self._identity = protocol.identity(str(mirror.layout.root))
        self._reader = ThreadPoolExecutor(1)
        super().__init__(protocol.socket_path(str(mirror.layout.root)), _Handler)

    def answer(self, request: bytes, beat: Callable[[], object]) -> Any:
        identity, kind, *details = marshal.loads(request)
        is_alike = identity == self._identity
        if (kind == "read" or not is_alike) and self._is_obsolete():
            self._mirror.abandon()
        if not is_alike or not self._mirror.is_sound:
            return None
        if kind == "survey":
            return self._survey(*details)
        if kind == "read":
            return self._read(details[0], Read(*details[1:]), beat)
        return kind == "ready"

    def _is_obsolete(self) -> bool:
        """Whether the bundle's folder, or okf itself, has been replaced."""
        return protocol.identity(str(self._mirror.layout.root)) != self._identity or self._is_outdated()

    def _survey(self, scope: str, edition: bytes | None) -> object:
        snapshot = self._mirror.snapshot(scope)
        return snapshot and (edition if edition == snapshot.edition else tuple(snapshot))

    def _read(self, variables: object, read: Read, beat: Callable[[], object]) -> object:
        is_alike = variables == protocol.read_variables() and protocol.is_plain_read(read.arguments)
        if not (is_alike and _one_read.acquire(timeout=_TURN_SECONDS)):
            return None
        running = self._reader.submit(self._run_read, read)
        running.add_done_callback(lambda _: _one_read.release())
        while not wait([running], _BEAT_SECONDS).done:
            beat()
        return None if running.exception() else running.result()  # the caller will meet that fault itself


class _Handler(socketserver.StreamRequestHandler):
    server: _Server
    timeout = 5

    def handle(self) -> None:
        with suppress(OSError, EOFError, ValueError, TypeError):  # a caller that has left, or is not okf
            request = self.rfile.read(_MAX_REQUEST_BYTES)
            answer = self.server.answer(request, lambda: self.wfile.write(protocol.STILL_WORKING))
            self.wfile.write(protocol.ANSWER + marshal.dumps(answer))


@contextmanager
def serving(mirror: Mirror, run_read: RunRead, is_outdated: Callable[[], bool]) -> Iterator[None]:
    """The caller must be the bundle's only watcher."""
    folder, path = protocol.socket_folder(), protocol.socket_path(str(mirror.layout.root))
    with suppress(FileExistsError):
        os.mkdir(folder, 0o700)
    if not protocol.is_private(folder):
        raise InputError("cannot-watch", f"{folder} must be a folder that only you can enter. Remove it")
    _remove(path)  # that of a watcher that was killed
    with _Server(mirror, run_read, is_outdated) as server:
        threading.Thread(target=server.serve_forever, args=(0.25,), daemon=True).start()
        try:
            yield
        finally:
            _remove(path)
            server.shutdown()


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)
