import json
import os
from unittest import mock

from okf.capture.research import claim_key


def ingest(notes, source, *claims, status=0):
    listed = [{"text": text, "claim_kind": "factual", "quote": quote} for text, quote in claims]
    notes.write({"../source.md": source})
    arguments = ("capture", "research", "../source.md", "--subject", "Wrens", "--claims", "-")
    return notes.json(
        *arguments, stdin=json.dumps({"claims": listed, "finding": "Wrens sing"}), status=status
    )


def count(notes, kind):
    return notes.json("search", "--type", kind)["total"]


def test_an_unknown_kind_is_answered_with_the_known_ones_and_a_blank_title_is_none(notes):
    notes.write({"../source.md": "Loud."})
    arguments = ("capture", "research", "../source.md", "--subject", "Wrens", "--claims", "-")
    claims = '{"claims": [{"text": "A", "claim_kind": "%s", "quote": "Loud"}], "finding": {"title": " "}}'
    assert "factual, numeric" in notes.okf(*arguments, stdin=claims % "opinion", status=2).err
    notes.okf(*arguments, stdin=claims % "factual")
    assert count(notes, "Finding") == 1


def test_the_claim_key_matches_the_published_vector():
    key = claim_key("The sky is blue.", "factual", "subject.demo.01J8X000000000000000000001")
    assert key == "claimkey.sha256:841a183fc73e87141e20f52f7cb5b7e812ab92793ccd1ca46c6818460d02b560"


def test_a_quote_is_found_across_lines_and_the_pack_shows_it(notes):
    source = "# Notes\r\n\r\nWe heard that a wren’s\r\n  song is loud.\r\n".encode()
    ingest(notes, source, ("Wrens are loud.", "a wren's song is loud"))
    evidence = notes.json("search", "--type", "Evidence")["results"][0]["id"]
    locator = notes.json("show", evidence)["frontmatter"]["locator"]
    assert (locator["start_line"], locator["end_line"]) == (3, 4)
    assert (notes.path / locator["asset_path"]).read_bytes() == source
    assert "> a wren's song is loud" in notes.okf("pack", "Wrens sing", "--hops", "0").out
    notes.okf("validate", "--strict")


def test_the_same_source_adds_nothing_and_another_adds_evidence_without_touching_the_claim(notes):
    ingest(notes, "Loud wrens.", ("Wrens are loud.", "Loud wrens"), ("wrens are LOUD", "Loud"))
    before = notes.markdown("research/claims")
    assert ingest(notes, "Loud wrens.", ("Wrens are loud.", "Loud wrens"))["written"] == 0
    ingest(notes, "Such noise.", ("wrens  are loud", "Such noise"))
    assert [count(notes, kind) for kind in ("Subject", "SourceDocument", "Claim", "Evidence")] == [1, 2, 1, 3]
    assert notes.markdown("research/claims") == before
    assert "Such noise" in notes.okf("pack", "Wrens are loud.").out


def test_a_missing_quote_or_a_secret_refuses_everything(notes):
    assert ingest(notes, "Loud.", ("A", "Loud"), ("B", "Quiet"), status=3)["error"]["candidates"] == ["Quiet"]
    assert ingest(notes, "Loud ghp_" + "aB3" * 12, ("A", "Loud"), status=3)["error"]["code"] == "secret"
    assert not (notes.path / "research").exists()


def test_of_many_sources_one_that_is_unusable_is_skipped(notes):
    notes.write({"../a.txt": "One", "../b.txt": " "})
    reply = notes.json("capture", "research", "../a.txt", "../b.txt", "../c.txt", "--subject", "Wrens")
    assert (reply["files"]["parsed"], len(reply["files"]["skipped"])) == (1, 2)


def test_what_cannot_be_checked_or_recorded_is_refused_with_its_cause(notes):
    refused = ingest(notes, "Loud wrens.".encode("utf-16"), ("Wrens are loud.", "Loud"), status=2)
    assert "not UTF-8 text" in json.dumps(refused)
    assert "a finding needs" in json.dumps(ingest(notes, "Loud wrens.", status=2))
    assert "needs a name" in notes.okf("capture", "research", "../source.md", "--subject", " ", status=2).err


def test_bulk_ingest_does_not_list_a_folder_for_each_source(notes):
    ingest(notes, "Loud wrens.", ("Wrens are loud.", "Loud"))
    files = {f"../{number}.txt": f"Wren {number}" for number in range(8)}
    notes.write(files)
    with mock.patch("os.listdir", wraps=os.listdir) as listing:
        notes.okf("capture", "research", *files, "--subject", "Wrens")
    assert sum(str(call.args[0]).endswith("sources") for call in listing.call_args_list) < 4


def test_a_source_that_is_skipped_is_not_archived(notes):
    leaky = "../ghp_" + "aB3" * 12 + ".txt"
    notes.write({leaky: "Quiet.", "../loud.txt": "Loud."})
    notes.okf("capture", "research", leaky, "../loud.txt", "--subject", "Wrens")
    assert [file.read_text() for file in notes.path.glob("research/source-assets/*/*")] == ["Loud."]
