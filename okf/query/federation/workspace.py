"""The workspace file, which names the members of a federation."""

import os
import re
from pathlib import Path

from okf.bundle.layout import Layout, layout_at, nearest_config
from okf.bundle.settings import load_config, read_toml, user_file
from okf.errors import InputError

_NAME = re.compile(r"\w[\w.-]*")
_CONTROL = re.compile(r"[\x00-\x1f]")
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
        if not isinstance(path, str) or not path:
            hint = ". A name with a dot needs quotes" * isinstance(path, dict)
            raise InputError("bad-config", f"{file}: {name} must be a path, {_EXAMPLE}{hint}")
        if "://" in path or path.startswith("git@"):  # not repeated, since it may hold a password
            raise InputError("bad-config", f"{file}: {name} must be a folder, {_EXAMPLE}. Clone it first")
        if _CONTROL.search(path):
            cause = "write it with `/`, or double each backslash"
            raise InputError("bad-config", f"{file}: {name} is read as {path!r}: {cause}")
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
    # Read as plain Markdown, a project without a bundle would seem to depend on nothing.
    is_plain = layout.root == folder and not layout.config_file and not (folder / "index.md").is_file()
    if is_plain and ((folder / ".git").exists() or not _is_mostly_markdown(folder)):
        around = nearest_config(folder)
        advice = f"Name {around.parent} instead" if around else "Run `okf init` there"
        raise InputError("no-bundle", f"{folder} has no bundle. {advice}")
    return layout


def _is_mostly_markdown(folder: Path) -> bool:
    from okf.code.languages import language_of

    lead = 0
    for _, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "node_modules"]
        lead += sum(1 if name.endswith(".md") else -bool(language_of(name)) for name in files)
    return lead > 0
