"""What the scripts here share: writing committed files, or with `--check` only comparing them."""

import sys
from argparse import ArgumentParser
from collections.abc import Callable, Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def keep(make: Callable[[], Mapping[str, bytes]], *owned: str, root: Path = ROOT) -> None:
    """`make` gives the files by their paths from `root`. Any other file that matches an `owned` glob goes."""
    parser = ArgumentParser(description=sys.modules["__main__"].__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a file would change")
    check = parser.parse_args().check
    wanted: dict[Path, bytes | None] = {file: None for glob in owned for file in root.glob(glob)}
    wanted |= {root / path: data for path, data in make().items()}
    old = {file: data for file, data in wanted.items() if not file.exists() or file.read_bytes() != data}
    if check and old:
        sys.exit("\n".join([f"Run `python {sys.argv[0]}`. Out of date:", *sorted(map(str, old))]))
    for file, data in old.items():
        if data is None:
            file.unlink()
        else:
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(data)
