import shutil
import socket
import sys
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pytest

from okf.bundle.layout import layout_at
from okf.errors import InputError
from okf.query.lookup import subgraph
from okf.query.results import to_json
from okf.stores import push as pushing
from okf.stores.view import open_store_view
from tests.folders import FINES, LATE_FEE, Folder, note, refs, repository
from tests.stores.servers import falkor_server

DESK = "src/library/desk.py"


def graph(folder):
    exported = folder.json("export")
    return exported["nodes"], exported["edges"]


def stored(folder, store):
    with open_store_view(store, layout_at(folder.path)) as view:
        whole = to_json(subgraph(view))
    return whole["nodes"], whole["edges"]


def send(folder, store, *flags, **options):
    return folder.json("store", "push", "--store", store, *flags, **options)


def states(folder, store):
    return {one["name"]: one["state"] for one in folder.json("store", "status", "--store", store)["domains"]}


def rows(folder, store, cypher, *flags):
    return folder.json("store", "query", cypher, "--store", store, *flags)["rows"]


@contextmanager
def before_step(monkeypatch, step, action):
    """Run `action` in the middle of a push, before one of its steps."""
    each, steps = pushing._Writer.each, count()

    def disturbed(*arguments):
        if next(steps) == step:
            action()
        each(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(pushing._Writer, "each", disturbed)
        yield


def interrupt():
    raise InputError("interrupted", "interrupted")


def test_a_push_sends_only_what_changed(library, store, monkeypatch):
    monkeypatch.setattr("okf.stores.driver.BATCH", 7)
    first = send(library, store)
    assert (first["domain"], first["commit"]) == ("library", library.git("rev-parse", "HEAD"))
    assert first["written"] == first["concepts"] > 7 and send(library, store)["written"] == 0
    library.replace(FINES, "One line for the till", "A line").write({DESK: None}).okf("sync")
    again = send(library, store)
    assert again["removed"] == 3 and 0 < again["written"] < 5
    assert stored(library, store) == graph(library)
    assert rows(library, store, "MATCH ()-[e:Edge]->() RETURN count(e)") == [[again["edges"]]]


@pytest.mark.parametrize("step", [2, 6, 11])
def test_an_interrupted_push_never_looks_current_and_the_next_mends_it(library, store, monkeypatch, step):
    send(library, store)
    desk = library.read(DESK)
    library.replace(FINES, "DAILY_CENTS\n", "receipt(1)\n").write({DESK: None}).okf("sync")
    with before_step(monkeypatch, step, interrupt):
        send(library, store, status=2)
    assert states(library, store) == {"library": "incomplete"}
    assert "has not finished" in library.okf("links", LATE_FEE, "--store", store).err
    library.okf("links", LATE_FEE, "--store", store, "--require-fresh", status=3)
    library.replace(FINES, "receipt(1)\n", "DAILY_CENTS\n").write({DESK: desk}).okf("sync")
    send(library, store)
    assert stored(library, store) == graph(library) and states(library, store) == {"library": "complete"}


def test_a_server_killed_in_mid_push_comes_back_with_the_domain_incomplete(library, tmp_path, monkeypatch):
    with falkor_server(tmp_path, "--appendonly", "yes", "--appendfsync", "always") as server:
        with before_step(monkeypatch, 6, server.kill):
            assert send(library, server.url, status=2)["error"]["code"] == "store-unreachable"
        server.start()
        assert states(library, server.url) == {"library": "incomplete"}
        send(library, server.url)
        assert stored(library, server.url) == graph(library)


def test_a_ladybug_log_that_a_crash_cut_short_is_an_interrupted_push(
    library, new_store, tmp_path, monkeypatch
):
    store, crashed = new_store("ladybug"), tmp_path / "crashed"
    folder = Path(store.removeprefix("ladybug:")).parent
    with before_step(monkeypatch, 6, lambda: shutil.copytree(folder, crashed)):
        send(library, store)
    log, store = crashed / "graph.wal", f"ladybug:{crashed / 'graph'}"
    log.write_bytes(log.read_bytes()[:-100])
    assert states(library, store) == {"library": "incomplete"}
    send(library, store)
    assert stored(library, store) == graph(library)


def test_a_read_finishes_a_checkpoint_that_a_crash_left(library, new_store):
    store = new_store("ladybug")
    send(library, store)
    Path(store.removeprefix("ladybug:") + ".shadow").touch()
    assert stored(library, store) == graph(library)


def test_of_two_pushes_at_once_the_later_wins_whole(library, new_store, tmp_path, monkeypatch):
    store, later = new_store("falkor"), Folder(shutil.copytree(library.path, tmp_path / "later"))
    later.write({DESK: None}).okf("sync")
    with before_step(monkeypatch, 1, lambda: send(later, store, "--domain", "library")):
        assert send(library, store, status=3)["error"]["code"] == "overtaken"
    assert stored(later, store) == graph(later) and states(later, store) == {"library": "complete"}


def test_require_fresh_refuses_a_store_that_differs_from_the_checkout(library, store):
    def refusal():
        return library.okf("impact", LATE_FEE, "--store", store, "--require-fresh", status=None).err

    send(library, store)
    assert not refusal()
    library.write({"knowledge/new.md": note("New")})
    assert "uncommitted changes" in refusal()
    library.commit()
    assert f"this checkout at {library.git('rev-parse', 'HEAD')[:10]}" in refusal()
    send(library, store)
    assert not refusal()
    library.write({DESK: None})
    assert "okf sync" in refusal()
    assert not send(library, store)["synced"] and states(library, store) == {"library": "stale"}


def test_a_clone_finds_its_domain_and_a_namesake_cannot_take_it(library, store, tmp_path):
    send(library, store)
    library.git("clone", "-q", library.path, tmp_path / "other-name")
    clone = Folder(tmp_path / "other-name")
    assert clone.json("links", LATE_FEE, "--store", store, "--require-fresh")["root"]["line"] == 6
    namesake = repository(tmp_path / "else" / "library", {"a.py": "def a(): ...\n"})
    assert send(namesake, store, status=3)["error"]["code"] == "domain-taken"
    assert send(namesake, store, "--domain", "a:b", status=2)["error"]["code"] == "bad-domain"
    assert send(namesake, store, "--domain", "second")["domain"] == send(namesake, store)["domain"]


def test_a_store_answers_with_no_checkout(library, store, tmp_path):
    send(library, store)
    expected = library.json("impact", LATE_FEE)["affected"]
    shutil.rmtree(library.path / "knowledge")
    found = Folder(tmp_path / "empty").json("impact", LATE_FEE, "--store", store)["affected"]
    assert refs(found) == refs(expected) and {card["line"] for card in found} == {None}


def test_a_query_reads_with_parameters_and_cannot_write(library, store, tmp_path):
    send(library, store)
    cypher = "MATCH (c:Concept) WHERE c.title = $title RETURN c.code"
    assert rows(library, store, cypher, "--param", "title=late_fee") == [[LATE_FEE]]
    assert rows(library, store, "MATCH (c:Concept {title: 'late_fee'}) RETURN c")[0][0]["code"] == LATE_FEE
    copy = f"COPY (MATCH (c:Concept) RETURN c.id) TO '{(tmp_path / 'out.csv').as_posix()}'"
    assert library.okf("store", "query", "MATCH (n) DETACH DELETE n", "--store", store, status=3).err
    for writing in (copy, f"RETURN 1; {copy}", "MATCH (c:Concept) SET c.title = ''", "MATCH ("):
        assert library.okf("store", "query", writing, "--store", store, status=None).status in (2, 3)
    assert stored(library, store) == graph(library) and not (tmp_path / "out.csv").exists()


def test_a_query_opens_no_file_and_loads_no_code(library, store, tmp_path):
    send(library, store)
    given, made = (tmp_path / "in.csv").as_posix(), (tmp_path / "made").as_posix()
    Path(given).write_text("a,b\n")
    statements = [
        f"WITH 1 AS a LOAD FROM '{given}' RETURN *",
        f"WITH 1 AS a /* ' */ load FROM '{given}' RETURN *",
        "WITH 1 AS a LOAD CSV FROM 'file://in.csv' AS row RETURN row",
        f"// a\rCOPY (RETURN 1) TO '{made}' //\nRETURN 1",
        f"RETURN 1; INSTALL json FROM '{made}'",
        f"LOAD EXTENSION '{made}'",
        f"ATTACH '{made}' AS other (dbtype lbug)",
        f"EXPORT DATABASE '{made}'",
        f"PROFILE COPY (RETURN 1) TO '{made}'",
        "CALL { CREATE (:Concept) } RETURN 1",
        "CALL db.idx.fulltext.createNodeIndex('Concept', 'title')",
        *[f"CALL read_csv_serial('{given}') RETURN *"] * store.startswith("ladybug"),
    ]
    for cypher in statements:
        refused = library.json("store", "query", cypher, "--store", store, status=3)
        assert refused["error"]["code"] == "read-only"
    assert not Path(made).exists()
    assert rows(library, store, "// LOAD\nRETURN 'load; // it' AS `call` /* ; */;") == [["load; // it"]]


def test_a_read_that_a_push_overlaps_says_so(library, new_store):
    store = new_store("falkor")
    send(library, store)
    with open_store_view(store, None) as view:
        assert view.provenance.freshness == "fresh"
        send(library.write({"knowledge/new.md": note("New")}), store)
        assert "changed during this read" in view.provenance.notes()[0]


def test_ladybug_is_never_read_and_written_at_once(library, new_store, monkeypatch):
    store = new_store("ladybug")
    monkeypatch.setattr("okf.stores.ladybug.WAIT_SECONDS", 0.05)
    status = ("store", "status", "--store", store)
    with before_step(monkeypatch, 3, lambda: library.okf(*status, status=3)):
        send(library, store)
    with open_store_view(store, None):
        library.okf(*status)
        assert send(library, store, status=3)["error"]["code"] == "store-busy"


def test_a_query_that_the_server_cuts_says_so(library, new_store):
    store = new_store("falkor")
    send(library, store)
    assert "may be more" in library.okf("store", "query", "MATCH (n) RETURN n.id", "--store", store).err
    assert not library.okf("store", "query", "MATCH (n) RETURN count(n)", "--store", store).err


def test_a_password_comes_from_the_environment_and_is_never_printed(library, tmp_path):
    with falkor_server(tmp_path, "--requirepass", "right-horse") as server:
        assert send(library, server.url, env={"OKF_STORE_PASSWORD": "right-horse"})["written"]
        status = ("store", "status", "--store")
        wrong = library.okf(*status, server.url, env={"OKF_STORE_PASSWORD": "wrong-horse"}, status=2)
        in_url = library.okf(*status, server.url.replace("//", "//me:right-horse@"), status=2)
    for ran in (wrong, in_url):
        assert "OKF_STORE_PASSWORD" in ran.err and "horse" not in ran.err + ran.out


def test_a_server_that_says_nothing_is_one_line(notes, monkeypatch):
    pytest.importorskip("falkordb")
    monkeypatch.setattr("okf.stores.falkor.CONNECT_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        ran = notes.okf("links", "x", "--store", f"falkor://127.0.0.1:{silent.getsockname()[1]}", status=2)
    assert "cannot be reached" in ran.err and ran.err.count("\n") == 1


def test_a_file_that_is_no_store_is_left_as_it_is(notes, tmp_path):
    pytest.importorskip("ladybug")
    file = tmp_path / "thesis.txt"
    assert (
        notes.json("store", "status", "--store", f"ladybug:{file}", status=2)["error"]["code"] == "no-store"
    )
    assert "is a folder" in send(notes, f"ladybug:{tmp_path}", status=2)["error"]["message"]
    file.write_text("words " * 2000)
    assert "thesis.txt" in send(notes, f"ladybug:{file}", status=2)["error"]["message"]
    assert file.read_text() == "words " * 2000


def test_a_missing_extra_is_named(notes, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ladybug", None)
    monkeypatch.delitem(sys.modules, "okf.stores.ladybug", raising=False)
    assert "'.[ladybug]'" in send(notes, f"ladybug:{tmp_path / 'graph'}", status=2)["error"]["message"]


def test_ids_that_an_index_would_trim_or_miss_stay_apart(library, store):
    long = "/".join(["deep" * 50] * 3)
    for number, name in enumerate(("rule", "rule ", f"{long}/one", f"{long}/two")):
        library.write({f"knowledge/{name}.md": note(f"Rule {number}", links=[("governs", LATE_FEE)])})
    library.okf("sync")
    send(library, store)
    assert send(library, store)["written"] == 0
    assert stored(library, store) == graph(library)
    assert library.json("show", "Rule 1", "--store", store)["id"] == "rule "


def test_a_repository_with_two_domains_must_name_the_one_to_push_or_drop(library, store):
    for domain in ("main", "release"):
        send(library, store, "--domain", domain)
    for word in ("push", "drop"):
        refusal = library.json("store", word, "--store", store, status=2)["error"]
        assert refusal["candidates"] == ["main", "release"]


def test_a_query_needs_a_value_for_each_parameter(library, store):
    send(library, store)
    cypher = "MATCH (c:Concept) WHERE c.title = $title AND c.type <> '$5' RETURN c.code"
    assert "--param title=" in library.okf("store", "query", cypher, "--store", store, status=2).err
    assert rows(library, store, cypher, "--param", "title=late_fee") == [[LATE_FEE]]


def test_a_file_may_be_named_with_slashes_as_a_server_is(library):
    pytest.importorskip("ladybug")
    send(library, "ladybug://../graph")
    assert states(library, f"ladybug://{library.path.parent / 'graph'}") == {"library": "complete"}


def test_an_empty_address_does_not_fall_back_to_the_checkout(library):
    assert library.json("impact", LATE_FEE, "--store", "", status=2)["error"]["code"] == "bad-store"
