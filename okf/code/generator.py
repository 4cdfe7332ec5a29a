"""The mark that says which generator wrote a code layer."""

from okf.bundle.files import read_if_present
from okf.bundle.layout import Layout
from okf.code.drafts import GENERATOR
from okf.errors import RefusedError


def generator_file(layout: Layout) -> str:
    return f"{layout.settings.code.dir}/.generator"


def recorded_generator(layout: Layout) -> int:
    recorded = (read_if_present(layout, generator_file(layout)) or b"").strip()
    return int(recorded) if recorded.isdigit() and len(recorded) < 10 else 0


def refuse_newer_layer(layout: Layout) -> None:
    if (recorded := recorded_generator(layout)) > GENERATOR:
        raise RefusedError(
            "newer-generator",
            f"a newer okf wrote {layout.root / layout.settings.code.dir} (generator {recorded}; this okf has"
            f" {GENERATOR}). Upgrade okf to sync it",
        )
