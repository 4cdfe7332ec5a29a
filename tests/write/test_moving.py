import pytest

from tests.folders import LATE_FEE, note


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[b](b.md#part) and `[b](b.md)`", "[b](old/c.md#part) and `[b](b.md)`"),
        ('[b.md](<b.md> "b.md")', '[b.md](<old/c.md> "b.md")'),
        ("é [b](/b.md) [b](./b)", "é [b](/old/c.md) [b](old/c.md)"),
        (
            "[b][x] [x]\n\n[x]: b.md\n\n```\n[x]: b.md\n```",
            "[b][x] [x]\n\n[x]: old/c.md\n\n```\n[x]: b.md\n```",
        ),
        ("[[b]] [[b#part|so]] [[Second]]", "[[old/c]] [[old/c#part|so]] [[Second]]"),
        (
            "[![i](b.png)](b.md)\r\nmixed\n[b](b.md)\r\n",
            "[![i](b.png)](old/c.md)\r\nmixed\n[b](old/c.md)\r\n",
        ),
        ("[web](https://example.com/b.md) [b](b.md)", "[web](https://example.com/b.md) [b](old/c.md)"),
    ],
)
def test_mv_rewrites_each_form_of_link_and_nothing_else(notes, before, after):
    notes.write({"a.md": note("A", before), "b.md": note("Second")}).okf("mv", "b", "old/c.md")
    assert (notes.path / "a.md").read_bytes() == note("A", after)


def test_mv_rewrites_fields_edges_and_the_prose_of_catalogs(notes):
    notes.write(
        {
            "a.md": note("A", links=[("uses", "/b.md"), ("tracks", "b"), ("documents", "KEY-1")]),
            "r.md": note("R", resource="./b.md"),
            "b.md": note("B", id="KEY-1"),
            "index.md": "# Home\n\nStart at [B](b.md).\n",
        }
    )
    notes.okf("link", "b", "depends_on", "a")
    before = {key for key in notes.edges() if key[0] != "index" and key[1] != "lists"}
    notes.okf("mv", "b", "old two/")
    moved = {tuple("old two/b" if part == "b" else part for part in key) for key in before}
    assert {key for key in notes.edges() if key[0] != "index" and key[1] != "lists"} == moved
    assert "KEY-1" in notes.read("a.md") and "at [B](old%20two/b.md)" in notes.read("index.md")
    notes.okf("validate", "--strict")
    notes.okf("sync", "--check")


def test_mv_keeps_what_the_moved_file_points_at(library):
    body = "[a](a.md) [self](b.md) [src](../src/library/fines.py#L3) ![i](i.png) [up](../src/) [top](#top)"
    links = [("uses", "a.md"), ("governs", LATE_FEE), ("documents", "src/library/loans.py")]
    library.write({"knowledge/a.md": note("A"), "knowledge/b.md": note("B", body, links=links)})
    library.write({"knowledge/i.png": b""}).okf("mv", "b", "knowledge/x/y/b.md")
    body = (
        "[a](../../a.md) [self](b.md) [src](../../../src/library/fines.py#L3) ![i](../../i.png) "
        "[up](../../../src/) [top](#top)"
    )
    assert library.read("knowledge/x/y/b.md").encode() == note(
        "B", body, links=[("uses", "../../a.md"), *links[1:]]
    )
    library.okf("validate", "--strict")


@pytest.mark.parametrize(
    ("path", "status"), [("../out.md", 2), (".git/x", 2), ("x/index", 2), ("con", 2), ("a", 3), ("A.md", 3)]
)
def test_mv_refuses_a_path_that_is_unsafe_or_taken(notes, path, status):
    files = {"a.md": note("A"), "b.md": note("B")}
    notes.write(files).okf("mv", "b", path, status=status)
    assert notes.markdown() == files


def test_mv_can_change_only_the_case_of_a_name(notes):
    notes.write({"b.md": note("Second")}).okf("mv", "b", "B")
    assert sorted(notes.markdown()) == ["B.md", "index.md"]


def test_a_refused_mv_changes_no_file(notes):
    files = {
        "a.md": note("A", "[b](b.md)"),
        "b.md": note("B"),
        "c.md": note("C", "[b](b.md)", truth_state="snapshot"),
    }
    assert "c.md" in notes.write(files).okf("mv", "b", "d", status=3).err
    assert notes.markdown() == files


def test_rm_refuses_while_a_concept_or_an_edge_points_at_it(notes):
    notes.write({"a.md": note("A"), "x/b.md": note("B"), "c.md": note("C", "[a](a.md)")})
    edge = notes.json("link", "x/b", "uses", "a")["concept"]
    assert notes.json("rm", "a", status=3)["error"]["candidates"] == ["c", edge]
    assert notes.json("rm", "x/b", status=3)["error"]["candidates"] == [edge]
    notes.okf("rm", edge)
    notes.okf("rm", "x/b")
    notes.okf("rm", "a", "--force")
    assert sorted(notes.markdown()) == ["c.md", "index.md"]


def test_mv_rewrites_the_links_in_a_log(notes):
    notes.write({"d/b.md": note("B"), "log.md": b"# Log\r\n\r\n- [b](d/b.md)\r\n", "d/log.md": b"\xff"})
    notes.okf("mv", "d/b", "e/")
    assert (notes.path / "log.md").read_bytes() == b"# Log\r\n\r\n- [b](e/b.md)\r\n"


def test_mv_makes_no_folder_that_differs_from_another_only_in_case(notes):
    notes.write({"a.md": note("A"), "old/b.md": note("B")})
    assert "only in case" in notes.okf("mv", "a", "Old/a.md", status=2).err


def test_links_in_raw_html_follow_a_move_and_hold_up_a_removal(notes):
    def pointer(url):
        inline, block = f'See <a href="{url}#why">it</a>.', f"<p>\n  <A\n  HREF='{url}'>it</A>\n</p>"
        return note("A", f'{inline} `<a href="r%C3%A9sum%C3%A9.md">`\n\n{block}').replace(b"\n", b"\r\n")

    own = '<img src={}> <a href="https://example.com/?a&amp;b">x</a> <a href="#top">y</a>'
    notes.write({"a.md": pointer("r%C3%A9sum%C3%A9.md"), "résumé.md": note("B", own.format("b.png"))})
    assert notes.json("rm", "résumé", status=3)["error"]["candidates"] == ["a"]
    notes.okf("mv", "résumé", "deep/b")
    assert notes.markdown()["a.md"] == pointer("deep/b.md")
    assert notes.markdown()["deep/b.md"] == note("B", own.format("../b.png"))
