"""Finding a bundle, its repository and its settings."""

import os
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from okf.bundle.settings import CONFIG_NAME, Config, Settings, load_config
from okf.bundle.sweeper import LEAVES_REPOSITORY, is_within
from okf.errors import InputError
from okf.format.model import Site

CACHE_NAME = ".okf-cache"
USUAL_FOLDERS = ("knowledge", ".okf")


class Layout(Struct, frozen=True, dict=True):
    """Where things are. Nothing is read or written outside `repository`."""

    root: Path
    repository: Path  # the folder of okf.toml, else the Git checkout, else the bundle itself
    config_file: Path | None
    config: Config

    @property
    def settings(self) -> Settings:
        return self.config.settings

    @cached_property
    def prefix(self) -> str:
        """The bundle's path from the repository root."""
        return "/".join(self.root.parts[len(self.repository.parts) :])

    @cached_property
    def site(self) -> Site:
        return Site(self.prefix, self.settings.code.dir)

    @property
    def has_code(self) -> bool:
        return self.config_file is not None and self.settings.code.enabled

    def from_repository(self, path: str) -> str:
        """A path in the bundle, from the repository root."""
        return f"{self.prefix}/{path}" if self.prefix else path

    def holds(self, path: str | Path) -> bool:
        """Whether a path, with its links followed, lies in the repository and outside Git's own folder."""
        return is_within(str(path), str(self.repository))


def lacks_code_layer(layout: Layout) -> bool:
    return layout.has_code and not (layout.root / layout.settings.code.dir).is_dir()


def find_layout(bundle: str | os.PathLike[str] | None = None, start: Path | None = None) -> Layout:
    """The bundle that is named, else the one that the environment names, else the one around `start`."""
    named = bundle or os.environ.get("OKF_BUNDLE") or os.environ.get("SECOND_BRAIN_ROOT")
    if named:
        return _named(Path(named).expanduser())
    return layout_around(start or Path.cwd())


def layout_if_any(bundle: str | os.PathLike[str] | None = None) -> Layout | None:
    """As `find_layout`, but None where no bundle is named and none is found."""
    try:
        return find_layout(bundle)
    except InputError as error:
        if bundle or error.code != "no-bundle":
            raise
        return None


def layout_at(path: Path) -> Layout:
    """The bundle at a path, which may also be the root of a repository that has one."""
    path = path.expanduser()
    if (path / ".git").exists() and any((path / name).is_dir() for name in USUAL_FOLDERS):
        return layout_around(path)
    return _named(path)


def layout_around(start: Path) -> Layout:
    start = start.resolve()
    if file := nearest_config(start):
        return _existing(configured(file))
    repository = checkout_around(start) or start
    for name in USUAL_FOLDERS:
        root = (repository / name).resolve()
        if root.is_dir() and is_within(str(root), str(repository)):
            return Layout(root, repository, None, load_config(None))
    raise InputError("no-bundle", f"no bundle at or above {start}. Run `okf init`, or pass --bundle DIR")


def configured(file: Path) -> Layout:
    """The layout that an okf.toml describes. The bundle's folder need not exist yet."""
    repository = file.parent
    if not is_within(str(file), str(repository)):
        raise InputError("bad-config", f"{file}: {LEAVES_REPOSITORY}")
    config = load_config(file)
    name = config.settings.bundle
    is_remote = name.replace("\\", "/").startswith("//")  # on Windows, to resolve it is to log in to its host
    if is_remote or "\0" in name or not is_within(str(repository / name), str(repository)):
        raise InputError("bad-config", f"{file}: bundle = {name!r} lies outside the repository")
    return Layout((repository / name).resolve(), repository, file, config)


def nearest_config(start: Path) -> Path | None:
    """The nearest okf.toml upward, within one Git checkout."""
    for folder in (start, *start.parents):
        if (folder / CONFIG_NAME).is_file():
            return folder / CONFIG_NAME
        if (folder / ".git").exists():
            break
    return None


def checkout_around(start: Path) -> Path | None:
    return next((folder for folder in (start, *start.parents) if (folder / ".git").exists()), None)


def _named(folder: Path) -> Layout:
    root = folder.resolve()
    if not root.is_dir():
        raise InputError("no-bundle", f"{folder} is not a folder, so it cannot be opened as a bundle")
    if file := nearest_config(root):
        layout = configured(file)
        if root in (layout.root, layout.repository):
            return _existing(layout)
    return Layout(root, checkout_around(root) or root, None, load_config(None))


def _existing(layout: Layout) -> Layout:
    if not layout.root.is_dir():
        raise InputError(
            "no-bundle", f"{layout.config_file} names {layout.root}, which is missing. Run `okf init`"
        )
    return layout
