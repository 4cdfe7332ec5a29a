import copy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from okf.errors import InputError
from okf.format.edit import (
    append_item,
    foreign_fields_text,
    quote_repaired,
    remove_field,
    replace_body,
    set_field,
)
from okf.format.frontmatter import parse_envelope

BOM = b"\xef\xbb\xbf"
STAMP = {"by": "me"}


def file(yaml, body="    Body\n"):
    return f"---\n{yaml}\n---\n{body}".encode()


def on_windows(data):
    return BOM + data.replace(b"\n", b"\r\n")


@pytest.mark.parametrize("saved", [bytes, on_windows])
@pytest.mark.parametrize(
    ("before", "edit", "arguments", "after"),
    [
        ("# é😀\ns:   draft  # now\nx: [1,2]", set_field, ("s", "done"), "# é😀\ns:   done  # now\nx: [1,2]"),
        ("Title: 'A'", set_field, ("title", "It's"), "Title: 'It''s'"),
        ('title: "A"', set_field, ("title", "B"), 'title: "B"'),
        ("x: [1,2]", set_field, ("x", [1, 2]), "x: [1,2]"),
        ("x: 1", set_field, ("x", True), "x: true"),
        ("x: # later", set_field, ("x", "No"), 'x: "No" # later'),
        ("title: A: b", set_field, ("x", 1), "title: A: b\nx: 1"),
        ("title: A: b #1\nx: 1", set_field, ("title", "C"), "title: C\nx: 1"),
        ("x: >\n  a\n  b\n\ny: 1", set_field, ("x", "c"), "x: c\n\ny: 1"),
        ("tags: # ours\n- a\n- b", set_field, ("tags", ["c"]), "tags: # ours\n- c"),
        (
            "links:\n- to: a # why\n- b",
            set_field,
            (("links", 0, "k"), 1),
            "links:\n- to: a # why\n  k: 1\n- b",
        ),
        ("links:\n  - /a.md", set_field, (("links", 0, "k"), 1), "links:\n  - target: /a.md\n    k: 1"),
        ("links: [{to: a}]", set_field, (("links", 0, "k"), "v1:x"), 'links: [{to: a, k: "v1:x"}]'),
        ("a: &a [1]\nb: *a", set_field, (("b", 0), 2), "a: &a [1]\nb: [2]"),
        ("a: 1 # one\n# two\nb: 2\na: 3", remove_field, ("a",), "# two\nb: 2"),
        ("a: 1", remove_field, (("b", 2),), "a: 1"),
        ("a: [x, y, z]", remove_field, (("a", 2),), "a: [x, y]"),
        ("a:\n  - k: 1\n    m: 2", remove_field, (("a", 0, "k"),), "a:\n  - m: 2"),
        ("a: [\n  # why\n  x, # one\n]", remove_field, (("a", 0),), "a: [\n  # why\n   # one\n]"),
        ("{k: 1 # why\n}", remove_field, ("k",), "{ # why\n}"),
        ("\ufeffa: x # one\nb: y", set_field, ("b", "z"), "\ufeffa: x # one\nb: z"),
        ("a: # ours\n  - x", remove_field, (("a", 0),), "a: [] # ours"),
        ("a:\n- x\n# next\nb: 1", append_item, ("a", "z"), "a:\n- x\n- z\n# next\nb: 1"),
        ("a: [\n  x,  # why\n]", append_item, ("a", "z"), "a: [\n  x,  # why\n  z,\n]"),
        ("tags: a, b", append_item, ("tags", "c"), "tags: [a, b, c]"),
        ("a: 1", append_item, ("v", STAMP), "a: 1\nv:\n  - by: me"),
        ("v: true # bot", append_item, ("v", STAMP), "v: # bot\n  - by: me"),
        ("v: {by: 'x'}", append_item, ("v", STAMP), "v:\n  - {by: 'x'}\n  - {by: me}"),
        ("v:\n  by: x # hm\n  at: z", append_item, ("v", STAMP), "v:\n  - by: x # hm\n    at: z\n  - by: me"),
        (
            'title: A: "b"\nx: 1 # c\nauthor: @me',
            quote_repaired,
            (),
            'title: "A: \\"b\\""\nx: 1 # c\nauthor: "@me"',
        ),
    ],
)
def test_an_edit_changes_only_what_it_must(saved, before, edit, arguments, after):
    assert edit(saved(file(before)), *arguments) == saved(file(after))


def test_a_file_without_frontmatter_gains_it():
    assert set_field(on_windows(b"# A\n"), "type", "Note") == on_windows(file("type: Note", "# A\n"))


@pytest.mark.parametrize(
    ("yaml", "path"),
    [("a: &a 1\nb: *a", "a"), ("a: &a [1]\nb: *a", ("a", 0)), ("a: x", ("a", "b")), ("a: []", ("a", 3))],
)
def test_an_edit_that_would_lose_something_is_refused(yaml, path):
    with pytest.raises(InputError, match="`a"):
        set_field(file(yaml), path, 2)


def test_a_new_body_keeps_the_frontmatter_and_the_line_ends():
    assert replace_body(on_windows(file("a:  1")), "x\ny\n") == on_windows(file("a:  1", "x\ny\n"))
    assert replace_body(b"---\n---\na\r\nb\nc\r\n", "a\nB\nc\n") == b"---\n---\na\r\nB\nc\r\n"
    assert replace_body(b"---\na: 1\n---", "x") == file("a: 1", "x")


