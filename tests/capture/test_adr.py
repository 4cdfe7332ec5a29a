import pytest

from okf.capture.dates import DateError, date_in
from tests.folders import FINES, LATE_FEE, RECEIPT

OLD, NEW = "decisions/0001-flat-fee", "decisions/0002-daily-fee"
FLAT = "# 1. Flat fee\n\nDate: 3 Feb 2020\n\n## Status\n\nAccepted\n\n## Decision\n\nOne fee for all.\n"


def fields(folder, ref):
    return folder.json("show", ref)["frontmatter"]


@pytest.mark.parametrize(
    "new",
    [
        "# 2. Daily fee\n\n## Status\n\nAccepted\n\nSupersedes [1. Flat fee](0001-flat-fee.md)\n",
        "---\nstatus: accepted\nsupersedes: [ADR-0001]\n---\n# Daily fee\n",
        "# ADR-0002: Daily fee\n\n* **Status:** Approved\n* **Supersedes:** ADR-1\n",
        "\ufeff# Daily fee\r\n\r\n| | |\r\n|--|--|\r\n| Status | Accepted |\r\n| Supersedes | 0001 |\r\n",
    ],
)
def test_a_record_supersedes_another_in_any_usual_spelling(library, new):
    library.write({"docs/adr/0001-flat-fee.md": FLAT, "docs/adr/0002-daily-fee.md": new.encode()})
    library.okf("capture", "adr")
    assert (NEW, "supersedes", OLD) in library.edges()
    assert [fields(library, NEW)[key] for key in ("title", "status")] == ["Daily fee", "accepted"]
    assert [fields(library, OLD)[key] for key in ("status", "date")] == ["superseded", "2020-02-03"]


def test_a_record_governs_the_code_that_it_names_and_no_plain_word(library):
    text = """
        # Daily fee

        ## Considered Options

        * Round in `fines.receipt`

        ## Decision Outcome

        `late_fee` in [the module](../../src/library/fines.py) counts days, up to `close`.
    """
    library.write({"docs/adr/0002-daily-fee.md": text}).okf("capture", "adr", "docs/adr")
    ties = {key[1:]: edge["basis"] for key, edge in library.edges().items() if key[0] == NEW}
    assert ties == {
        ("governs", LATE_FEE): "inferred",
        ("governs", FINES): "resolved",
        ("related_to", RECEIPT): "inferred",
    }
    library.okf("validate", "--strict")


def test_what_is_no_record_is_named_and_stops_nothing(library):
    files = {"0001-flat-fee.md": FLAT, "README.md": "# All", "0000-template.md": FLAT, "0003-x.md": b"\xff"}
    files["0004-use-a-template.md"] = "# Use a template\n\nDate: 01/02/2021\n"
    library.write({f"adr/{name}": text for name, text in files.items()} | {"adr/0005-an-index.md": FLAT})
    report = library.json("capture", "adr")
    assert {each["path"][4:] for each in report["files"]["skipped"]} == files.keys() - {"0001-flat-fee.md"}
    assert "date" not in fields(library, "Use a template")
    assert len(library.markdown("knowledge/decisions")) == 4


def test_one_folder_leaves_the_records_of_another_alone(library):
    library.write({"a/0001-flat-fee.md": FLAT, "b/0001-flat-fee.md": FLAT})
    library.okf("capture", "adr", "a")
    library.okf("capture", "adr", "b")
    assert len(library.markdown("knowledge/decisions")) == 3
    library.write({"a/0001-flat-fee.md": None}).okf("capture", "adr", "a")
    assert fields(library, "Flat fee")["source_file"] == "b/0001-flat-fee.md"
    assert library.json("capture", "adr", "missing", status=2)["error"]["code"] == "no-such-folder"


def test_pages_document_the_code_that_they_name_with_every_sync(library):
    pages = {
        "docs/fees.md": "# Fees\n\nlate_fee(), `src/library/fines.py:3`.\n\n```\nprint_receipt()\n```\n",
        "docs/welcome.md": "# Welcome\n\nEach receipt is close at hand.\n",
        "docs/adr/0001-flat-fee.md": FLAT + "`late_fee`",
        "CHANGELOG.md": "Fixed `late_fee`.",
        "okf.toml": library.read("okf.toml").partition("[capture]")[0] + '\n[capture]\nrun = ["docs"]\n',
    }
    library.write(pages).okf("sync")
    found = {(source, target) for source, rel, target in library.edges() if rel == "documents"}
    assert found == {("documents/docs-fees", LATE_FEE), ("documents/docs-fees", FINES)}
    library.okf("sync", "--check")


@pytest.mark.parametrize(
    "text",
    ["2021-05-13T09:00Z", "13 May 2021", "May 13th, 2021", "13/May/21 9:15 AM", "13.05.2021", "5/13/21"],
)
def test_a_date_is_read_as_people_spell_it(text):
    assert date_in(text) == "2021-05-13"


@pytest.mark.parametrize("text", ["01/02/2021", "2021-02-30"])
def test_a_date_is_never_guessed(text):
    with pytest.raises(DateError, match=text):
        date_in(text)
