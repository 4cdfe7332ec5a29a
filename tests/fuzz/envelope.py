"""The frontmatter reader and its repair. An input is a file, or the YAML of one."""

import json
import re

import msgspec
import yaml

from okf.format.concept import parse_concept
from okf.format.edit import quote_repaired
from okf.format.fences import split_file, with_lf
from okf.format.frontmatter import field_lines, parse_envelope
from okf.format.generated import parse_generated
from okf.format.model import Site
from okf.format.problems import UnreadableError
from okf.format.yaml_repair import read_yaml
from okf.format.yaml_scalars import field_name
from okf.format.yaml_text import dump_fields

BOM = b"\xef\xbb\xbf"
YAML = [
    b"type: Note\ntitle: Outage: the second\n  and more\nauthor: @scope/pkg\ntags: a, b",
    b"Title: [WIP] Plan # soon\ndescription: Issue #12\nversion: 0.10\nverified: yes\nn: -1.5e3",
    b"links:\n  - target: /a.md # why\n    rel: [cites, uses]\n  # next\n  - b.md\n  - {to: c, rel: x}\nz: 1",
    b"base: &b {x: 1, y: [2, 3]}\nmore:\n  <<: *b\n  y: !!str 4\nagain: *b",
    b"text: |\n  one\n  # two\n\nfold: >-\n  a\n  b\n'k': \"v\\n\" # c\n? q\n: 'it''s'",
    b"tags: [\n  a, # first\n  b,\n]\nverified:\n  by: human:me\n  at: 2026\nempty:\nlist:\n- a\n-\n- - b",
    "{type: Edge, from: a, rel: r, to: 'é😀', sources: [{resource: x/y}]}".encode(),
]
SEEDS = [
    *YAML,
    BOM + b"---\r\ntype: Note\r\n---\r\n# Head\r\n<<<<<<< a\r\n=======\r\n>>>>>>> b\r\n",
    b'---\ntype: Function\ntitle: f\ndescription: "A: b"\ncode: a/b.py::f\nlanguage: python\n'
    b'generated: {by: "process:okf-code"}\nlinks:\n  - target: /code/a/b-py/g.md\n    rel: calls\n---\n'
    b"<!-- okf:begin -->\n[g](g.md)\n\n<!-- okf:end -->\n",
]
WORDS = [
    *(
        "---\n",
        "...\n",
        "--- ",
        "%YAML 1.1\n",
        ": ",
        ":\n",
        "\n  ",
        "\n- ",
        "\n  - ",
        "? ",
        " #",
        "\n# c\n",
        "\t",
    ),
    *(
        "&a ",
        "*a",
        "<<: ",
        "!!str ",
        "!!int ",
        "!x ",
        "|\n  ",
        ">-\n  ",
        "|+\n",
        "[]",
        "{}",
        ", ",
        "''",
        '""',
    ),
    *("\r\n", "\r", "\x85", "\u2028", "\u2029", "\ufeff", "\xa0", "é", "😀", "\\u0000", "\\x85", "<<<<<<< "),
    *(
        "title",
        "description",
        "tags",
        "links",
        "target",
        "rel",
        "verified",
        "code",
        "null",
        "~",
        "no",
        "1e999",
    ),
]


def check(data):
    is_file = data.removeprefix(BOM).startswith(b"---")
    data = data if is_file else b"---\n" + data + b"\n---\nBody\n"
    try:
        envelope = parse_envelope(data)
    except UnreadableError as error:
        assert 1 <= error.line <= len(data.splitlines()) + 1
        assert parse_generated("code/a", data, "code") is None
        return
    _reads_as_a_concept(data)
    if envelope.fields is None:
        return
    assert json.loads(msgspec.json.encode(envelope.fields)) == envelope.fields
    plain = with_lf(data.decode().removeprefix("\ufeff")).encode()
    assert parse_envelope(BOM + plain.replace(b"\n", b"\r\n")) == envelope
    for key in list(envelope.fields)[:3]:
        assert 1 <= field_lines(data)((key, 0)) <= envelope.body_line
    _valid_yaml_is_not_repaired(data)
    _repair_keeps_the_meaning(data, envelope)
    dumped = dump_fields(envelope.fields)
    if not re.search(r"title:( null|\n)|(title|description): [\[{]", dumped):  # those hold only text
        written = parse_envelope(f"---\n{dumped}---\n".encode())
        assert (written.fields, written.problems) == (envelope.fields, ())


def _reads_as_a_concept(data):
    concept = parse_concept("code/a", data, Site())
    msgspec.json.encode(concept.record)
    assert parse_generated("code/a", data, "code") in (None, (concept.record, concept.document.body))


def _valid_yaml_is_not_repaired(data):
    """Except that a title or description which YAML takes for a list, a mapping or a tag is words."""
    parts = split_file(data)
    try:
        theirs = yaml.load(parts.yaml, yaml.CBaseLoader) or {}
    except yaml.YAMLError:
        return
    ours = read_yaml(parts)
    if "<<" in parts.yaml:  # the base loader does not know merges
        return
    assert all(each.key in ("title", "description") and each.text[0] in "[{!" for each in ours.repairs)
    if not ours.repairs and not ours.duplicates:
        assert _agrees(ours.fields, {field_name(key): value for key, value in theirs.items()})


def _agrees(ours, theirs):
    """PyYAML's base loader leaves every scalar as text."""
    if isinstance(ours, dict):
        return ours.keys() == theirs.keys() and all(_agrees(ours[key], theirs[key]) for key in ours)
    if isinstance(ours, list):
        return len(ours) == len(theirs) and all(map(_agrees, ours, theirs))
    return ours == theirs if isinstance(ours, str) else isinstance(theirs, str)


def _repair_keeps_the_meaning(data, envelope):
    fixed = quote_repaired(data)
    if not any(problem.code == "repaired-yaml" for problem in envelope.problems):
        assert fixed == data
        return
    after = parse_envelope(fixed)
    assert (after.fields, after.body) == (envelope.fields, envelope.body)
    assert quote_repaired(fixed) == fixed
    list(yaml.parse(split_file(fixed).yaml, yaml.CBaseLoader))
