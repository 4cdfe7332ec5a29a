"""Programs for a shell to find, whether or not this Python's scripts are on PATH."""

import os
import shlex
import sys


def path_with_okf(folder):
    """A PATH on which `okf`, `pytest` and `python` are those of this test run. They are put in `folder`."""
    programs = folder / "bin"
    programs.mkdir()
    for name, flags in (("okf", "-m okf"), ("pytest", "-m pytest"), ("python", "")):
        (programs / name).write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} {flags} "$@"\n')
        (programs / name).chmod(0o755)
    return f"{programs}{os.pathsep}{os.environ['PATH']}"
