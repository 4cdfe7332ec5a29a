from functools import reduce
from unittest import mock

import pytest

from okf.errors import InputError
from okf.format import edit
from okf.format.edit import set_each, set_field

NEW = {"target": "/n.md", "rel": "governs"}
VALUES = {
    ("links", 0, "anchor"): "v1:a",
    ("links", 1, "target"): "/c.md",
    ("links", 1, "anchor"): "v1:b",
    ("links", 2): NEW,
    ("links", 3): NEW,
    ("title",): "New",
}


@pytest.mark.parametrize(
    "yaml",
    [
        "links:\n  - target: /a.md # first\n  - target: /b.md\n    rel: uses\n",
        "links:\n- /a.md\n- /b.md\ntitle: Old\n",
        "links: [/a.md, {target: /b.md}]\n",
        "links: [\n  {target: /a.md},\n  {target: /b.md}\n]\n",
        "shared: &s [{target: /a.md}, {target: /b.md}]\nlinks: *s\n",
        "links: []\n",
        "title: Old\n",
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_setting_many_fields_reads_as_setting_each_in_turn(yaml, line_end):
    data = f"---\n{yaml}---\nBody\n".replace("\n", line_end).encode()
    assert set_each(data, VALUES) == reduce(lambda text, pair: set_field(text, *pair), VALUES.items(), data)


def test_one_field_that_cannot_be_set_refuses_them_all():
    with pytest.raises(InputError, match="no place"):
        set_each(b"---\nlinks: [a]\n---\n", {("links", 0): "b", ("links", 7): "c"})


def test_a_thousand_entries_of_a_list_cost_one_reading_and_one_check():
    data = ("---\nlinks:\n" + "  - target: /old.md\n" * 1000 + "---\n").encode()
    values = {("links", at, "target"): "/new.md" for at in range(1000)}
    with mock.patch.object(edit, "read_yaml", wraps=edit.read_yaml) as reading:
        changed = set_each(data, values | {("links", 1000 + at): {"target": "/new.md"} for at in range(9)})
    assert (changed.count(b"  - target: /new.md\n"), reading.call_count) == (1009, 2)
