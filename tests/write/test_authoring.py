import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import okf
from tests.folders import CLOSE, FINES, LATE_FEE, RECEIPT, Folder, note


def frontmatter(folder, ref):
    return folder.json("show", ref)["frontmatter"]


def test_a_new_concept_is_filed_outlined_linked_both_ways_and_valid(library):
    card = library.json(
        "new", "DecisionRecord", "Cap fees", "--link", f"governs={LATE_FEE}", "--set", "tags=a,b"
    )
    fields, text = frontmatter(library, card["id"]), library.read("knowledge/decisions/cap-fees.md")
    assert re.fullmatch("[0-7][0-9A-HJKMNP-TV-Z]{25}", fields["id"])
    assert (fields["author"], fields["tags"]) == ("human:dev", ["a", "b"])
    assert fields["links"][0]["target"] == "/code/src/library/fines-py/late_fee.md"
    assert fields["links"][0]["anchor"].startswith("v1:")
    assert "## Consequences" in text and "(../code/src/library/fines-py/late_fee.md)" in text
    assert library.json("show", fields["id"])["id"] == card["id"]
    library.okf("validate", "--strict")
    library.okf("sync", "--check")


@settings(max_examples=25)
@given(st.text(min_size=1) | st.sampled_from(["index", "log", "CON", "../up", "No", "a" * 300, "[x](y) #"]))
def test_any_title_is_written_as_text(tmp_path_factory, title):
    notes = Folder(tmp_path_factory.mktemp("notes"), is_bundle=True)
    if notes.okf("new", "--", "Note", title, status=None).status:
        assert not any(each.isprintable() and each.strip() for each in title)
        return
    (card,) = [card for card in notes.json("export")["nodes"] if card["type"] == "Note"]
    assert card["id"].count("/") == 1
    assert card["title"] == title or not title.isprintable() or " " in title
    notes.okf("validate", "--strict")


def test_the_same_title_is_refused_and_another_with_its_slug_gets_a_suffix(notes):
    first = notes.json("new", "Note", "C++", "--body-file", "-", stdin="FIRST")["id"]
    assert notes.json("new", "Note", "c++", status=3)["error"]["code"] == "exists"
    assert notes.json("new", "Note", "C#")["id"].startswith(first + "-")
    assert "FIRST" in notes.read(first + ".md")


def test_a_body_keeps_its_own_heading_and_may_not_bring_frontmatter(notes):
    notes.okf("new", "Note", "A", "--body-file", "-", stdin="\ufeff# Mine\r\n\r\nText\r\n")
    assert notes.json("show", "notes/a")["body"] == "# Mine\n\nText\n"
    notes.okf("new", "Note", "B", "--body-file", "-", stdin="---\ntype: Risk\n---\n", status=2)


def test_a_type_with_required_fields_asks_for_them(notes):
    assert "runtime" in notes.okf("new", "Attested Computation", "Sum", status=2).err
    notes.okf("new", "Attested Computation", "Sum", "--set", "runtime=python")


@pytest.mark.parametrize(
    ("typed", "key", "value"),
    [
        ("title=2024", "title", "2024"),
        ("description=a: b # c=d", "description", "a: b # c=d"),
        ("weight=3", "weight", 3),
        ("version=1.10", "version", "1.10"),
        ("zip=01234", "zip", "01234"),
        ("draft=true", "draft", True),
        ("owners=[ana, ben]", "owners", ["ana", "ben"]),
        ("limits.kg=30", "limits", {"kg": 30}),
        ("status=", "status", None),
    ],
)
def test_set_reads_a_value_as_it_was_meant(notes, typed, key, value):
    notes.write({"a.md": note("A", status="draft")}).okf("set", "a", typed)
    assert frontmatter(notes, "a").get(key) == value


@settings(max_examples=25)
@given(
    st.permutations(["# ours", "title:   'A'", 'type: "Feature"', "status: draft  # for now", "x: [1,2]"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "\ufeff"]),
    st.text("ab \t*#", max_size=9),
)
def test_set_and_verify_keep_every_other_byte(tmp_path_factory, lines, end, bom, body):
    text = (bom + end.join(["---", *lines, "---", body])).encode()
    notes = Folder(tmp_path_factory.mktemp("notes"), is_bundle=True).write({"a.md": text})
    notes.okf("set", "a", "status=done")
    notes.okf("verify", "a")
    added = re.compile(rf"verified:{end}(?:  [^\r\n]*{end})+".encode())
    assert added.subn(b"", (notes.path / "a.md").read_bytes()) == (text.replace(b"draft", b"done"), 1)


@pytest.mark.parametrize(
    "typed", ["title=", "stale_after=soon", "truth_state=odd", "nothing", "links=[{a: b}]"]
)
def test_set_refuses_what_would_not_validate(notes, typed):
    notes.write({"a.md": note("A")}).okf("set", "a", "status=done", typed, status=2)
    assert notes.markdown() == {"a.md": note("A")}


