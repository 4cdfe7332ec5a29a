"""The pages' walks are ports of the command line's. These hold what the pages show to what okf answers."""

import shlex
from urllib.parse import quote

import pytest

from okf.bundle.layout import find_layout
from okf.errors import RefusedError
from okf.query.impact import impact
from okf.query.pack import pack
from okf.query.view import open_view

SHOWN = """(addresses) => addresses.map((fragment) => {
  history.replaceState(null, "", "#" + fragment);
  dispatchEvent(new Event("hashchange"));
  for (const more of document.querySelectorAll(".more")) while (!more.hidden) more.click();
  const all = (selector) => [...document.querySelectorAll(selector)];
  const ids = (list) => all(list + " .card").map((card) => card.dataset.id);
  return READ;
})"""
PACK = SHOWN.replace(
    "READ",
    """{
  kept: Object.fromEntries(all("#kept .card").map((card) => [card.dataset.id, card.lastChild.textContent])),
  excluded: ids("#excluded"),
  citations: ids("#citations"),
  tokens: +document.getElementById("budget").dataset.tokens,
  fixes: all("#budget button").map((button) => button.textContent),
}""",
)
IMPACT = SHOWN.replace(
    "READ",
    """{
  hits: all(".hit").map((hit) => ({ id: hit.querySelector(".card").dataset.id, ...hit.dataset })),
  tally: { ...document.getElementById("tally").dataset },
}""",
)


@pytest.fixture
def view(site):
    with open_view(find_layout(site.folder.path)) as opened:
        yield opened


def shown_for_every_root(page, script, view, settings):
    roots = [node.id for node in view.graph.all_nodes()]
    shown = page.evaluate(script, [f"ref={quote(root)}&{settings}" for root in roots])
    return zip(roots, shown, strict=True)


@pytest.mark.parametrize(("hops", "nodes"), [(2, 20), (1, 8), (0, 5), (4, 3)])
def test_every_pack_is_the_command_lines_to_the_token(site, visit, view, hops, nodes):
    page = visit(site.pages / "pack.html")
    for root, shown in shown_for_every_root(page, PACK, view, f"hops={hops}&nodes={nodes}"):
        packed = pack(view, f"/{root}.md", hops=hops, max_nodes=nodes)
        assert shown["kept"] == {root: "root"} | {card.id: f"hop {card.hop}" for card in packed.nodes[1:]}
        assert shown["excluded"][:15] == [card.id for card in packed.excluded], root
        assert shown["citations"][:10] == [card.id for card in packed.referenced_by], root
        totals = len(shown["excluded"]), len(shown["citations"]), shown["tokens"]
        assert totals == (packed.excluded_total, packed.referenced_by_total, packed.tokens), root


def test_a_pack_is_refused_as_the_command_line_refuses_it(site, visit, view):
    fixes = set()
    for root, shown in shown_for_every_root(visit(site.pages / "pack.html"), PACK, view, "budget=220"):
        try:
            pack(view, f"/{root}.md", max_tokens=220)
            assert not shown["fixes"]
        except RefusedError as refusal:
            offered = refusal.message.partition("It would fit with ")[2].partition(";")[0]
            assert ", or ".join(shown["fixes"]) == offered
        fixes.add(len(shown["fixes"]))
    assert fixes == {0, 1, 2}


@pytest.mark.parametrize(("depth", "limit", "basis"), [(3, 200, "all"), (1, 2, "all"), (6, 200, "resolved")])
def test_every_impact_is_the_command_lines(site, visit, view, depth, limit, basis):
    page, groups = visit(site.pages / "impact.html"), ["code", "test", "system", "knowledge"]
    for root, shown in shown_for_every_root(page, IMPACT, view, f"depth={depth}&limit={limit}&basis={basis}"):
        found = impact(view, [f"/{root}.md"], depth=depth, limit=limit, basis=basis)
        hits = [
            {"id": hit.id, "depth": str(hit.depth), "criticality": hit.criticality, "parent": hit.parent}
            | {"via": " ".join(hit.via.key)}
            | ({"inferred": ""} if hit.basis == "inferred" else {})
            for hit in sorted(found.affected, key=lambda hit: (hit.depth, groups.index(hit.group)))
        ]
        assert shown["hits"] == hits, root
        assert shown["tally"] == {"total": str(found.total)} | ({"beyond": ""} if found.beyond_depth else {})


def test_the_bundle_exercises_every_rule_of_the_impact_walk(view):
    hits = [hit for node in view.graph.all_nodes() for hit in impact(view, [f"/{node.id}.md"]).affected]
    assert {hit.through for hit in hits} == {None, "inside", "around", "overridden by"}
    assert {hit.group for hit in hits} == {"code", "test", "system", "knowledge"}
    assert "inferred" in {hit.basis for hit in hits} and "Catalog" in {hit.type for hit in hits}


def test_the_command_of_a_confined_page_gives_what_the_page_shows(site, visit, tmp_path):
    site.folder.okf("playground", "-o", tmp_path, "--only", "src/library/[fl]*.py", "--only", "decisions/")
    page = visit(tmp_path / "impact.html", "ref=late_fee&depth=2&basis=resolved")
    reply = site.folder.json(*shlex.split(page.inner_text("#command"))[1:])
    assert page.get_attribute("#tally", "data-total") == str(reply["total"]) != "0"
    assert "--only" in page.inner_text("footer") and "take_back" not in page.content()
