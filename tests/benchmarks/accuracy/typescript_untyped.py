"""Scores a TypeScript project as if it were JavaScript: okf sees no annotations, the index saw them all.

    python -m tests.benchmarks.accuracy.typescript_untyped TREE INDEX

Typed code leaves okf almost nothing to guess, and a compiler cannot judge guesses about untyped code.
Blanking the types gives many guesses with known answers.
"""

import sys
import tempfile
from pathlib import Path

import tree_sitter_typescript

from okf.code.languages import syntax
from tests.benchmarks.accuracy.scip import read_tree, report, score

GRAMMARS = {".ts": tree_sitter_typescript.language_typescript, ".tsx": tree_sitter_typescript.language_tsx}
KEPT = ("interface_declaration", "type_alias_declaration", "index_signature")
BLANK = bytes(10 if byte == 10 else 32 for byte in range(256))


def without_types(source, grammar):
    """The source with spaces in place of annotations, type arguments and casts, so no name moves."""
    blanked, stack = bytearray(source), [syntax.parse(grammar, source)]
    while stack:
        node = stack.pop()
        start, end = node.start_byte, node.end_byte
        if node.type in ("as_expression", "satisfies_expression"):
            start = node.children[0].end_byte
            stack.append(node.children[0])
        elif node.type not in ("type_annotation", "type_arguments"):
            stack += () if node.type in KEPT else node.named_children
            continue
        blanked[start:end] = source[start:end].translate(BLANK)
    return bytes(blanked)


def main(tree, index):
    with tempfile.TemporaryDirectory() as folder:
        for path, source in read_tree(Path(tree)).items():
            file = Path(folder, path)
            file.parent.mkdir(parents=True, exist_ok=True)
            grammar = GRAMMARS.get(file.suffix)
            file.write_bytes(without_types(source, grammar) if grammar else source)
        report(*score(Path(folder), index), show=0)


if __name__ == "__main__":
    main(*sys.argv[1:])
