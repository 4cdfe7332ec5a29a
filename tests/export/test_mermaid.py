from tests.folders import note


def test_titles_stay_text(notes):
    notes.write({"a.md": note('end"] --> x[<b>', "[b](b.md)"), "b.md": note("B"), "c.md": note("C")})
    assert notes.okf("export", "--format", "mermaid", "--root", "b").out.splitlines() == [
        "flowchart LR",
        '  n0["end#34;#93; --#62; x#91;#60;b#62;<br>Note"]',
        '  n1["B<br>Note"]',
        '  n0 -->|"links_to"| n1',
    ]
