import json

import pytest

from tests.folders import LATE_FEE

CSV = (
    "Summary,Issue key,Issue id,Issue Type,Status,Created,Labels,Labels,Parent,Description\n"
    "Fees,LIB-1,100,Epic,Done,13/05/2021 09:00,,,,\n"
    'Too high,LIB-2,101,Bug,To Do,01/06/2021 09:00,desk,money,100,"late_fee has\nno cap"\n'
)
DOCUMENT = {"type": "doc", "content": [{"type": "paragraph", "content": [{"text": "late_fee has no cap"}]}]}
BUG = {"summary": "Too high", "issuetype": {"name": "Bug"}, "status": {"name": "To Do"}}
BUG |= {"created": "2021-06-01T09:00:00.000+0000", "labels": ["desk", "money"], "parent": {"key": "LIB-1"}}
JIRA = {
    "issues": [
        {"id": "100", "key": "LIB-1", "fields": {"summary": "Fees"}},
        {"id": "101", "key": "LIB-2", "fields": BUG | {"description": DOCUMENT}},
    ]
}


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        "\ufeffOpen work;;\r\n;;\r\n" + CSV.replace(",", ";").replace("\n", "\r\n") + ";;\r\n",
        CSV.replace(",", "\t"),
        json.dumps(JIRA),
    ],
)
def test_an_export_gives_the_same_tickets_however_it_was_saved(library, text):
    library.write({"export": text.encode()}).okf("capture", "tickets", "export")
    fields = library.json("show", "LIB-2")["frontmatter"]
    wanted = {"status": "to do", "kind": "bug", "date": "2021-06-01", "labels": ["desk", "money"]}
    assert {key: fields[key] for key in wanted} == wanted
    ties = {key[1:] for key in library.edges() if key[0] == "tickets/lib-2"}
    assert ties == {("child_of", "tickets/lib-1"), ("tracks", LATE_FEE)}
    library.okf("validate", "--strict")


def test_a_later_export_updates_its_tickets_and_keeps_the_rest(library):
    library.okf("capture", "tickets", "-", stdin=CSV)
    library.okf("capture", "tickets", "-", stdin="Key,Title,Status\nLIB-2,Too high,Done\n")
    assert [library.json("show", key)["status"] for key in ("LIB-1", "LIB-2")] == ["done", "done"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Key,Title,Created\nA-1,One,01/02/2021\n", "--dates"),
        ("a,b\n1,2\n", "no header"),
        ('Key,Title\nA-1,"One\nA-2,Two\n', "end of data"),
        ("Key,Title\nA-1,One, two\n", "more cells"),
        ("[1]", "JSON object"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused_but_stops_no_other(library, text, cause):
    library.write({"bad": text.encode(), "good": CSV})
    assert cause in library.okf("capture", "tickets", "bad", status=2).err
    report = library.json("capture", "tickets", "bad", "good")
    assert [each["path"] for each in report["files"]["skipped"]] == ["bad"]
    assert len(library.markdown("knowledge/tickets")) == 3
