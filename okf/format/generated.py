"""A short cut for files exactly as the code layer writes them, which are most files of a large bundle.

It gives what `parse_concept` gives, several times faster, and declines anything that it is not sure of.
"""

import re

from okf.format import names
from okf.format.markdown import BEGIN, END, one_line
from okf.format.model import CODE_PRODUCER, CODE_TYPES, Link, Node, Record
from okf.format.names import ConceptId
from okf.format.problems import MAX_FRONTMATTER_BYTES
from okf.format.record import record_of
from okf.format.yaml_text import scalar

_PART = r"[A-Za-z0-9_][A-Za-z0-9_.-]*"
_REL = "contains|imports|calls|inherits|implements|overrides|references"
_LINK = rf"  - target: /([A-Za-z0-9_./-]+)\.md\n    rel: ({_REL})\n(?:    basis: (inferred)\n)?"
_LINKS = re.compile(_LINK)
_HEAD = re.compile(
    rf"---\ntype: ({'|'.join(sorted(CODE_TYPES))})\ntitle: (.+)\n(?:description: (.+)\n)?"
    rf"code: ({_PART}(?:/{_PART})*\.[a-z]+(?:::{_PART})?)\nlanguage: [a-z]+\n"
    rf'generated: \{{by: "{CODE_PRODUCER}"\}}\n(?:links:\n((?:{_LINK})+))?---\n(?={BEGIN}\n)'
)
_ESCAPED = re.compile(r"\\(.)")


def parse_generated(concept: ConceptId, data: bytes, code_dir: str) -> tuple[Record, str] | None:
    """The record and the body, or None."""
    if len(data) > MAX_FRONTMATTER_BYTES or b"\r" in data or b"<<<<<<<" in data or names.is_catalog(concept):
        return None
    try:
        text = data.decode()
    except UnicodeDecodeError:
        return None
    head = _HEAD.match(text)
    if not head or not text.endswith(f"\n{END}\n") or text.count(END) > 1:
        return None
    kind, title, description, code, listed = head.groups()[:5]
    title, description = _value(title), _value(description) if description else ""
    entries = _LINKS.findall(listed or "")
    is_plain = not listed or (
        "/." not in listed and "//" not in listed and listed.count(f" /{code_dir}/") == len(entries)
    )
    if not title or description is None or not is_plain:
        return None
    node = Node(concept, kind, title, description, code=code, generated_by=CODE_PRODUCER)
    links = [Link(("id:" + target,), rel, basis or "resolved") for target, rel, basis in entries]
    return record_of(node, {}, links), text[head.end() :]


def _value(written: str) -> str | None:
    """The text that a scalar stands for, if okf would write that text just so."""
    text = _ESCAPED.sub(r"\1", written[1:-1]) if written[0] == '"' else written
    return one_line(text) if scalar(text) == written else None
