"""What okf says to the slips that people make."""

import sys

import pytest

from tests.folders import Folder, note


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("serach x", "Did you mean `okf search`?"),
        ("play", "Did you mean `okf playground`?"),
        ("delete x", "Did you mean `okf rm`?"),
        ("version", "Did you mean `okf --version`?"),
        ("--bundle . status", "the command comes first, as in `okf status --bundle`"),
        ("session", "`okf session` needs one of open, close, list, abort"),
        ("session opne", "Did you mean `open`?"),
        ("capture arch", "Did you mean `architecture`?"),
        ("install cluade", "Did you mean `claude`?"),
        (
            "search x --engine sqlite",
            '`okf search --engine` takes one of auto, index, rg, scan, fts, not "sqlite". See',
        ),
        ("pack a --hop=1", "`okf pack` has no flag --hop. Did you mean `--hops`?"),
        ("pack a -tiny", "Did you mean `--tiny`?"),
        ("pack a --depth 1", "Did you mean `--hops`?"),
        ("impact --base main", "Did you mean `--diff`?"),
        ("session close --merg", "Did you mean `--merge`? See `okf session close --help`"),
        ("new Note Two words", 'has no use for "words". Quote what has spaces'),
        ("link a", "`okf link` needs REL and TO"),
        ("trace settle", "`okf trace settle` needs FEATURE or --all"),
    ],
)
def test_a_wrong_command_line_is_told_what_would_be_right(notes, line, said):
    assert said in notes.okf(*line.split(), status=2).err


def test_a_flag_may_stand_among_the_words(notes):
    notes.write({"a.md": note("Retry once"), "b.md": note("Retry twice")})
    assert notes.json("search", "retry", "--limit", "5", "twice")["total"] == 1


def test_help_before_a_command_is_that_commands_help(notes):
    assert notes.spawn("help", "session", "open").communicate()[0].startswith("usage: okf session open")


def test_a_filter_that_no_family_knows_is_named_when_nothing_matches(notes):
    notes.write({"a.md": note("Retry"), "b.md": note("Retry", type="Memo")})
    missed = notes.okf("search", "retry", "--type", "Decision")
    assert "Did you mean `DecisionRecord`?" in missed.err and "within that --type" in missed.out
    assert "Did you mean `calls`?" in notes.okf("links", "a", "--rel", "cals").err
    for fine in ("search retry --type Memo", "search retry --type risk", "links a --rel calls"):
        assert not notes.okf(*fine.split()).err


def test_a_key_that_is_nearly_one_of_okfs_is_written_with_a_warning(notes):
    notes.write({"a.md": note("A")})
    assert "Did you mean `description`?" in notes.okf("set", "a", "descripton=x").err
    assert "descripton: x" in notes.read("a.md")
    assert not notes.okf("set", "a", "descripton=", "state=new", "status=accepted").err


def test_a_capture_that_finds_nothing_does_not_claim_to_be_up_to_date(library):
    assert library.okf("capture", "adr").out.startswith("Found nothing to capture")


def test_init_outside_git_says_so_instead_of_asking_for_a_commit(tmp_path):
    said = Folder(tmp_path).okf("init").out
    assert "is in no Git repository" in said and "Commit" not in said and " 0 kB" not in said


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not remove a folder that is in use")
def test_a_working_folder_that_is_gone_is_named_as_the_cause(tmp_path):
    gone = Folder(tmp_path / "gone")
    assert "has been removed" in gone.spawn("show", "a", preexec_fn=gone.path.rmdir).communicate()[1]
