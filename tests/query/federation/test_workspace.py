"""Reads that span the members of a workspace."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.folders import FINES, LATE_FEE, LIBRARY, Folder, note, repository

ALL = ("--workspace", "all.toml")
FEE = f"library:{LATE_FEE}"
DESK = "src/library/desk.py"
BILLING = {
    "CODEOWNERS": "*.py @money\n",
    "bill.py": '''
        from library.fines import late_fee


        def invoice():
            """Charge the overdue surcharge."""
            return late_fee(1)


        def monthly():
            return invoice()


        def settle(thing):
            thing.close()
    ''',
    # The same path and name as the library's, and nothing to do with it.
    DESK: "def take_back(): ...\ndef till(): take_back()\n",
}


@pytest.fixture(scope="module")
def _built(tmp_path_factory):
    top = Folder(tmp_path_factory.mktemp("workspace"))
    repository(top.path / "library", {**LIBRARY, "pyproject.toml": "[project]\n", "CODEOWNERS": "* @books\n"})
    cap = note("Cap fees", links=[("governs", f"federation:library:{LATE_FEE}")])
    local = note("Till rule", links=[("governs", DESK)])
    billing = repository(top.path / "billing", BILLING)
    billing.write({"knowledge/cap.md": cap, "knowledge/till.md": local}).commit()
    return top.write({"all.toml": '[members]\nlibrary = "library"\nbilling = "billing"\n'})


@pytest.fixture
def top(_built, tmp_path):
    return Folder(shutil.copytree(_built.path, tmp_path / "top"))


def member(top, name):
    return Folder(top.path / name)


def refs(cards):
    return [f"{card['member']}:{card['code']}" if "code" in card else card["id"] for card in cards]


def of_billing(cards):
    return [ref for ref in refs(cards) if ref.startswith("billing:")]


def test_impact_names_callers_knowledge_and_owners_in_other_members(top):
    found = top.json("impact", FEE, *ALL)
    assert set(of_billing(found["affected"])) == {
        "billing:cap",
        "billing:bill.py::invoice",
        "billing:bill.py::monthly",
    }
    assert {"owner": "@money", "paths": ["billing:bill.py"]} in found["owners"]
    assert "@books" in [one["owner"] for one in found["owners"]]
    assert "billing:bill.py:4" in top.okf("impact", FEE, *ALL).out


def test_a_members_own_hits_are_those_that_it_gives_alone(top):
    alone = member(top, "library").json("impact", FINES)["affected"]
    spanning = top.json("impact", f"library:{FINES}", *ALL)["affected"]
    own = [(hit["id"], hit["depth"], hit["line"]) for hit in spanning if hit["member"] == "library"]
    assert alone and own == [(f"library:{hit['id']}", hit["depth"], hit["line"]) for hit in alone]


def test_the_same_path_in_two_members_is_two_things(top):
    assert not of_billing(top.json("impact", f"library:{DESK}::take_back", *ALL)["affected"])
    error = top.json("show", "take_back", *ALL, status=2)["error"]
    assert error["candidates"] == [f"billing:{DESK}::take_back", f"library:{DESK}::take_back"]
    assert (
        member(top, "billing").json("show", "take_back", "--workspace", "../all.toml")["member"] == "billing"
    )


@pytest.mark.parametrize(
    "ref",
    [
        "late_fee",
        "library:late_fee",
        f"library:{FINES}:8",
        "federation:library:/code/src/library/fines-py/late_fee.md",
    ],
)
def test_any_ref_may_take_the_prefix(top, ref):
    assert top.json("show", ref, *ALL)["id"] == "library:code/src/library/fines-py/late_fee"


def test_blind_spots_are_looked_for_in_members_that_use_the_changed_one(top):
    spots = top.json("impact", "library:Loan.close", *ALL)["blind_spots"]
    assert ("billing:bill.py", 14) in [(spot["path"], spot["line"]) for spot in spots]


def test_search_links_and_pack_span_the_members(top):
    assert {hit["member"] for hit in top.json("search", "take_back", *ALL)["results"]} == {
        "billing",
        "library",
    }
    assert of_billing(top.json("links", FEE, "--in", *ALL)["nodes"]) == [
        "billing:cap",
        "billing:bill.py::invoice",
    ]
    packed = top.json("pack", "billing:invoice", *ALL)
    assert FEE in refs(packed["nodes"]) and "return late_fee(1)" in packed["markdown"]
    assert refs(top.json("pack", FEE, *ALL)["referenced_by"]) == ["billing:cap"]


def test_context_finds_the_member_and_what_ties_it_to_others(top):
    found = top.json("context", "Loan.close counts the wrong days", *ALL)
    assert found["files"][0]["path"] == "library:src/library/loans.py"
    found = top.json("context", "the overdue surcharge", *ALL)
    assert found["files"][0]["path"] == "billing:bill.py"
    fines = next(file for file in found["files"] if file["path"] == f"library:{FINES}")
    assert fines["why"].startswith("billing:bill.py::invoice calls late_fee")
    assert fines["symbols"][0] == {"name": "late_fee", "line": 6, "last": 8}
    assert [card["id"] for card in top.json("context", "late_fee", *ALL)["knowledge"]][:1] == ["billing:cap"]


def test_context_scores_the_members_as_it_would_one_repository(top):
    sources = {
        "one": {f"trays{n}.py": f"def wrap{n}(parcel, string): ...\n" for n in range(7)},
        "two": {"ship.py": "def wrap_parcel(string, tape): ...\n", "other.py": "def tape(): ...\n"},
    }
    for name, files in {**sources, "both": sources["one"] | sources["two"]}.items():
        repository(top.path / name, files)
    top.write({"all.toml": '[members]\none = "one"\ntwo = "two"\n'})
    task = ("context", "wrap_parcel runs out of string")
    spanning, together = top.json(*task, *ALL)["files"], member(top, "both").json(*task)["files"]
    assert spanning[0]["path"] == "two:ship.py"
    assert [file | {"path": file["path"][4:]} for file in spanning] == together


def test_context_keeps_the_same_path_in_two_members_apart(top):
    files = {file["path"]: file for file in top.json("context", "take_back", *ALL)["files"]}
    lines = [files[f"{name}:{DESK}"]["symbols"][0]["line"] for name in ("billing", "library")]
    assert lines == [1, 5]


def test_context_mends_the_damaged_index_of_one_member(top):
    before = top.json("context", "late fee", *ALL)
    with closing(sqlite3.connect(top.path / "library/knowledge/.okf-cache/chunks.sqlite")) as db, db:
        db.execute("UPDATE postings SET by_chunk = x'c1'")
    assert top.json("context", "late fee", *ALL) == before


@pytest.mark.parametrize("command", ["impact", "pack", "search", "links", "context"])
def test_missing_and_stale_members_are_named_in_the_answer(top, command):
    top.write({"all.toml": top.read("all.toml") + 'away = "nowhere"\n', "billing/new.py": "def new(): ...\n"})
    member(top, "billing").okf("status")
    states = {
        one["name"]: one["state"] for one in top.json(command, "late_fee", *ALL)["provenance"]["members"]
    }
    assert (states["away"], states["billing"]) == ("missing", "stale")
    text = top.okf(command, "late_fee", *ALL).out
    assert "away is missing" in text and "may be missing: billing" in text
    assert "away" in top.okf(command, "late_fee", *ALL, "--require-fresh", status=3).err


def test_a_checkout_without_a_bundle_is_missing_and_not_empty(top):
    member(top, "raw").write({"a.py": "import library\n"}).commit()
    top.write({"all.toml": top.read("all.toml") + 'raw = "raw"\n'})
    assert "okf init" in top.json("show", "raw:a.py", *ALL, status=2)["error"]["message"]


@pytest.mark.parametrize(
    ("path", "files", "advice"),
    [
        ("unpacked", {"README.md": "# A\n", "src/a.py": "import library\n"}, "okf init"),
        ("submodule", {".keep": ""}, "okf init"),
        ("library/src", {}, "library instead"),
        ("library/knowledge", {}, "the same bundle as library"),
    ],
)
def test_a_folder_that_is_no_bundle_of_its_own_is_missing(top, path, files, advice):
    member(top, path).write(files)
    top.write({"all.toml": top.read("all.toml") + f'raw = "{path}"\n'})
    raw = top.json("impact", FEE, *ALL)["provenance"]["members"][-1]
    assert raw["state"] == "missing" and advice in raw["problem"]


def test_a_plain_folder_of_markdown_is_a_member(top):
    member(top, "wiki").write({"a.md": note("Ledger"), "b.md": note("B"), "build.py": "", ".app/a.js": ""})
    top.write({"all.toml": top.read("all.toml") + 'wiki = "wiki"\n'})
    assert top.json("show", "Ledger", *ALL)["id"] == "wiki:a"


@pytest.mark.parametrize(
    ("glob", "members"), [("src/**", {"billing", "library"}), ("billing:src/**", {"billing"})]
)
def test_only_may_take_a_members_prefix(top, glob, members):
    found = top.json("search", "take_back", "--only", glob, *ALL)["results"]
    assert {hit["member"] for hit in found} == members


def test_edges_follow_edits_on_either_side(top):
    assert "billing:bill.py::invoice" in refs(top.json("links", FEE, *ALL)["nodes"])
    member(top, "billing").replace("bill.py", "library.fines", "library").okf("sync")
    assert "billing:bill.py::invoice" not in refs(top.json("links", FEE, *ALL)["nodes"])
    top.write({"library/src/library/__init__.py": "from .fines import late_fee\n"})
    assert "billing:bill.py::invoice" in refs(top.json("links", FEE, *ALL)["nodes"])


@pytest.mark.parametrize(
    ("old", "new", "basis"), [("max(days, 0)", "days", "resolved"), ("def late_fee", "def fee", "inferred")]
)
def test_the_impact_of_a_diff_crosses_even_from_a_name_that_is_gone(top, old, new, basis):
    found = (
        member(top, "library").replace(FINES, old, new).json("impact", "--diff", "--workspace", "../all.toml")
    )
    hits = dict(zip(refs(found["affected"]), found["affected"], strict=True))
    assert hits["billing:bill.py::invoice"]["basis"] == basis and "billing:cap" in hits


def test_a_package_that_two_members_publish_gives_guesses(top):
    shutil.copytree(top.path / "library", top.path / "fork")
    top.write({"all.toml": top.read("all.toml") + 'fork = "fork"\n'})
    edges = top.json("links", "billing:invoice", "--out", *ALL)["edges"]
    assert [(edge["to"].partition(":")[0], edge["basis"]) for edge in edges] == [
        ("fork", "inferred"),
        ("library", "inferred"),
    ]


def test_many_members_are_read_under_a_low_limit_of_open_files(top):
    resource = pytest.importorskip("resource")
    for number in range(8):
        shutil.copytree(top.path / "billing", top.path / f"b{number}")
        top.write({"all.toml": top.read("all.toml") + f'b{number} = "b{number}"\n'})
    limits = (32, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    run = top.spawn("links", FEE, *ALL, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, limits))
    assert run.communicate()[0].count(":bill.py:4") == 9


def test_only_the_users_own_settings_choose_a_workspace(top):
    library, own = member(top, "library"), {"XDG_CONFIG_HOME": str(top.path)}
    library.write({"okf.toml": 'workspace = "../all.toml"\n' + library.read("okf.toml")})
    assert "members" not in library.json("show", "late_fee")["provenance"]
    top.write({"okf/config.toml": 'workspace = "../all.toml"\n'})
    assert library.json("show", "invoice", env=own)["member"] == "billing"
    assert "member" not in library.json("show", "late_fee", "--workspace", "", env=own)
    assert "member" not in repository(top.path / "other", {"a.py": ""}).json("show", "a.py", env=own)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[members", "not valid TOML"),
        ('library = "library"', "[members]"),
        ("[members]\nlibrary = 1", "must be a path"),
        ('[members]\n"a:b" = "library"', "cannot name a member"),
        ('[members]\na = "library"\nb = "./library"', "the same folder"),
        ('[members]\na = "..\\billing"', "double each backslash"),
        ('[members]\na = "https://me:secret@example.com/a.git"', "Clone it first"),
    ],
)
def test_a_bad_workspace_file_is_named_with_the_cause(tmp_path, text, cause):
    said = Folder(tmp_path).write({"all.toml": text}).okf("search", "x", *ALL, status=2).err
    assert "all.toml" in said and cause in said and "secret" not in said


def test_validate_follows_links_into_members_only_with_a_workspace(top):
    targets = ["library/index.md", f"library:{FINES}::late_fe", "nobody:/index.md", "library:/index.md"]
    billing = member(top, "billing")
    billing.write({"knowledge/far.md": note("Far", links=[("governs", f"federation:{t}") for t in targets])})

    def broken(*flags):
        findings = billing.json("validate", *flags)["findings"]
        return [one["message"].split()[0] for one in findings if one["code"] == "broken-link"]

    assert broken() == ["federation:library/index.md"]
    assert broken("--workspace", "../all.toml") == [f"federation:{target}" for target in targets[:3]]


def test_a_mistyped_prefix_lists_the_members(top):
    assert top.json("show", "libary:late_fee", *ALL, status=2)["error"]["candidates"] == [
        "billing",
        "library",
    ]
