import json
import subprocess
import sys

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from okf.format.frontmatter import parse_envelope
from okf.format.yaml_text import dump_fields, scalar

TEXTS = st.text(max_size=12) | st.text(" :#-,[]{}?'\"\\\n\tayn_1.é\u2028\xa0", max_size=6)
SCALARS = TEXTS | st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False)
KEYS = TEXTS.map(lambda text: f"{text}k")
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=6)


def test_fields_are_laid_out_for_people():
    fields = {
        "title": "Größe, 重量",
        "code": "a.py::B.c",
        "tags": ["a", "b, c"],
        "generated": {"by": "process:okf-code"},
        "links": [{"target": "/x.md", "rel": "calls"}],
    }
    assert dump_fields(fields) == (
        'title: Größe, 重量\ncode: a.py::B.c\ntags: [a, "b, c"]\ngenerated: {by: "process:okf-code"}\n'
        "links:\n  - target: /x.md\n    rel: calls\n"
    )


@pytest.mark.parametrize(
    "text", ["", "No", "y", "NULL", "1e3", "0o7", "12:30", "_1", "a: b", "a #b", "a:", "a ", "="]
)
def test_text_that_some_reader_would_misread_is_quoted(text):
    assert scalar(text) == f'"{text}"'


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.dictionaries(KEYS, VALUES, min_size=1, max_size=3))
def test_every_reader_reads_back_what_was_written(fields):
    text = dump_fields(fields)
    envelope = parse_envelope(f"---\n{text}---\n".encode())
    assert json.dumps(envelope.fields) == json.dumps(yaml.safe_load(text)) == json.dumps(fields)


def test_writing_loads_no_yaml_library():
    check = "import sys, okf.format.yaml_text, okf.format.problems; sys.exit('yaml' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
