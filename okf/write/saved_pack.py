"""`okf pack -o FILE`: a pack kept as a concept."""

from pathlib import Path

from okf.bundle.files import write_atomically
from okf.errors import RefusedError
from okf.format.frontmatter import parse_envelope
from okf.format.model import PACK_PRODUCER
from okf.format.problems import UnreadableError
from okf.format.yaml_text import dump_fields
from okf.query.pack import Pack


def save_pack(pack: Pack, file: Path) -> None:
    """Replaces an earlier pack, but no other file."""
    if file.is_symlink() or (file.exists() and not _is_replaceable(file)):
        raise RefusedError(
            "exists", f"{file} is not a saved pack, so it is not overwritten. Name another file"
        )
    fields: dict[str, object] = {
        "type": "ContextPack",
        "title": f"Pack of {pack.nodes[0].title}",
        "generated": {"by": PACK_PRODUCER},
    }
    fields |= {"root": pack.root, "tokens": pack.tokens, "commit": pack.provenance.commit or ""}
    file.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(file, f"---\n{dump_fields(fields)}---\n{pack.markdown}".encode())


def _is_replaceable(file: Path) -> bool:
    if not file.is_file():
        return False
    data = file.read_bytes()
    try:
        generated = (parse_envelope(data).fields or {}).get("generated")
    except UnreadableError:
        return False
    return not data or (isinstance(generated, dict) and generated.get("by") == PACK_PRODUCER)
