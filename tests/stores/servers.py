"""A real FalkorDB on loopback. OKF_TEST_FALKORDB names its module, and OKF_TEST_REDIS a redis-server."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest


class Server:
    def __init__(self, folder, options):
        module = os.environ.get("OKF_TEST_FALKORDB")
        program = os.environ.get("OKF_TEST_REDIS") or shutil.which("redis-server")
        if not (module and program):
            pytest.skip("no FalkorDB: set OKF_TEST_FALKORDB and OKF_TEST_REDIS, as .ci/run does")
        pytest.importorskip("falkordb")
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url = f"falkor://127.0.0.1:{port}"
        self._command = [program, "--bind", "127.0.0.1", "--port", str(port), "--dir", str(folder)]
        # With a limit on results, as FalkorDB's own container has, but one that small graphs reach.
        self._command += ["--save", "", *options, "--loadmodule", module, "RESULTSET_SIZE", "25"]

    def start(self):
        self._process = subprocess.Popen(self._command, stdout=subprocess.PIPE, text=True)
        said = []
        for line in self._process.stdout:
            if "Ready to accept connections" in line:
                return
            said.append(line)
        pytest.fail("FalkorDB did not start:\n" + "".join(said))

    def kill(self):
        self._process.kill()
        self._process.wait()
        self._process.stdout.close()


@contextmanager
def falkor_server(folder, *options):
    server = Server(folder, options)
    server.start()
    try:
        yield server
    finally:
        server.kill()
