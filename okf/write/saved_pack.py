"""`okf pack -o FILE`: a pack kept as a concept."""

from pathlib import Path

from okf.bundle.files import write_atomically
from okf.errors import RefusedError
from okf.format.model import PACK_PRODUCER
from okf.format.yaml_text import dump_fields
from okf.query.pack import Pack


def save_pack(pack: Pack, file: Path) -> None:
    """Replaces an earlier pack, but no other file."""
    if file.exists() and file.stat().st_size and PACK_PRODUCER.encode() not in file.read_bytes()[:4096]:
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
