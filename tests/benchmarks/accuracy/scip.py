"""Scores okf's call edges against a SCIP index, which a compiler made of the same tree.

    python -m tests.benchmarks.accuracy.scip TREE INDEX [--show 20]

An edge is a pair of a caller and a callee, both named functions, methods or classes of the indexed files
(a test is a caller too). okf's spans say which symbol stands around a line; the index says what is meant.

Recall: the share of the index's edges that okf has. A reference is a call where the text shows one. A call
to a function that the index names and okf has no symbol for counts as missed.

Precision: an edge is confirmed where the index has a reference to the callee within the caller. It is
unjudged where the caller calls that name but the index cannot say what it means (an untyped receiver,
a variable or a field of the project that holds a function), and for a constructor that a call of a class
only implies. Any other edge is wrong. `precision` leaves the unjudged out; `at worst` counts them as wrong.
"""

import argparse
import re
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

from msgspec import Struct

from okf.code.languages import is_manifest, language_of
from tests.code.analyse import extract_all, resolve_all

CALLABLE = ("Function", "Method", "Class")
CONSTRUCTORS = ("constructor", "__init__", "__new__")
ARGUMENTS = r"\s*(?:!|\?\.|(?:::)?<(?:[^<>();]|<(?:[^<>;]|<[^<>;]*>)*>)*>)?[(`]"
CALL_AFTER = re.compile(ARGUMENTS)
CALL_BEFORE = re.compile(r"(?:\bnew\s+|^\s*@|(?:^|[\s(>{}])<)(?:[\w$]+\.)*$")
CALLED_NAME = re.compile(rf"([\w$#]+)(?={ARGUMENTS})")


class Occurrence(Struct, frozen=True):
    """A name in a file. Lines count from 1, and columns from 0."""

    line: int
    start: int
    end: int
    symbol: str
    defines: bool


class Truth(Struct):
    """What the index says, in pairs of a caller and a callee, each a `(path, name)`."""

    calls: set = set()
    references: set = set()
    constructed: set = set()  # a caller, and the name by which it called a constructor
    untyped: set = set()  # a caller, and a name that it calls and the index does not explain


def read_index(file):
    """The occurrences of each document, by its path. The field numbers are those of `scip.proto`."""
    documents = defaultdict(list)
    for document in map(fields, fields(Path(file).read_bytes())[2]):
        path = document[1][0].decode()
        for occurrence in map(fields, document[2]):
            line, start, *_, end = varints(occurrence[1][0])
            symbol = b"".join(occurrence[2]).decode()
            if symbol.startswith("local "):
                symbol += " " + path
            documents[path].append(Occurrence(line + 1, start, end, symbol, bool(sum(occurrence[3]) & 1)))
    return documents


def fields(message):
    """The values of a protobuf message by field number. SCIP has only varints and byte strings."""
    found, at = defaultdict(list), 0
    while at < len(message):
        tag, at = varint(message, at)
        value, at = varint(message, at)
        if tag & 7 == 2:
            value, at = message[at : at + value], at + value
        found[tag >> 3].append(value)
    return found


def varint(data, at):
    value = shift = 0
    while data[at] & 0x80:
        value, shift, at = value | (data[at] & 0x7F) << shift, shift + 7, at + 1
    return value | data[at] << shift, at + 1


def varints(data):
    at = 0
    while at < len(data):
        value, at = varint(data, at)
        yield value


def read_tree(tree):
    """The bytes of the source files and manifests that Git would not ignore, or of all outside Git."""
    listed = subprocess.run(["git", "ls-files", "-zco", "--exclude-standard"], cwd=tree, capture_output=True)
    paths = listed.stdout.decode().split("\0")[:-1] or [
        file.relative_to(tree).as_posix() for file in tree.rglob("*")
    ]
    return {
        path: (tree / path).read_bytes().replace(b"\r\n", b"\n")
        for path in sorted(paths)
        if (language_of(path) or is_manifest(path))
        and "node_modules/" not in path
        and (tree / path).is_file()
    }


def last_name(name):
    return name.rpartition(".")[2]


def is_constructor(name):
    *outer, last = name.split(".")
    return last in CONSTRUCTORS or outer[-1:] == [last]


def definitions(documents, facts, lines):
    """okf's symbol for each of the index's, matched by the line and the name of its definition."""
    found = {}
    for path, occurrences in documents.items():
        declared = {(span.line, last_name(span.name)): span.name for span in facts[path].spans}
        for at in (occurrence for occurrence in occurrences if occurrence.defines):
            word = lines[path][at.line - 1][at.start : at.end]
            name = declared.get((at.line, word))
            if name and not at.symbol.endswith((")", "]")):
                found.setdefault(at.symbol, set()).add((path, name))
            elif at.symbol.endswith(")."):
                found.setdefault(at.symbol, set())
    return found


