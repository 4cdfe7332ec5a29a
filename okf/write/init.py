"""`okf init`: give a repository a config and a bundle, or adopt the one that it has, then sync."""

import os
from pathlib import Path

from okf.bundle.files import apply_changes, read_if_present, write_atomically
from okf.bundle.layout import USUAL_FOLDERS, Layout, checkout_around, configured, nearest_config
from okf.bundle.lock import write_lock
from okf.bundle.settings import CONFIG_NAME, FORMAT
from okf.bundle.sweeper import is_within
from okf.code.languages import language_of
from okf.errors import InputError
from okf.format.line_ends import dressed_like, plain_text
from okf.format.model import CODE_PRODUCER
from okf.write.config import set_config

_CODE_FOLDERS = ("code", "source", "source-code")


def set_up(repository: Path | None = None, *, bundle: Path | None = None, local_code: bool = False) -> Layout:
    """Write whatever is missing of okf.toml, the bundle's folder and its Git files."""
    start = repository.resolve() if repository else project_around(Path.cwd())
    if not start.is_dir():
        raise InputError("no-repository", f"{repository} is not a folder")
    file = start / CONFIG_NAME
    if not os.path.lexists(file):
        write_atomically(file, _new_config(start, bundle or _named_by_environment(start), local_code))
    layout = configured(file)
    if bundle and bundle.resolve() != layout.root:
        raise InputError(
            "bad-config", f"{file} already names the bundle {layout.root}. Edit it to name another"
        )
    if local_code and not layout.settings.code.local:
        set_config(file, "code.local", "true")
        layout = configured(file)
    layout.root.mkdir(parents=True, exist_ok=True)
    if layout.has_code:
        _add_git_files(layout)
    return layout


def project_around(start: Path) -> Path:
    """The folder of the nearest okf.toml, else the checkout, else `start` itself."""
    config = nearest_config(start := start.resolve())
    return config.parent if config else checkout_around(start) or start


def _named_by_environment(repository: Path) -> Path | None:
    """The bundle that later commands will open, if it can be this repository's."""
    named = os.environ.get("OKF_BUNDLE") or os.environ.get("SECOND_BRAIN_ROOT")
    root = Path(named).expanduser().resolve() if named else repository
    return root if repository in root.parents else None


def _new_config(repository: Path, bundle: Path | None, local_code: bool) -> bytes:
    import tomlkit

    usual = next((name for name in USUAL_FOLDERS if (repository / name).is_dir()), USUAL_FOLDERS[0])
    root = (bundle or repository / usual).resolve()
    if not is_within(str(root), str(repository)):
        raise InputError("bad-config", f"the bundle {root} must lie in the repository {repository}")
    if root.is_file() or (root != repository and _is_source_folder(root)):
        what = "is a file" if root.is_file() else "holds source code"
        raise InputError("bad-config", f"{root} {what}. Name another folder: okf init --bundle .okf")
    config: dict[str, object] = {"bundle": root.relative_to(repository).as_posix(), "format": FORMAT}
    folder = next((name for name in _CODE_FOLDERS if not _holds_other_files(root / name)), "okf-code")
    if code := ({"dir": folder} if folder != "code" else {}) | ({"local": True} if local_code else {}):
        config["code"] = code
    return tomlkit.dumps(config).encode()


def _is_source_folder(folder: Path) -> bool:
    """A bundle is left out of the code layer. It may hold scripts, but then it has concepts too."""
    names = {name for _, _, files in os.walk(folder) for name in files}
    has_concepts = any(name.endswith(".md") and name != "README.md" for name in names)
    return "__init__.py" in names or (not has_concepts and any(map(language_of, names)))


def _holds_other_files(folder: Path) -> bool:
    """Whether a folder is in use for something other than a code layer."""
    if (folder / ".generator").exists():
        return False
    files = [file for file in folder.rglob("*") if file.is_file() and file.name != "index.md"]
    return bool(files) and not any(CODE_PRODUCER.encode() in file.read_bytes() for file in files[:20])


def _add_git_files(layout: Layout) -> None:
    code = layout.settings.code
    wanted = {".gitattributes": f"{code.dir}/** linguist-generated=true", ".ignore": f"/{code.dir}/"}
    if code.local:
        wanted[".gitignore"] = f"/{code.dir}/"
    with write_lock(layout):
        for name, line in wanted.items():
            old = read_if_present(layout, name) or b""
            lines = plain_text(old).splitlines()
            if line.encode() not in lines:
                apply_changes(layout, {name: dressed_like(old, b"\n".join([*lines, line.encode(), b""]))})
