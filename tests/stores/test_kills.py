"""A push that is killed at any point. See tests/kills.py for how to ask for more points."""

import shutil
from collections import Counter
from pathlib import Path

import pytest

from okf.errors import InputError
from okf.stores.asking import store_query
from okf.stores.view import open_store_view
from tests.folders import FINES, LIBRARY, Folder, note, repository
from tests.kills import kills

WRITE = {"ladybug": "okf.stores.ladybug:Ladybug.write", "falkor": "okf.stores.falkor:Falkor.write"}
BILL = "from library.fines import late_fee\n\n\ndef invoice():\n    return late_fee(1)\n"


@pytest.fixture(scope="module")
def versions(tmp_path_factory):
    """A library before and after a change that adds, rewrites and removes concepts, and a user of it."""
    top = tmp_path_factory.mktemp("kills")
    old = repository(top / "old", {**LIBRARY, "pyproject.toml": "[project]\n"})
    new = Folder(shutil.copytree(old.path, top / "new"))
    new.replace(FINES, "def receipt", "def slip").write(
        {"src/library/desk.py": "import json\njson.loads('')\n"}
    )
    new.write({"knowledge/cap.md": note("Cap", links=[("governs", "federation:billing:bill.py")])}).okf(
        "sync"
    )
    return old, new.commit(), repository(top / "billing", {"bill.py": BILL})


def send(folder, store, domain="library"):
    folder.okf("store", "push", "--store", store, "--domain", domain)


def seen(store):
    """All that a read can learn, or else why it cannot be taken for whole."""
    try:
        with open_store_view(store, None) as view:
            if view.provenance.notes():
                return "incomplete"
            graph, ids = view.graph, [node.id for node in view.graph.all_nodes()]
            found = graph.all_nodes(), graph.all_edges(), graph.edges_to(ids), view.provenance.members
    except InputError as error:
        assert error.code == "no-store", error
        return "no store"
    counted = ("()-[n:Edge]->()", "()-[n:Wants]->()", "()-[n:Publishes]->()", "(n:Name)")
    return found, [store_query(store, f"MATCH {one} RETURN count(n)").rows for one in counted]


def empty(store):
    if store.startswith("ladybug:"):
        for file in Path(store.removeprefix("ladybug:")).parent.iterdir():
            file.unlink()
    else:
        import falkordb

        server, _, graph = store.rpartition("/")
        client = falkordb.FalkorDB.from_url(server)
        client.connection.delete(graph)
        client.close()


@pytest.mark.parametrize("is_first", [True, False], ids=["first", "later"])
def test_a_killed_push_leaves_a_domain_whole_or_incomplete_and_the_next_mends_it(versions, store, is_first):
    old, new, billing = versions

    def prepare():
        empty(store)
        if not is_first:
            send(billing, store, "billing")
            send(old, store)

    prepare()
    before = seen(store)
    send(new, store)
    after, outcomes = seen(store), Counter()
    assert before != after != "incomplete"
    push = ("store", "push", "--store", store, "--domain", "library")
    for point in kills(new, *push, prepare=prepare, count=2, at=WRITE[store.partition(":")[0]]):
        left = seen(store)
        assert left in (before, after, "incomplete"), point
        outcomes["as before" if left == before else "whole" if left == after else left] += 1
        # Going back is the harder way to recover, since what the killed push wrote must go.
        back = not is_first and outcomes.total() % 2
        send(old if back else new, store)
        assert seen(store) == (before if back else after), point
    print(dict(outcomes))
