"""The workspace file, which names the members of a federation."""

import os
import re
from pathlib import Path

from okf.bundle.layout import Layout, layout_at
from okf.bundle.settings import load_config, read_toml, user_file
from okf.errors import InputError

_NAME = re.compile(r"\w[\w.-]*")
_EXAMPLE = 'such as billing = "../billing"'


def read_workspace(file: Path) -> dict[str, Path]:
    """Each member's folder by its name. A relative path starts at the file's own folder."""
    if not file.is_file():
        raise InputError("bad-config", f"{file}: there is no such workspace file")
    listed = read_toml(file).get("members")
    if not isinstance(listed, dict) or not listed:
        raise InputError("bad-config", f"{file}: expected a [members] table with lines {_EXAMPLE}")
    names: dict[Path, str] = {}
    for name, path in sorted(listed.items()):
        if not _NAME.fullmatch(name) or name == "federation":
            cause = "use letters, digits, `_`, `.` and `-`, and not the word federation"
            raise InputError("bad-config", f"{file}: {name!r} cannot name a member: {cause}")
        if not isinstance(path, str) or not path or "\0" in path:
            hint = ". A name with a dot needs quotes" * isinstance(path, dict)
            raise InputError("bad-config", f"{file}: {name} must be a path, {_EXAMPLE}{hint}")
        folder = Path(os.path.realpath(file.parent / os.path.expanduser(path.replace("\\", "/"))))
        if names.setdefault(folder, name) != name:
            raise InputError("bad-config", f"{file}: {names[folder]} and {name} are the same folder")
    return {name: folder for folder, name in names.items()}


def own_workspace() -> Path | None:
    """The file that the user's settings name. No repository has a say in it."""
    config = load_config(None)
    if not config.settings.workspace:
        return None
    file = Path(os.path.expanduser(config.settings.workspace))
    return user_file().parent / file if config.sources["workspace"] == str(user_file()) else file


def default_workspace(here: Layout | None) -> Path | None:
    """The user's own workspace, which is not for a bundle that is no member of it."""
    file = own_workspace()
    return file if file and (here is None or member_at(read_workspace(file), here)) else None


def member_at(members: dict[str, Path], here: Layout) -> str:
    """The name that a bundle has in a workspace, or nothing if it is no member."""
    return next((name for name, folder in members.items() if folder in (here.root, here.repository)), "")


def member_layout(folder: Path) -> Layout:
    if not folder.is_dir():
        raise InputError("no-bundle", f"there is no folder {folder}")
    layout = layout_at(folder)
    # Read as plain Markdown, a repository without a bundle would seem to depend on nothing.
    is_bare_checkout = layout.root == folder and (folder / ".git").exists() and not layout.config_file
    if is_bare_checkout and not (folder / "index.md").is_file():
        raise InputError("no-bundle", f"{folder} has no bundle. Run `okf init` there")
    return layout
