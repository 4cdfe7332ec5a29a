"""Opening a SQLite file without making it."""

import os
from pathlib import Path
from typing import Literal
from urllib.parse import quote


def sqlite_uri(file: Path, mode: Literal["ro", "rw"]) -> str:
    """Not `Path.as_uri`: SQLite refuses the host that it gives a Windows network path or a WSL folder."""
    return f"file:{quote(os.fsencode(file), safe='')}?mode={mode}"