def test_an_edit_that_cannot_be_made_names_the_file(notes):
    notes.write({"a.md": note("A", status="draft")})
    assert "a.md: cannot set" in notes.okf("set", "a", "status.x=1", status=2).err


def test_the_catalog_follows_a_new_title(notes):
    notes.okf("new", "Note", "Old")
    notes.okf("set", "notes/old", "title=Fresh")
    assert "[Fresh](old.md)" in notes.read("notes/index.md")


def test_linking_again_keeps_the_facts_and_touches_neither_end(library):
    library.okf("new", "Requirement", "Fair fees")
    before = library.markdown("knowledge")
    first = library.json("link", "Fair fees", "affects", LATE_FEE, "--confidence", "0.8", "--reason", "One.")
    assert (first["trace_status"], first["confidence"]) == ("PROPOSED", 0.8)
    library.replace(FINES, "max(days, 0)", "days")
    assert library.json("link", "Fair fees", "affects", LATE_FEE, "--reason", "Two.") == first
    assert library.json("show", first["concept"])["body"] == "One.\n\nTwo.\n"
    after = library.markdown("knowledge")
    assert [path for path in before if before[path] != after[path]] == ["index.md"]
    library.okf("validate", "--strict")


def test_an_edge_is_found_again_after_its_end_has_moved(notes):
    notes.write({"a.md": note("A"), "b.md": note("B")})
    first = notes.json("link", "a", "uses", "b")["concept"]
    notes.okf("mv", "b", "c")
    assert notes.json("link", "a", "uses", "c")["concept"] == first
    assert notes.write({"b.md": note("Another")}).json("link", "a", "uses", "b")["concept"] != first
    assert {("a", "uses", "b"), ("a", "uses", "c")} <= notes.edges().keys()


def test_a_retraction_cancels_a_derived_edge_until_it_is_linked_again(library):
    edge = CLOSE, "calls", LATE_FEE
    library.okf("link", *edge, "--retract")
    library.okf("sync")
    assert edge not in library.edges()
    library.okf("link", *edge)
    assert edge in library.edges()
    library.okf("link", CLOSE, "calls", RECEIPT, "--retract", status=3)


def test_verify_anchors_entries_body_links_and_edge_concepts(library):
    body = "See [it](../src/library/loans.py)."
    library.write(
        {"knowledge/a.md": note("A", body, links=[("governs", LATE_FEE)], stale_after="2020-01-01")}
    )
    first = library.json("link", "a", "governs", RECEIPT)
    library.replace(FINES, ":.2f", ":.1f")
    card = library.json("verify", "a")
    fields = frontmatter(library, "a")
    assert card["trust"] == "human-reviewed" and "stale" not in card and "stale_after" not in fields
    assert [(entry["rel"], entry["anchor"][:3]) for entry in fields["links"]] == [
        ("governs", "v1:"),
        ("links_to", "v1:"),
    ]
    assert frontmatter(library, first["concept"])["anchor"] != first["anchor"]
    library.okf("verify", "a", "--until", "2999-01-01")
    again = frontmatter(library, "a")
    assert (again["links"], len(again["verified"]), again["stale_after"]) == (
        fields["links"],
        2,
        "2999-01-01",
    )


def test_types_lists_only_what_may_be_written(notes):
    found = notes.json("types")
    names = {kind["name"] for kind in found["types"]}
    assert {"DecisionRecord", "architecture:Package"} <= names
    assert names.isdisjoint({"Package", "SourceFile", "Edge", "Catalog"})
    assert "!Risk -> Risk" in notes.okf("types", "project").out
    notes.okf("types", "nonsense", status=2)


def test_a_broken_link_is_written_with_a_warning(library):
    bundle = okf.open(library.path)
    body = f"See [it](gone.md) and [the code](../../{FINES})."
    (warning,) = bundle.new("Feature", "Loans", body=body).warnings
    assert re.fullmatch(r"features/loans.md:\d+: gone.md names no concept and no file", warning)
    (warning,) = bundle.set("Loans", {"links": [LATE_FEE, "/lost.md"]}).warnings
    assert "/lost.md" in warning
    assert not bundle.set("Loans", {"status": "draft"}).warnings


def test_a_link_that_leaves_the_repository_is_refused(library):
    library.okf("new", "Feature", "Loans")
    before = library.markdown()
    assert "would leave" in library.okf("set", "Loans", "links=[../../../x.md]", status=2).err
    library.okf("new", "Feature", "Out", "--body-file", "-", stdin="[x](../../../x.md)", status=2)
    assert library.markdown() == before


def test_the_command_line_shows_the_warning_of_a_broken_link(library):
    assert (
        "gone.md names no" in library.okf("new", "Feature", "A", "--body-file", "-", stdin="[a](gone.md)").err
    )
    assert "/lost.md" in library.json("set", "A", "links=[/lost.md]")["warnings"][0]


def test_a_command_in_a_refusal_quotes_the_concept(notes):
    notes.write({"a $(b).md": note("A"), "c.md": note("C")})
    assert "`okf links 'a $(b)'`" in notes.okf("link", "A", "related_to", "C", "--retract", status=3).err