def test_foreign_text_is_what_a_generator_does_not_write():
    yaml = "# top\nType: A\nowner:  me # hm\nlinks:\n- target: x\n  # why\nnotes: |\n  a: b\n\n  c\ntitle: B"
    kept = foreign_fields_text(on_windows(file(yaml)), {"type", "title", "links"})
    assert kept == "# top\nowner:  me # hm\n# why\nnotes: |\n  a: b\n\n  c\n"


STYLES = [
    " word",
    "   'é😀'  # note",
    ' "a\n  b"',
    " Not: yaml",
    "",
    " # note",
    " |\n  text\n\n  more",
    " []",
    " [a,b , {k: 1}]",
    " [\n  a, # note\n  b\n  ]",
    " {k: 1, m: [2]}",
    "\n- a\n-\n- - b\n  - c",
    " # note\n    - k: 1 # note\n      # more\n      m: >\n        text\n    - {k: 2}",
    "\n  k:\n  - 1\n  m: 'x'",
    "\n  # a - b\n  - # c - d\n    k: 1",
    "\n  word",
]
NEW_VALUES = st.recursive(
    st.text("a :#'\"\n,]é", max_size=4) | st.integers(0, 9) | st.none(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("kmz"), inner),
    max_leaves=4,
)


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(STYLES), min_size=3, max_size=3), st.booleans(), NEW_VALUES, st.data())
def test_any_edit_reads_back_right_and_leaves_the_other_lines(styles, is_windows, value, choices):
    saved = on_windows if is_windows else bytes
    head, tail = f"---\nfirst:{styles[0]}\n# above\n", f"# below\nlast:{styles[2]}\n---\nBody\n"
    data = saved(f"{head}it:{styles[1]}\n{tail}".encode())
    expected = copy.deepcopy(parse_envelope(data).fields)
    holder, path = expected, ("it",)
    while isinstance(inner := holder[path[-1]], dict | list) and inner and choices.draw(st.booleans()):
        steps = list(inner) if isinstance(inner, dict) else range(len(inner))
        holder, path = inner, (*path, choices.draw(st.sampled_from(steps)))
    action = choices.draw(st.sampled_from(["set", "remove", "add"]))
    if action == "remove":
        edited = remove_field(data, path)
        del holder[path[-1]]
    elif action == "add" and isinstance(inner, dict):
        edited, inner["new"] = set_field(data, (*path, "new"), value), value
    elif action == "add" and isinstance(inner, list):
        edited = set_field(data, (*path, len(inner)), value)
        inner.append(value)
    else:
        edited, holder[path[-1]] = set_field(data, path, value), value
    assert parse_envelope(edited).fields == expected
    assert edited.startswith(saved(head.encode())) and edited.endswith(saved(tail.encode()).removeprefix(BOM))
    assert edited.count(b"\r\n") == (edited.count(b"\n") if is_windows else 0)


@pytest.mark.parametrize(
    ("before", "edit", "arguments", "after"),
    [
        ("m:\n  ? a", set_field, (("m", "b"), 2), "m:\n  ? a\n  b: 2"),
        ("a: 1 # c\n? q # d", remove_field, ("q",), "a: 1 # c"),
        ("a: 1\n?\n> # d", remove_field, ("",), "a: 1"),
        ("? a\nb: 1", set_field, ("c", 2), "? a\nb: 1\nc: 2"),
        ("a: 1\nb: 2\n" + "a: 1\n" * 5000 + "c: 3", remove_field, ("a",), "b: 2\nc: 3"),
        ("a: # c\u2028- x\nb: 1", set_field, ("b", 2), "a: # c\u2028- x\nb: 2"),
    ],
    ids=["inner lone key", "last lone key", "block key", "lone key", "repeated key", "line separator"],
)
def test_rare_yaml_is_edited_too(before, edit, arguments, after):
    assert edit(file(before), *arguments) == file(after)


@pytest.mark.parametrize(
    ("yaml", "edit", "arguments"),
    [
        ("? q # a: b", set_field, (("q", "r"), "text")),
        ("? q", set_field, ("q", "text")),
        ("m: {a, b}", set_field, (("m", "a"), "text")),
        ("m: {x: &p {k: 1}, y: *p}", set_field, (("m", "x", "k"), 2)),
        ("b: &b {x: 1}\nm: {<<: *b, y: 2}", remove_field, (("m", "x"),)),
        ("description: a", set_field, ("description", ["b", "c"])),
    ],
)
def test_an_edit_that_would_not_read_back_as_asked_is_refused(yaml, edit, arguments):
    with pytest.raises(InputError, match="edit the file by hand"):
        edit(file(yaml), *arguments)


def test_a_path_or_a_value_past_the_limit_of_depth_is_refused():
    value = []
    for _ in range(5000):
        value = [value]
    for arguments in [(("b",) * 5000, 1), ("b", value)]:
        with pytest.raises(InputError, match="64 levels"):
            set_field(file("a: 1"), *arguments)
    assert set_field(file("a: 1"), ("b",) * 64, 1).count(b"b:") == 64
