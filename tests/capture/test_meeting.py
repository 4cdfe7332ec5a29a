import json

import pytest


def of_type(folder, type):
    cards = (card for card in folder.json("export")["nodes"] if card["type"] == type)
    return {card["title"]: folder.json("show", card["id"])["frontmatter"] for card in cards}


MARKDOWN = """# Fees

Date: 13 May 2021

## Attendees

- Desk
- Treasury (chair)

## Decisions

- Cap `late_fee`
  - because of complaints

## Action items

| Action | Owner | Due |
|--|--|--|
| Tell readers | Desk | 2021-06-01 |
"""
PLAIN = """Fees
Date: 13/05/2021
Present: Desk, Treasury
Decisions:
- Cap `late_fee`
Action items:
- Desk to tell readers by 1 June 2021

Other business:

- Coffee
"""
EXPORT = {
    "title": "Fees",
    "date": 1620900000000,
    "sentences": [
        {"speaker_name": "Desk", "text": "Too high."},
        {"speaker_name": "Treasury", "text": "Yes."},
    ],
    "summary": {"decisions": ["Cap `late_fee`"], "action_items": "Desk: tell readers, due 2021-06-01"},
}


@pytest.mark.parametrize(
    "text", [MARKDOWN, MARKDOWN.replace("- Cap", "-\xa0Cap"), PLAIN.replace("\n", "\r\n"), json.dumps(EXPORT)]
)
def test_notes_give_a_meeting_its_decisions_and_its_actions(library, text):
    library.write({"notes": text.encode()}).okf("capture", "meeting", "notes")
    meeting = of_type(library, "Meeting")["Fees"]
    assert (meeting["date"], meeting["attendees"]) == ("2021-05-13", ["Desk", "Treasury"])
    assert list(of_type(library, "DecisionRecord")) == ["Cap late_fee"]
    (action,) = of_type(library, "TicketLink").values()
    assert (action["owner"], action["due"]) == ("Desk", "2021-06-01")
    assert library.json("why", "late_fee")["meetings"][0]["title"] == "Fees"
    assert library.json("capture", "meeting", "notes")["written"] == 0
    library.okf("validate", "--strict")


def test_a_transcript_has_speakers_and_only_the_decisions_that_it_labels(library):
    cues = ["<v Desk>We could drop fees.</v>", "<v Treasury>No.</v>", "Decision: keep fees"]
    text = "WEBVTT\n\n" + "".join(f"00:0{n}.000 --> 00:09.000\n{cue}\n\n" for n, cue in enumerate(cues))
    library.write({"2021-05-13.vtt": text}).okf("capture", "meeting", "2021-05-13.vtt")
    assert of_type(library, "Meeting")["2021-05-13"]["attendees"] == ["Desk", "Treasury"]
    assert list(of_type(library, "DecisionRecord")) == ["keep fees"]


def test_meetings_of_one_name_do_not_replace_each_other(library):
    library.write({f"{team}/notes.md": MARKDOWN for team in "abc"})
    for team in "abcb":
        library.okf("capture", "meeting", f"{team}/notes.md")
    for day in ("2021-01-01", "2021-01-02"):
        library.okf("capture", "meeting", "-", "--date", day, stdin=MARKDOWN)
    assert len(library.markdown("knowledge/meetings")) == 6


def test_an_ambiguous_date_is_asked_for_and_a_secret_is_not_copied(library):
    library.write({"notes.md": "# Fees\n\nDate: 01/02/2021\n\nThe password: a1$_b2*c3d4e5 was shared.\n"})
    assert "--date" in library.okf("capture", "meeting", "notes.md", status=2).err
    library.okf("capture", "meeting", "notes.md", "--dates", "dmy")
    assert "c3d4e5" not in library.read("knowledge/meetings/2021-02-01-fees.md")


@pytest.mark.parametrize(
    ("bullet", "inner", "open", "ticked"),
    [
        ("•\t", "o\t", "☐ ", "☒ "),
        ("\uf0b7\t", "  ◦ ", "• [ ] ", "• [x] "),
        ("-\xa0", "  - ", "- [/] ", "- \\[x\\] "),
    ],
)
def test_lists_are_read_as_other_editors_write_them(library, bullet, inner, open, ticked):
    text = f"# Fees\n## Decisions\n{bullet}Cap fees\n{inner}why\n## Actions\n{open}Tell\n{ticked}Count\n"
    library.okf("capture", "meeting", "-", stdin=text)
    assert list(of_type(library, "DecisionRecord")) == ["Cap fees"]
    actions = {title: fields["status"] for title, fields in of_type(library, "TicketLink").items()}
    assert actions == {"Tell": "open", "Count": "done"}
