import re

from tests.folders import CLOSE, FINES, LATE_FEE, note, refs


def linking(*names):
    return " ".join(f"[x]({name}.md)" for name in names)


def test_a_pack_of_code_has_live_source_and_what_governs_it_first(library):
    library.write(
        {
            "knowledge/a.md": note("About the file", f"[fines](../{FINES})"),
            "knowledge/z.md": note("Fines are daily", type="DecisionRecord", links=[("governs", FINES)]),
            "knowledge/log-1.md": note("Wrote", type="WriteEvent", links=[("documents", LATE_FEE)]),
        }
    )
    pack = library.replace(FINES, "max(days, 0)", "abs(days)").json("pack", LATE_FEE)
    assert refs(pack["referenced_by"]) == ["z", "a"]
    assert "abs(days)" in pack["markdown"]
    assert refs(pack["nodes"]) == [LATE_FEE, f"{FINES}::DAILY_CENTS"]


def test_nearer_comes_first_then_verified_then_high_impact_then_title(notes):
    notes.write(
        {
            "root.md": note("Root", linking("a", "b", "table", "checked", "expired")),
            "a.md": note("Z", linking("far")),
            "b.md": note("B"),
            "table.md": note("Zz", type="Table"),
            "checked.md": note("Zzz", verified=True),
            "expired.md": note("Zzzz", verified=True, stale_after="2001-01-01"),
            "far.md": note("A", verified=True),
        }
    )
    assert refs(notes.json("pack", "root")["nodes"]) == [
        "root",
        "checked",
        "table",
        "b",
        "a",
        "expired",
        "far",
    ]
    cut = notes.json("pack", "root", "--max-nodes", "4")
    assert (refs(cut["excluded"]), cut["excluded_total"]) == (["a", "expired", "far"], 3)


def test_pack_never_walks_through_a_catalog(notes):
    notes.write({"index.md": "# All\n", "a.md": note("A", linking("index")), "b.md": note("B")})
    assert refs(notes.json("pack", "a")["nodes"]) == ["a", "index"]
    assert refs(notes.json("pack", "index")["nodes"]) == ["index", "a", "b"]


def test_long_lists_are_bounded_and_count_the_rest(notes):
    names = [f"n{n}" for n in range(60)]
    notes.write({f"{name}.md": note(name, linking("hub")) for name in names})
    markdown = notes.write({"hub.md": note("Hub", linking(*names))}).okf("pack", "hub").out
    assert "- and 26 more\n" in markdown
    assert "- and 50 more: `okf links --in hub`" in markdown


def test_what_a_refusal_says_would_fit_does(library):
    budget = str(library.json("pack", CLOSE)["tokens"] - 5)
    message = library.json("pack", CLOSE, "--max-tokens", budget, status=3)["error"]["message"]
    library.okf("pack", CLOSE, *re.search(r"--max-tokens \d+", message)[0].split())
    library.okf("pack", CLOSE, "--max-tokens", budget, *re.search(r"--max-nodes \d+", message)[0].split())
    library.okf("pack", CLOSE, env={"SECOND_BRAIN_PACK_MAX_TOKENS": budget}, status=3)
    library.okf("pack", CLOSE, env={"SECOND_BRAIN_WINDOW_TOKENS": "lots"}, status=2)


def test_a_saved_pack_is_valid_stays_out_of_walks_and_overwrites_nothing_else(notes):
    notes.write({"deep/a.md": note("A", linking("b", "../packs/a")), "deep/b.md": note("B")})
    for _ in range(2):
        notes.okf("pack", "deep/a", "-o", "packs/a.md")
    notes.okf("validate", "--strict")
    pack = notes.json("pack", "deep/a")
    assert (refs(pack["nodes"]), pack["referenced_by"]) == (["deep/a", "deep/b"], [])
    notes.okf("pack", "deep/a", "-o", "deep/b.md", status=3)


def test_a_very_long_class_is_given_in_outline(library):
    methods = "".join(f"    def m{n}(self):\n        return 'BODY'\n" for n in range(200))
    library.write({"big.py": f"class Big:\n{methods}"}).okf("sync")
    markdown = library.okf("pack", "Big").out
    assert "400      def m199(self):" in markdown
    assert "BODY" not in markdown


def test_claims_and_evidence_cost_no_hop_and_show_their_quotes(notes):
    notes.write(
        {
            "f.md": note("F", type="Finding", links=[("asserts", "/c.md")]),
            "c.md": note("Wrens sing", type="Claim", links=[("evidenced_by", "/e.md")]),
            "e.md": note("E", type="Evidence", text="a wren sang"),
            "no.md": note("Wrens are mute", type="Claim", links=[("contradicts", "/c.md")]),
        }
    )
    pack = notes.json("pack", "f", "--hops", "0")
    assert [(node["id"], node["hop"]) for node in pack["nodes"]] == [("f", 0), ("c", 0), ("e", 0)]
    assert "> a wren sang" in pack["markdown"]
    assert "Wrens are mute" in pack["markdown"]


def test_a_concept_cannot_quote_a_file_that_is_not_source(library):
    library.write({".env": "PRIVATE=1\n", "knowledge/a.md": note("A", type="SourceFile", code=".env")})
    assert "PRIVATE" not in library.okf("pack", "a").out
