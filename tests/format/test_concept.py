import pytest
from hypothesis import given
from hypothesis import strategies as st

from okf.code.drafts import CLAIM
from okf.format.body import events
from okf.format.concept import parse_concept
from okf.format.draft import Draft, render
from okf.format.generated import parse_generated
from okf.format.markdown import escape, one_line, prose
from okf.format.model import Site
from tests.folders import FINES, LATE_FEE, note


@pytest.mark.parametrize(
    "link",
    [
        "[x](deep/field%20notes.md)",
        "[x](<deep/field notes.md>)",
        "[x](/deep/field%20notes.md#top 'Top')",
        "[x](deep/../deep/field%20notes)",
        "[x](deep\\field%20notes.md)",
        "[x]\n\n[x]: <deep/field notes.md>",
        "[[Field Notes]]",
        "[[What we saw#birds]]",
        "[[deep/field notes|there]]",
        "| a |\n|---|\n| [[field notes\\|there]] |",
    ],
)
def test_each_spelling_of_a_link_is_an_edge(notes, link):
    notes.write({"a.md": note("A", link), "deep/field notes.md": note("What we saw")})
    assert list(notes.edges()) == [("a", "links_to", "deep/field notes")]


@pytest.mark.parametrize(
    "text",
    ["`[b](b.md)`", "~~~\n[[b]]\n~~~", "<!-- [b](b.md) -->", "![b](b.md)", "[b](https://example.com/b.md)"],
)
def test_text_that_only_looks_like_a_link_is_no_edge(notes, text):
    assert not notes.write({"a.md": note("A", text), "b.md": note("B")}).edges()


def test_a_link_to_a_folder_leads_to_its_catalog(notes):
    notes.write({"a.md": note("A", "[x](deep/)"), "deep/index.md": "# Deep\n", "deep.md": note("Namesake")})
    assert list(notes.edges()) == [("a", "links_to", "deep/index")]


def test_a_wikilink_that_two_concepts_answer_is_a_warning_and_no_edge(notes):
    notes.write({"a.md": note("A", "[[twin]]"), "x/twin.md": note("One"), "y/twin.md": note("Two")})
    assert not notes.edges()
    assert "ambiguous-link" in notes.okf("validate", "--strict", status=1).out


@pytest.mark.parametrize(
    ("fields", "rel"),
    [
        ("links: [/b.md]", "related_to"),
        ("links: [{href: b.md, type: uses}]", "uses"),
        ("links: [{to: claim.b.01, rel: uses}]", "uses"),
        ("rel: {uses: [/b.md]}", "uses"),
        ("sources: [{id: s, resource: /b.md}, {resource: a talk in June}]", "derived_from"),
        ("ager_version: 0.3.0\nnodes: [/b.md]", "nodes"),
    ],
)
def test_each_dialect_of_frontmatter_gives_its_edge(notes, fields, rel):
    notes.write({"a.md": f"---\ntype: Note\ntitle: A\n{fields}\n---\n", "b.md": note("B", id="claim.b.01")})
    assert list(notes.edges()) == [("a", rel, "b")]


def test_a_pair_may_have_several_rels_and_they_absorb_the_body_link(notes):
    notes.write(
        {"a.md": note("A", "[b](b.md)", links=[("uses", "/b.md"), ("owns", "/b.md")]), "b.md": note("B")}
    )
    assert [rel for _, rel, _ in notes.edges()] == ["owns", "uses"]


def test_links_to_source_are_edges_to_its_concepts(library):
    body = f"[file](../{FINES}#L3) [folder](../src/library)"
    library.write({"knowledge/a.md": note("A", body, links=[("governs", LATE_FEE)])})
    assert {(rel, to) for start, rel, to in library.edges() if start == "a"} == {
        ("governs", LATE_FEE),
        ("links_to", FINES),
        ("links_to", "code/src/library/index"),
    }


def test_an_edge_concept_gives_its_facts_and_can_retract_a_derived_edge(library):
    ends = {"from": "src/library/loans.py::Loan.close", "rel": "calls", "to": LATE_FEE}
    library.write({"knowledge/e.md": note("E", type="Edge", confidence=0.5, **ends)})
    edge = library.edges()[tuple(ends.values())]
    assert (edge["concept"], edge["confidence"]) == ("e", 0.5)
    library.write({"knowledge/e.md": note("E", type="Edge", retracted=True, **ends)})
    assert tuple(ends.values()) not in library.edges()
    assert library.json("links", LATE_FEE, "--in", "--rel", "calls")["nodes"][0]["type"] == "Test"


@given(st.text(st.sampled_from("ab1 _*`[]()<>|~$&#;\\-+=.!:é")))
def test_escaped_text_renders_as_itself(text):
    found = list(events(escape(text)))
    assert "".join(content for kind, content, _, _ in found if kind == "Text") == one_line(text)
    assert {content for kind, content, _, _ in found if kind == "Start"} <= {"Paragraph"}


@given(st.text(st.sampled_from("a `*[]<>\\")))
def test_prose_has_no_markup_but_code_spans(text):
    assert {kind for kind, _, _, _ in events(prose(text))} <= {"Start", "End", "Text", "Code"}
    assert {content for kind, content, _, _ in events(prose(text)) if kind == "Start"} <= {"Paragraph"}


