"""The code and the concepts that a text names. A name that could mean two things means neither."""

import re
from collections.abc import Iterable, Iterator
from posixpath import dirname, join
from typing import NamedTuple
from urllib.parse import unquote

from okf.capture.harvest import Fact
from okf.capture.inputs import Inputs
from okf.capture.pages import Block
from okf.code.languages.paths import inside
from okf.format.model import Node
from okf.format.names import by_key, by_symbol, dotted

_SPAN = re.compile(r"`([^`\n]{1,300})`")
_CALLED = re.compile(r"@?([\w$./:#\\-]+)(\(.*\))?")
_WORD = re.compile(r"[\w$][\w$./:-]*(\(\))?")
_LIKE_CODE = re.compile(r"[^\W_]_+[^\W_]|\w\.\w|\w/\w|::")
_DISTINCTIVE = re.compile(r"_|[a-z\d][A-Z]")
_LINE = re.compile(r"(:\d+)+$|#L\d.*")
_TICKET = re.compile(r"\b[A-Z][A-Z\d]{1,15}-\d+\b")


class Named(NamedTuple):
    node: Node
    inferred: bool


def tie_to_code(inputs: Inputs, fact: Fact, rel: str, blocks: Iterable[Block]) -> None:
    for node, inferred in code_named(inputs, fact.source, blocks):
        fact.tie(rel, node, inferred=inferred)


def code_named(inputs: Inputs, source: str, blocks: Iterable[Block]) -> Iterator[Named]:
    """Links and paths are sure. A bare name is a guess, made only if it does not read as a plain word."""
    if not inputs.layout.has_code:
        return
    paths: dict[str, None] = {}
    words: dict[str, bool] = {}  # whether each is surely meant as code
    for block in (block for block in blocks if block.kind != "code"):
        paths |= dict.fromkeys(linked_path(source, link) for link in block.links)
        for span in _SPAN.findall(block.text):
            if found := _CALLED.fullmatch(span.strip()):
                word = _LINE.sub("", found[1]).replace("\\", "/")
                words[word] = words.get(word, False) or bool(found[2]) or word.istitle()
        for found in _WORD.finditer(_SPAN.sub(" ", block.text)):
            word = _LINE.sub("", found[0].removesuffix("()").rstrip(".:-"))
            if (found[1] or _LIKE_CODE.search(word)) and "//" not in word and len(word) <= 300:
                words[word] = words.get(word, False) or bool(found[1])
    yield from (Named(node, False) for path in paths if path and (node := inputs.code(path)))
    inputs.graph.named({name for word in words for name in _names(word)})
    yield from filter(None, (_meant(inputs, source, word, sure) for word, sure in words.items()))


def linked_path(source: str, link: str) -> str:
    """Where a page's link leads, from the repository root. Nothing for a URL, or the root itself."""
    path = unquote(re.split("[#?]", link, maxsplit=1)[0]).replace("\\", "/")
    if not path or re.match(r"[a-z][a-z\d+.-]*:(?!:)|//", path):
        return ""
    return inside(path[1:]) if path.startswith("/") else inside(dirname(source), path)


def _names(word: str) -> list[str]:
    return [by_symbol(word.rpartition("/")[2]), by_symbol(re.split("[./:#]", word)[-1])]


def _meant(inputs: Inputs, source: str, word: str, sure: bool) -> Named | None:
    if not word.strip("./"):
        return None
    if re.search(r"[./]", word):
        for path in (word, join(dirname(source), word)):
            if node := inputs.code(path):
                return Named(node, False)
    if not (sure or re.search("[./:#]", word) or _DISTINCTIVE.search(word)):
        return None
    found = {node.id: node for nodes in inputs.graph.named(_names(word)).values() for node in nodes}
    matches = [node for node in found.values() if node.status != "deprecated" and _answers(node, word)]
    return Named(matches[0], True) if len(matches) == 1 else None


def _answers(node: Node, word: str) -> bool:
    if f"/{node.code}".endswith(f"/{word}"):
        return True
    name = word.replace("::", ".").replace("#", ".")
    return bool(node.symbol or "." in name) and f".{dotted(node.code)}".endswith(f".{name}")


def ticket_keys(text: str) -> list[str]:
    """Keys such as `SHOP-12`."""
    return _TICKET.findall(text)


def keyed(inputs: Inputs, key: str, *types: str) -> Node | None:
    """The one concept of these types that has this id."""
    nodes = [node for node in inputs.graph.named([by_key(key)])[by_key(key)] if node.type in types]
    return nodes[0] if len(nodes) == 1 else None
