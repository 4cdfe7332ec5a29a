import json
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from okf.format.frontmatter import field_lines, parse_envelope
from okf.format.problems import MAX_CONCEPT_BYTES, MAX_FRONTMATTER_BYTES, UnreadableError

CONFLICT = "<<<<<<< ours\na: 1\n=======\na: 2\n>>>>>>> theirs\n"
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{i}: &a{i} [{f'*a{i - 1}, ' * 9}]\n" for i in range(1, 12))
ALIAS_CHAIN = "a0: &a0 [x]\n" + "".join(f"a{i}: &a{i} [*a{i - 1}]\n" for i in range(1, 500))


def file(yaml, body=""):
    return f"---\n{yaml}\n---\n{body}".encode()


def warnings(envelope):
    return [(problem.code, problem.line) for problem in envelope.problems]


@pytest.mark.parametrize(
    "title", ["No", "0.10", "12:30", "1984", "true", "null", "2026-01-02", "a --- b", "C#"]
)
def test_a_title_is_the_text_as_typed(title):
    envelope = parse_envelope(file(f"title: {title}"))
    assert (envelope.fields, envelope.problems) == ({"title": title}, ())


@pytest.mark.parametrize(
    ("yaml", "fields"),
    [
        ("verified: true\nconfidence: 0.90\nmax: 5", {"verified": True, "confidence": 0.9, "max": 5}),
        ("verified: yes\ncountry: NO\nflag: 'true'", {"verified": True, "country": "NO", "flag": "true"}),
        ("okf_version: 0.2\nid: 7\nexternal_id: 12", {"okf_version": "0.2", "id": "7", "external_id": "12"}),
        ("due: 2026-01-02T09:00:00Z\nzip: 007", {"due": "2026-01-02T09:00:00Z", "zip": "007"}),
        (
            "a: .nan\nb: 1.0e+999\nc:\ndescription: null",
            {"a": ".nan", "b": "1.0e+999", "c": None, "description": None},
        ),
        ("tags: [no, 2024, 1.10]", {"tags": ["no", "2024", "1.10"]}),
        ("tags: billing, on call", {"tags": ["billing", "on call"]}),
        ("tags: \"['a', 'b c']\"", {"tags": ["a", "b c"]}),
        ("Type: Note\nTITLE: 1\nOwner: me", {"type": "Note", "title": "1", "Owner": "me"}),
        ("content: x\n1: y\nnull: z", {"content": "x", "1": "y", "null": "z"}),
        ("target: 0.9\nlinks: [{target: 2024}, 12]", {"target": 0.9, "links": [{"target": "2024"}, "12"]}),
        ("a: &a {x: 1, y: 1}\nb: {<<: *a, y: 2}", {"a": {"x": 1, "y": 1}, "b": {"x": 1, "y": 2}}),
        ("a: !!python/name:os.system x\nb: !!str 1", {"a": "x", "b": "1"}),
        ("# only a comment", {}),
    ],
)
def test_values_read_as_meant(yaml, fields):
    assert json.dumps(parse_envelope(file(yaml)).fields) == json.dumps(fields)


@pytest.mark.parametrize(
    "title",
    [
        "A: b",
        "@acme/ui",
        "`x` y",
        "[WIP]",
        "[a] b",
        "{{name}}",
        "*args",
        "!important x",
        '"A" b',
        "A: #1",
        "Ends:",
    ],
)
def test_a_line_that_is_not_yaml_is_read_as_typed_with_a_warning(title):
    envelope = parse_envelope(file(f"type: Note\ntitle: {title}\nlinks:\n- target: /a.md"))
    assert envelope.fields == {"type": "Note", "title": title, "links": [{"target": "/a.md"}]}
    assert warnings(envelope) == [("repaired-yaml", 3)]


def test_a_repaired_value_may_run_over_lines_and_later_lines_keep_their_numbers():
    envelope = parse_envelope(file("description: Why: it is\n  long\nauthor: @me\nx: 1\nx: 2"))
    assert envelope.fields == {"description": "Why: it is long", "author": "@me", "x": 2}
    assert warnings(envelope) == [("repaired-yaml", 2), ("repaired-yaml", 4), ("duplicate-key", 6)]


def test_a_title_cut_at_a_hash_is_reported():
    envelope = parse_envelope(file('type: Note # fine\ntitle: Issue #12\ndescription: "a #1"'))
    assert (envelope.fields["title"], warnings(envelope)) == ("Issue", [("cut-at-hash", 3)])


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_marks_and_line_ends_make_no_difference(mark, line_end):
    body = "\n    code\n---\ntitle: Second\n---\n"
    envelope = parse_envelope(mark + file("title: First", body).replace(b"\n", line_end))
    assert (envelope.fields, envelope.body, envelope.body_line) == ({"title": "First"}, body, 4)


