"""A result as the text of a tool's reply: free of secrets, and within the cap."""

import json
import re
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from okf.bundle.cache import cache_file
from okf.bundle.files import write_atomically
from okf.bundle.layout import Layout
from okf.errors import InputError
from okf.format.markdown import code_span
from okf.format.secrets import redact
from okf.hosts.economy import as_many_as_fit, card_lines, cards_in, command
from okf.query.results import to_json

MAX_REPLY_BYTES = 16_000
_KEPT_SPILLS = 20
_CUT_WORD = r"^…[!-~]+|(?<![!-~])[!-~]++…$"


def reply(result: object, layout: Layout | None, again: str = "") -> str:
    """Markdown if the result has that, else JSON. `again` is the command that prints all of it."""
    data = to_json(result)
    provenance = f"provenance: {_dumped(data['provenance'])}" if "provenance" in data else ""
    if "markdown" in data:
        whole = f"{redact(data['markdown']).rstrip()}\n\n{provenance}".rstrip()
    else:
        data = _redacted(data)
        whole = _dumped(data)
    if _fits(whole):
        return whole
    spill = layout and _spill(layout, whole if "markdown" in data else _dumped(data, indent=1))
    counts = {key: data[key] for key in ("total", "cut_from") if data.get(key)}
    head = [
        f"The answer takes {len(whole.encode(errors='replace')):,} bytes, over the cap of"
        f" {MAX_REPLY_BYTES:,}, so these are its cards alone.",
        f"Before any limit, its lists held {_dumped(counts)}." if counts else "",
        f"All of it is in {code_span(str(spill))}." if spill else "",
        f"{again} prints it too." if again else "",
        f"{command('pack', 'REF')} gives any one concept.",
    ]
    text = " ".join(filter(None, head)) + f"\n{provenance}".rstrip()
    return as_many_as_fit(text, card_lines(cards_in(result)), _fits)


def _fits(text: str) -> bool:
    return len(text.encode(errors="replace")) <= MAX_REPLY_BYTES


def _dumped(data: object, indent: int | None = None) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"), indent=indent)


def _redacted(data: Any, key: str = "") -> Any:
    """Each text is judged with its key, since `password: ...` is known by that alone."""
    if isinstance(data, dict):
        return {name: _redacted(value, str(name)) for name, value in data.items()}
    if isinstance(data, list):
        return [_redacted(value, key) for value in data]
    if key == "snippet" and isinstance(data, str):  # half a secret has no shape to be known by
        data = re.sub(_CUT_WORD, "…", data)
    return redact(f"{key}: {data}").removeprefix(f"{key}: ") if isinstance(data, str) else data


def _spill(layout: Layout, text: str) -> Path | None:
    """None where the cache cannot be written."""
    data = text.encode(errors="replace")
    with suppress(OSError, InputError):
        file = cache_file(layout, f"spill-{sha256(data).hexdigest()[:12]}.txt")
        for old in sorted(file.parent.glob("spill-*.txt"), key=lambda f: -f.stat().st_mtime)[_KEPT_SPILLS:]:
            old.unlink(missing_ok=True)
        write_atomically(file, data)
        return file
    return None
