"""Settings in layers: defaults, the user's file, `okf.toml`, then `OKF_*` variables."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from okf.errors import InputError

CONFIG_NAME = "okf.toml"
FORMAT = 1
_SLIPS = {
    "[“”„‘’]": "type straight quotes, not curly ones",
    "\xa0": "a no-break space stands where a plain one must",
    r'"[^"]*\\[^"\\]': "write a path with `/`, or double each backslash",
}

Count = Annotated[int, Meta(ge=1)]
Engine = Literal["auto", "index", "rg", "scan"]
SkipKind = Literal["vendored", "minified", "generated"]
# In the order in which they run: a later one may tie its facts to an earlier one's.
StandingCapture = Literal["adr", "architecture", "data", "agents", "docs"]
STANDING_CAPTURES: tuple[StandingCapture, ...] = get_args(StandingCapture)


class CodeSettings(Struct, frozen=True):
    enabled: bool = True
    dir: Annotated[str, Meta(pattern=r"^\w[\w.-]*(/\w[\w.-]*)*$")] = "code"
    include: tuple[str, ...] = ("**",)
    exclude: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ("**",)
    skip: tuple[SkipKind, ...] = ("vendored", "minified", "generated")
    edges: Literal["links", "concepts"] = "links"
    local: bool = False


class CatalogSettings(Struct, frozen=True):
    typed: bool = True


class ActorSettings(Struct, frozen=True):
    families: tuple[str, ...] = ()


class ForgeSettings(Struct, frozen=True):
    kind: Literal["auto", "github", "gitlab", "gitea", "none"] = "auto"
    url: str = ""
    wait_seconds: Count = 600


class HookSettings(Struct, frozen=True):
    mode: Literal["narrow", "task", "off"] = "narrow"
    max_syncs: Annotated[int, Meta(ge=0)] = 2
    auto_init: bool = False
    deadline_ms: Count = 4000


class CaptureSettings(Struct, frozen=True):
    run: tuple[StandingCapture, ...] = ()
    adr: tuple[str, ...] = ()
    dialect: str = ""


class Settings(Struct, frozen=True):
    bundle: str = "knowledge"
    format: Count = FORMAT
    engine: Engine = "auto"
    code: CodeSettings = CodeSettings()
    workspace: str = ""
    catalogs: CatalogSettings = CatalogSettings()
    actors: dict[str, ActorSettings] = {}
    forge: ForgeSettings = ForgeSettings()
    hook: HookSettings = HookSettings()
    capture: CaptureSettings = CaptureSettings()


# A cloned repository is untrusted, so its okf.toml cannot choose these.
USER_ONLY = frozenset(("workspace", "forge.url", "hook.auto_init"))


class Config(Struct, frozen=True):
    settings: Settings
    sources: dict[str, str]  # by dotted key, for each setting that is not the default
    warnings: tuple[str, ...]


def user_file() -> Path:
    base = os.environ.get("XDG_CONFIG_HOME") or os.environ.get("APPDATA") or os.path.expanduser("~/.config")
    return Path(base, "okf", "config.toml")


def load_config(file: Path | None) -> Config:
    values: dict[str, Any] = {}
    sources: dict[str, str] = {}
    warnings = []
    for source, key, value in (*_from_file(user_file()), *_from_file(file), *_from_environment()):
        if key not in DEFAULTS:
            warnings.append(f"{source}: unknown setting {key}")
        elif key in USER_ONLY and source == str(file):
            warnings.append(f"{source}: {key} is ignored here; set it in {user_file()}")
        else:
            values[key], sources[key] = checked(key, value, source), source
    settings = _build(values)
    if settings.format > FORMAT:
        message = f"{sources['format']}: format {settings.format} needs a newer okf; this one reads {FORMAT}"
        raise InputError("newer-format", message)
    return Config(settings, sources, tuple(warnings))


def flatten(section: Struct, prefix: str = "") -> dict[str, Any]:
    """Each setting's value by its dotted key."""
    values: dict[str, Any] = {}
    for name, value in msgspec.structs.asdict(section).items():
        values |= flatten(value, f"{prefix}{name}.") if isinstance(value, Struct) else {prefix + name: value}
    return values


DEFAULTS = flatten(Settings())
_SECTIONS = {key.partition(".")[0] for key in DEFAULTS if "." in key}


def checked(key: str, value: object, source: str) -> object:
    """A value in the form that its setting takes. Text stands for a number, a switch or a list too."""
    if isinstance(DEFAULTS[key], tuple) and isinstance(value, str):
        value = [part.strip() for part in value.split(",") if part.strip()]
    try:
        _build({key: value})
    except msgspec.ValidationError as error:
        cause = str(error).partition(" - at ")[0]
        raise InputError("bad-config", f"{source}: {key} = {value!r}: {cause}{_choices(key)}") from None
    return value


def _choices(key: str) -> str:
    import msgspec.inspect

    shape: Any = msgspec.inspect.type_info(Settings)
    for name in key.split("."):
        shape = next(field.type for field in shape.fields if field.name == name)
    values = getattr(getattr(shape, "item_type", shape), "values", ())
    return f"; use one of {', '.join(values)}" if values else ""


def _build(values: Mapping[str, Any]) -> Settings:
    nested: dict[str, Any] = {}
    for key, value in values.items():
        section, _, name = key.rpartition(".")
        (nested.setdefault(section, {}) if section else nested)[name] = value
    return msgspec.convert(nested, Settings, strict=False)


def read_toml(file: Path) -> dict[str, Any]:
    try:
        text = file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(
            "bad-config", f"{file}: not UTF-8 text (byte {error.start}). Save it as UTF-8"
        ) from None
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError("bad-config", f"{file}: not valid TOML: {error}{_hint(text, str(error))}") from None


def _hint(text: str, fault: str) -> str:
    """Slips that are hard to see, on the line at fault."""
    number = re.search(r"\(at line (\d+)", fault)
    line = text.split("\n")[int(number[1]) - 1] if number else ""
    return next((f"; {hint}" for slip, hint in _SLIPS.items() if re.search(slip, line)), "")


def _from_file(file: Path | None) -> Iterator[tuple[str, str, object]]:
    if not file or not file.is_file():
        return
    for key, value in read_toml(file).items():
        if key not in _SECTIONS:
            yield str(file), key, value
        elif isinstance(value, dict):
            yield from ((str(file), f"{key}.{name}", inner) for name, inner in value.items())
        else:
            raise InputError("bad-config", f"{file}: {key} must be a table, written [{key}]")


def _from_environment() -> Iterator[tuple[str, str, object]]:
    for key in DEFAULTS.keys() - {"bundle"}:  # OKF_BUNDLE is a folder to open, which discovery reads
        variable = "OKF_" + key.upper().replace(".", "_")
        if value := os.environ.get(variable):
            yield variable, key, value