@pytest.mark.parametrize("data", [b"\n---\na: 1\n---\n", b"--- \na: 1\n---", b"---\na: 1\n...\n"])
def test_fences_as_people_type_them(data):
    assert parse_envelope(data).fields == {"a": 1}


@pytest.mark.parametrize("text", ["", "# Title\n\n---\na: 1\n---\n", "-----\nRuled\n"])
def test_a_file_without_frontmatter_is_all_body(text):
    envelope = parse_envelope(text.encode())
    assert (envelope.fields, envelope.body, envelope.body_line) == (None, text, 1)


@pytest.mark.parametrize(
    ("data", "code", "line"),
    [
        (b"---\ntitle: Open\n", "unclosed-frontmatter", 1),
        (b"---\ntype: Note\ntitle: Caf\xe9\n---\n", "not-utf8", 3),
        (file("- a\n- list"), "bad-yaml", 2),
        (file("a: é: b\nlinks:\n  - target: x\n   rel: y"), "bad-yaml", 5),
        (file("a: 1\nstray words\nb: 2"), "bad-yaml", 3),
        (file("a: 1\n--- b"), "bad-yaml", 3),
        (file("a:\n  - &x [*x]"), "bad-yaml", 3),
        (file("a:\n  - \x00"), "bad-yaml", 3),
        (file(f"type: Note\n{CONFLICT}"), "conflict-markers", 3),
        (file("a: 1", f"```\né\n```\n{CONFLICT}"), "conflict-markers", 7),
        (f"{CONFLICT}".encode(), "conflict-markers", 1),
        (file("x: " + "[" * 50_000 + "]" * 50_000), "limit-exceeded", 2),
        (file("x:\n" + "- " * 50_000), "limit-exceeded", 3),
        (file(LAUGHS), "limit-exceeded", 8),
        (file(f"title: A: b\n{LAUGHS}"), "limit-exceeded", 9),
        (file(ALIAS_CHAIN), "limit-exceeded", 65),
        (file("x: " + "é" * (MAX_FRONTMATTER_BYTES // 2)), "limit-exceeded", 1),
        (b"x" * (MAX_CONCEPT_BYTES + 1), "limit-exceeded", 1),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_gives_its_cause_and_line(data, code, line):
    with pytest.raises(UnreadableError) as caught:
        parse_envelope(data)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.code, error.line) == (code, line)


@pytest.mark.parametrize(
    "body", ["Title\n=======\n", f"```diff\n{CONFLICT}```\n", "Look for `<<<<<<< HEAD`.\n"]
)
def test_what_only_looks_like_a_conflict_is_read(body):
    assert parse_envelope(file("a: 1", body)).body == body


def test_field_line_finds_keys_and_items_or_the_nearest_around_them():
    data = file("Title: é😀: b\nlinks:\n  - target: a\n  # note\n  - target: b\n    rel: c")
    paths = [("title",), ("links", 1), ("links", 1, "rel"), ("links", 9), ("absent",)]
    assert [field_lines(data)(path) for path in paths] == [2, 6, 7, 3, 1]


PIECES = [
    *"\n\n\n :-#[]{},&*!|>?'\"%\t\x85é\ufeff",
    "a: ",
    "title: ",
    "\n  ",
    "- ",
    "<<: ",
    "&a ",
    "*a",
    "1",
    "!%ff",
]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_frontmatter_is_json_or_unreadable(yaml):
    data = file(yaml)
    try:
        fields = parse_envelope(data).fields
    except UnreadableError as error:
        assert 1 <= error.line <= data.count(b"\n")
    else:
        assert json.loads(json.dumps(fields, allow_nan=False)) == fields
        assert all(1 <= field_lines(data)((key, 0)) < data.count(b"\n") for key in fields)


def test_a_fence_may_end_in_a_no_break_space():
    assert parse_envelope("---\xa0\ntype: Note\n---\xa0\n".encode()).fields == {"type": "Note"}


def test_fences_that_an_editor_made_dashes_are_named():
    with pytest.raises(UnreadableError, match="three hyphens"):
        parse_envelope("—\ntype: Note\n—\n".encode())


def test_of_many_merges_the_first_to_have_a_key_wins():
    merges = "".join(f"<<: {{k{at}: {at}, shared: {at}}}\n" for at in range(20000))
    fields = parse_envelope(f"---\n{merges}k0: own\n---\n".encode()).fields
    assert (fields["shared"], fields["k0"], fields["k19999"]) == (0, "own", 19999)