def owners(spans):
    """The innermost symbol around each line."""
    widest_first = sorted(spans, key=lambda span: (span.first - span.last, len(span.name)))
    return {line: span.name for span in widest_first for line in range(span.first, span.last + 1)}


def read_truth(documents, facts, lines, types):
    meanings, truth = definitions(documents, facts, lines), Truth()
    variables = {at.symbol for occurrences in documents.values() for at in occurrences if at.defines}
    for path, occurrences in documents.items():
        owner, explained = owners(facts[path].spans), set()
        for at in occurrences:
            outside = at.symbol not in variables and not at.symbol.startswith("local ")
            if at.defines or at.symbol in meanings or outside:
                explained.add((at.line, at.end))
            if not at.defines and at.symbol in meanings and at.line in owner:
                callees = meanings[at.symbol] or {("no symbol", at.symbol)}
                note_reference(truth, (path, owner[at.line]), callees, at, lines[path][at.line - 1], types)
        for number, name in owner.items():
            for call in CALLED_NAME.finditer(lines[path][number - 1]):
                if (number, call.end()) not in explained:
                    truth.untyped.add(((path, name), call[1]))
    return truth


def note_reference(truth, caller, callees, at, line, types):
    truth.references.update((caller, callee) for callee in callees)
    if any(is_constructor(name) for _, name in callees):
        truth.constructed.add((caller, line[at.start : at.end]))
    if CALL_AFTER.match(line, at.end) or CALL_BEFORE.search(line[: at.start]):
        called = frozenset(callee for callee in callees if types.get(callee, "Function") in CALLABLE)
        if called and caller not in called and types[caller] in (*CALLABLE, "Test"):
            truth.calls.add((caller, called))


def verdict(edge, truth):
    caller, (_, name) = edge
    if edge in truth.references or (caller, last_name(name)) in truth.constructed:
        return "confirmed"
    return "unjudged" if (caller, last_name(name)) in truth.untyped or is_constructor(name) else "wrong"


def score(tree, index):
    """The verdict on each of okf's edges with its basis, and the index's calls with okf's basis or None."""
    sources = read_tree(tree)
    facts = extract_all(sources)
    documents = {path: found for path, found in read_index(index).items() if path in facts}
    lines = {path: sources[path].decode(errors="replace").split("\n") for path in documents}
    types = {(path, symbol.name): symbol.type for path in documents for symbol in facts[path].symbols}
    truth = read_truth(documents, facts, lines, types)
    edges = {
        ((path, edge.source), (edge.path, edge.name)): edge.basis
        for path, resolution in resolve_all(facts).items()
        for edge in resolution.dependencies
        if edge.rel == "calls"
        and types.get((path, edge.source)) in (*CALLABLE, "Test")
        and types.get((edge.path, edge.name)) in CALLABLE
    }
    found = {
        (caller, min(callees)): max(edges.get((caller, callee), "") for callee in callees) or None
        for caller, callees in truth.calls
    }
    return {edge: (basis, verdict(edge, truth)) for edge, basis in edges.items()}, found


def share(part, whole):
    return f"{part / whole:.1%} ({part}/{whole})" if whole else "none"


def report(verdicts, found, show):
    counts = Counter(verdicts.values())
    for basis in ("resolved", "inferred"):
        right, wrong, unjudged = (counts[basis, kind] for kind in ("confirmed", "wrong", "unjudged"))
        worst = share(right, right + wrong + unjudged)
        print(f"{basis}: precision {share(right, right + wrong)}, at worst {worst}")
    bases = Counter(found.values())
    print(f"recall: {share(len(found) - bases[None], len(found))}", end=", ")
    print(f"by resolved edges alone {share(bases['resolved'], len(found))}")
    faults = defaultdict(list, missed=[edge for edge, basis in found.items() if not basis])
    for edge, (basis, kind) in verdicts.items():
        if kind != "confirmed":
            faults[f"{kind} {basis}"].append(edge)
    for label, edges in sorted(faults.items()):
        for caller, callee in sorted(edges)[:: max(1, len(edges) // max(1, show))][:show]:
            print(f"{label}: {'::'.join(caller)} -> {'::'.join(callee)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tree", type=Path, help="the folder in which the indexer ran")
    parser.add_argument("index", type=Path, help="the index.scip that it wrote")
    parser.add_argument("--show", type=int, default=0, help="list this many edges of each kind of fault")
    arguments = parser.parse_args()
    report(*score(arguments.tree, arguments.index), arguments.show)


if __name__ == "__main__":
    main()
