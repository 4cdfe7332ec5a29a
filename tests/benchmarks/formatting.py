"""How many symbols a formatter makes look changed.

    python tests/benchmarks/formatting.py BEFORE AFTER [--show N]

AFTER is a copy of the tree BEFORE over which a formatter has run.
"""

from argparse import ArgumentParser
from difflib import SequenceMatcher
from pathlib import Path

from okf.code.languages import language_of
from okf.code.source_file import parsed_file
from okf.code.tree import normalised


def load(root, path):
    source = normalised((root / path).read_bytes())
    return source, parsed_file(path, source)


def first_difference(old, new):
    start = next((at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), 0)
    old, new = (words[max(0, start - 12) : start + 40] for words in (old, new))
    _, a, b, c, d = next(
        (step for step in SequenceMatcher(None, old, new).get_opcodes() if step[0] != "equal"), (0,) * 5
    )
    around = old[max(0, a - 10) : b + 12], new[max(0, c - 10) : d + 12]
    return "".join(f"\n  {' '.join(words)[:200]!r}" for words in around)


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("before", type=Path)
    parser.add_argument("after", type=Path)
    parser.add_argument("--show", type=int, default=0)
    args = parser.parse_args()
    files = symbols = flagged = 0
    for file in sorted(args.before.rglob("*")):
        path = file.relative_to(args.before).as_posix()
        if not (file.is_file() and language_of(path)):
            continue
        (old_source, old), (new_source, new) = load(args.before, path), load(args.after, path)
        if old_source == new_source:
            continue
        files += 1
        for name in (name for name in old.spans if new.has(name)):
            symbols += 1
            if old.body(name) != new.body(name):
                flagged += 1
                if flagged <= args.show:
                    print(f"{path}::{name}", first_difference(old.words(name), new.words(name)))
    print(f"{flagged:,} of the {symbols:,} symbols in {files:,} reformatted files look changed")


if __name__ == "__main__":
    main()
