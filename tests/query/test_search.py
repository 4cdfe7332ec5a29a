from tests.folders import note


def scores(folder, *arguments):
    return [(hit["id"], hit["score"]) for hit in folder.json("search", *arguments)["results"]]


def test_fields_are_weighted_and_the_body_is_capped(notes):
    notes.write(
        {
            "title.md": note("Wren, wren"),
            "mixed.md": note("M", "a wren", description="Wrens", tags=["wren"]),
            "body.md": note("B", "wren " * 20),
            "other.md": note("O", owner="wren"),
        }
    )
    assert scores(notes, "WREN") == [("title", 20), ("mixed", 10), ("body", 8)]
    assert scores(notes, "wren", "wrens") == [("mixed", 15)]


def test_catalogs_are_left_out_unless_asked_for(notes):
    notes.write({"index.md": "# Wren\n", "a.md": note("Wren", tags=["Small birds"])})
    assert scores(notes, "wren") == scores(notes, "wren", "--tag", "small birds") == [("a", 10)]
    assert scores(notes, "wren", "--type", "Catalog") == [("index", 11)]


def test_the_snippet_shows_the_term_in_a_long_line(notes):
    notes.write({"a.md": note("A", "far " * 200 + "[the wren](b.md) sang " + "on " * 200)})
    snippet = notes.json("search", "wren")["results"][0]["snippet"]
    assert "the wren sang" in snippet
    assert len(snippet) < 170
