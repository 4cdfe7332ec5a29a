import pytest

from tests.folders import note


def findings(folder, *flags, status=None):
    found = folder.json("validate", *flags, status=status)["findings"]
    return {
        (f["severity"], f["code"], f["line"]) for f in found if f["path"] == "a.md" and f["code"] != "orphan"
    }


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        (b"---\ntitle: A\n---\n", ("error", "missing-type", 1)),
        (b"---\ntype: Note\ntitle: \xff\n---\n", ("error", "not-utf8", 3)),
        (b"x" * (8 * 1024 * 1024 + 1), ("error", "limit-exceeded", 1)),
        (note("A", type="Edge", rel="uses", to="/b.md"), ("error", "incomplete-edge", 1)),
        (note("A", "\n[x](../../out.md)"), ("error", "path-escapes", 6)),
        (note("A", links=[("uses", "../out.py::f")]), ("error", "path-escapes", 5)),
        (note("A", type="SourceFile", code="/etc/hosts"), ("error", "path-escapes", 4)),
        (note("A", "[x](gone.md)"), ("warning", "broken-link", 5)),
        (note("A", "![x](gone.png)"), ("warning", "broken-link", 5)),
        (note("A", "[[gone]]"), ("warning", "broken-link", 5)),
        (b"---\ntype: Note\ntitle: A\nlinks:\n  - rel: uses\n---\n", ("warning", "malformed-link", 5)),
        (b"# A\n", ("warning", "no-frontmatter", 1)),
        (b"---\ntype: Note\n---\n", ("warning", "missing-title", 1)),
        (note("A", stale_after="2030-02-30"), ("warning", "bad-date", 4)),
        (note("A", type="Attested Computation", runtime="sql"), ("warning", "computation-shape", 1)),
        (note("A", type="Risk", links=[("mitigates", "/b.md")]), ("warning", "illegal-ends", 1)),
        (note("A", type="Gadget"), ("info", "unknown-type", 1)),
        (note("A", links=[("tickles", "/b.md")]), ("info", "unknown-rel", 5)),
    ],
    ids=lambda value: value[1] if isinstance(value, tuple) else "",
)
def test_each_fault_is_one_finding_with_its_line(notes, text, finding):
    notes.write({"a.md": text, "b.md": note("B", type="DecisionRecord")})
    assert findings(notes, status=int(finding[0] == "error")) == {finding}
    notes.okf("validate", "--strict", status=int(finding[1] != "unknown-rel"))


def test_links_to_urls_files_and_other_bundles_are_fine(notes):
    body = "[a](https://example.com) [b](#top) ![c](c.png) [d](log.md) <a@example.com>"
    notes.write(
        {"a.md": note("A", body, links=[("uses", "federation:other:/x.md")]), "c.png": "", "log.md": ""}
    )
    assert findings(notes) == set()


def test_fix_quotes_only_what_was_not_yaml(notes):
    notes.write({"a.md": b"---\r\ntype:  Note\r\ntitle: Rule: one\r\n---\r\nText\r\n"})
    assert findings(notes) == {("warning", "repaired-yaml", 3)}
    assert notes.json("validate", "--fix", "--strict")["fixed"] == ["a.md", "index.md"]
    assert notes.markdown()["a.md"] == b'---\r\ntype:  Note\r\ntitle: "Rule: one"\r\n---\r\nText\r\n'


def test_a_read_warns_of_a_file_that_it_cannot_read(notes):
    assert "1 file cannot be read (a.md)" in notes.write({"a.md": b"\xff"}).okf("search", "x").err
