"""Finding another program without ever taking one from a cloned repository."""

import os
import sys

# Not `.cmd` or `.bat`: Windows would hand their arguments to a shell.
_ENDING = ".exe" * (sys.platform == "win32")


def find_program(name: str) -> str | None:
    """Its absolute path. Windows itself, and a relative entry of PATH, would look in the working folder."""
    folders = [""] if os.path.isabs(name) else filter(os.path.isabs, os.get_exec_path())
    files = (os.path.join(folder, name.removesuffix(_ENDING) + _ENDING) for folder in folders)
    return next((file for file in files if os.path.isfile(file) and os.access(file, os.X_OK)), None)