@given(
    title=st.text(st.sampled_from('aN o:#"\\.é\t1'), min_size=1, max_size=8),
    description=st.text(max_size=12),
    targets=st.lists(st.sampled_from(["/code/a-py/b.md", "/code/../x.md", "/other/a.md", "/code/é.md"])),
    after=st.sampled_from(["", "[x](y.md)\n", "<!-- okf:end -->\n"]),
)
def test_the_short_cut_for_generated_files_agrees_with_the_parser(title, description, targets, after):
    links = [{"target": target, "rel": "calls"} for target in targets]
    fields = {"type": "Method", "title": title, "description": description, "code": "a.py::A.b"}
    data = render(Draft("code/a-py/A.b", {**fields, "language": "python", "links": links}, "# x"), CLAIM)
    data += after.encode()
    if quick := parse_generated("code/a-py/A.b", data, "code"):
        parsed = parse_concept("code/a-py/A.b", data, Site("knowledge"))
        assert quick == (parsed.record, parsed.document.body)


def test_the_short_cut_takes_all_that_the_code_layer_writes(library):
    files = {path: data for path, data in library.markdown("knowledge").items() if "index.md" not in path}
    assert files
    assert all(parse_generated(path[:-3], data, "code") for path, data in files.items())


@pytest.mark.parametrize("text", ["[[ $b ]]", "if [[ -f b ]]; then", "[[1, 2], [3]]"])
def test_double_brackets_of_shell_and_lists_are_no_links(notes, text):
    notes.write({"a.md": note("A", text), "b.md": note("$b")}).okf("validate", "--strict")
    assert not notes.edges()


@pytest.mark.parametrize("name", ["C#", "why?", "a%20b"])
@pytest.mark.parametrize("engine", ["index", "rg", "scan"])
def test_a_target_may_spell_a_file_name_as_it_is(notes, name, engine):
    notes.write({"a.md": note("A", links=[("uses", f"/{name}.md")]), f"{name}.md": note("B")})
    assert [edge["from"] for edge in notes.json("links", "B", "--engine", engine)["edges"]] == ["a"]


@pytest.mark.parametrize(
    ("fields", "rels"),
    [
        ('links: ["[[Orders|them]]"]', ["related_to"]),
        ('links: [{target: /t/orders.md, rel: [cites, " uses "]}]', ["cites", "uses"]),
        ("sources: [{resource: t/orders}, {resource: interviews}]", ["derived_from"]),
        ("sources: [{resource: '/t/orders.md#keys'}]", ["derived_from"]),
    ],
)
def test_other_spellings_in_frontmatter_are_edges_that_follow_a_move(notes, fields, rels):
    notes.write({"a.md": f"---\ntype: Note\ntitle: A\n{fields}\n---\n", "t/orders.md": note("Orders")})
    assert list(notes.edges()) == [("a", rel, "t/orders") for rel in rels]
    assert "broken-link" not in notes.okf("validate").out
    notes.okf("mv", "t/orders", "u/sales.md")
    assert [key for key in notes.edges() if key[0] == "a"] == [("a", rel, "u/sales") for rel in rels]


def test_hashtags_that_yaml_drops_are_a_warning(notes):
    notes.write({"a.md": "---\ntype: Note\ntitle: A\ntags: #one #two\n---\n"})
    assert "cut-at-hash" in notes.okf("validate").out
    assert "cut-at-hash" not in notes.replace("a.md", "#one #two", "[one] # two").okf("validate").out


def test_rels_past_the_limit_of_an_entry_are_a_warning(notes):
    notes.write({"a.md": note("A", links=[([f"r{n}" for n in range(17)], "/b.md")]), "b.md": note("B")})
    assert len(notes.edges()) == 16
    assert "16 rels at most" in notes.okf("validate", "--strict", status=1).out


@pytest.mark.parametrize(
    ("yaml", "hint"),
    [
        ("type:\xa0Note\ntitle: A", "no-break space"),
        ("type: Note\ntitle:\xa0A", "no-break space"),
        ("type: Note\ntags:\n\t- a", "not tabs"),
        ("type: Note\ntitle:A", "space after the colon"),
    ],
)
def test_a_slip_that_is_hard_to_see_is_named(notes, yaml, hint):
    assert hint in notes.write({"a.md": f"---\n{yaml}\n---\n".encode()}).okf("validate", status=1).out


@pytest.mark.parametrize("text", ["1.", "12. Steps", "2024) Plan", "a \0 b", "\0 a"])
def test_a_leading_number_or_a_control_character_makes_no_markup(text):
    for written in (escape(text), prose(text)):
        shown = "".join(content for kind, content, _, _ in events(written) if kind == "Text")
        assert shown == " ".join(text.replace("\0", "").split())


def test_a_wikilink_with_backslashes_names_a_plain_path():
    (mention,) = parse_concept("a", b"[[b\\..\\c/d]]", Site()).mentions
    assert mention.target.files == ("c/d",)


def test_a_member_of_a_member_names_nothing():
    concept = parse_concept("a", note("A", links=[("cites", "federation:m:" * 5000 + "/b.md")]), Site())
    assert [mention.target.names for mention in concept.mentions] == [()]
