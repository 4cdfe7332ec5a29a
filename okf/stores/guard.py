"""What `okf store query` sends. An engine in read-only mode keeps its graph safe, but not all else."""

import re
from collections.abc import Collection

from okf.errors import InputError, RefusedError

_COMMENT = r"//[^\r\n]*+|/\*.*?\*/"
# What is never closed runs to the end, where the engine refuses it.
_TEXT = r"""'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|`[^`]*+`?|/\*.*"""
_PIECES = re.compile(f"{_COMMENT}|({_TEXT})", re.DOTALL)
_OPENING = re.compile(r"(?:MATCH|OPTIONAL|UNWIND|WITH|RETURN|CALL)\b", re.IGNORECASE)


def only_reading(cypher: str, parameters: Collection[str], *refused: str) -> str:
    """One statement that reads the graph and uses none of these words.

    Comments are taken out, so that the engine cannot end one elsewhere than this check did.
    """
    sent = _PIECES.sub(lambda piece: piece[1] or " ", cypher).strip().removesuffix(";")
    bare = _PIECES.sub(" ", sent)
    if not _OPENING.match(sent) or ";" in bare:
        raise RefusedError("read-only", "`okf store query` only reads: give one MATCH or RETURN statement")
    for word in refused:
        if re.search(rf"(?<![a-z_$]){word}\b", bare, re.IGNORECASE):
            raise RefusedError("read-only", f"`okf store query` only reads the graph, so it takes no {word}")
    for name in re.findall(r"\$(\w+)", bare):
        if name not in parameters:  # Ladybug would take it for null, and answer with no rows
            raise InputError("usage", f"the query has ${name}. Give it a value with --param {name}=TEXT")
    return sent
