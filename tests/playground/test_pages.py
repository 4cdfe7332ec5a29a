"""Working the controls."""

import re
import shlex
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from okf.cli.dispatch import entry_for
from tests.folders import LATE_FEE, note

PAGES = ["index", "graph", "pack", "impact", "ontology", "trace"]
expect.set_options(timeout=60_000)


def boxes(page):
    return set(page.locator(".node .title").all_text_contents())


def run_shown_command(site, page):
    return site.folder.json(*shlex.split(page.inner_text("#command"))[1:])


@pytest.mark.parametrize("name", PAGES)
def test_a_page_fits_a_phone_and_offers_a_command_that_runs(site, visit, name):
    page = visit(site.pages / f"{name}.html")
    run_shown_command(site, page)
    assert '"concepts"' not in page.inner_text("body")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_overview_names_what_is_stale_and_what_is_orphaned(site, visit):
    page = visit(site.pages / "index.html")
    status, findings = site.folder.json("status"), site.folder.json("validate", status=None)["findings"]
    assert page.locator(".stat b").all_inner_texts()[:2] == [str(status["concepts"]), str(status["edges"])]
    assert page.locator("#stale .name").all_inner_texts() == ["Old"]
    orphans = [card.get_attribute("data-id") + ".md" for card in page.locator("#orphans .card").all()]
    assert orphans == [finding["path"] for finding in findings if finding["code"] == "orphan"] != []
    assert page.locator("#hubs .name").first.inner_text() == "late_fee"
    page.select_option("[name=type]", "DecisionRecord")
    page.select_option("[name=trust]", "human-reviewed")
    assert page.locator("#browsed .name").all_inner_texts() == ["Cap fines"]


def test_the_keyboard_finds_a_concept_which_goes_along_to_the_next_page(site, visit):
    page = visit(site.pages / "graph.html")
    page.keyboard.press("/")
    page.keyboard.type("LOAN clo")
    page.keyboard.press("Enter")
    expect(page.locator("#panel h1")).to_have_text("Loan.close")
    page.locator(".node", has_text="late_fee").press("Enter")
    expect(page.locator("#panel h1")).to_have_text("late_fee")
    expect(page.locator(".node[aria-current]")).to_be_focused()
    page.click("#theme")
    page.click("#pages >> text=Impact")
    expect(page.locator("h1")).to_have_text("late_fee")
    assert page.evaluate("getComputedStyle(document.documentElement).colorScheme") == "dark"


def test_the_graph_opens_on_folders_and_goes_down_to_a_rendered_concept(site, visit):
    page = visit(site.pages / "graph.html")
    assert {"decisions/", "tables/"} <= boxes(page) and "late_fee" not in boxes(page)
    page.click(".node:has-text('decisions/')")
    page.click(".node:has-text('Cap fines')")
    expect(page.locator(".prose strong")).to_have_text("price")
    page.click(".prose >> text=the book")
    expect(page.locator("#panel h1")).to_have_text("loans")
    page.click("#panel >> text=why")
    expect(page.locator("#panel")).to_contain_text("It says what is kept")


def test_filters_hide_neighbours_and_the_caption_counts_what_is_left_out(site, visit):
    page = visit(site.pages / "graph.html", "ref=Loan.days_late")
    assert boxes(page) == {"Loan.days_late", "Loan", "Loan.close", "settle"}
    for name, value, gone in [("basis", "inferred", "settle"), ("rel", "contains", "Loan")]:
        page.click(f"#{name}-summary")
        page.click(f"#{name}-filter >> text={value}")
        assert gone not in boxes(page)
    page.click("#type-summary")
    page.click("#type-filter >> text=Method")
    assert boxes(page) == {"Loan.days_late"} and "3 filters on" in page.inner_text("#caption")
    visit(site.pages / "graph.html", f"ref={LATE_FEE}").fill("[name=most]", "6")
    assert len(boxes(page)) == 6 and page.inner_text("#caption").startswith("5 of ")


def test_the_graph_pans_and_zooms_and_a_drag_is_no_click(site, visit):
    page = visit(site.pages / "graph.html", "ref=Loan.days_late")
    box = page.locator(".node:has-text('settle') rect")
    before = box.bounding_box()
    page.mouse.move(before["x"] + 9, before["y"] + 9)
    page.mouse.down()
    page.mouse.move(before["x"] + 59, before["y"] + 9, steps=3)
    page.mouse.up()
    assert box.bounding_box()["x"] == pytest.approx(before["x"] + 50, abs=2)
    assert page.url.endswith("days_late")
    page.press("#canvas", "+")
    assert box.bounding_box()["width"] > before["width"] * 1.2
    page.click("#fit")
    assert box.bounding_box()["x"] == pytest.approx(before["x"], abs=2)


def test_the_packs_controls_make_the_command_that_is_copied(site, visit):
    page = visit(site.pages / "pack.html", "ref=Loan.close")
    page.click("#tiny")
    assert page.inner_text("#command") == "okf pack src/library/loans.py::Loan.close --tiny"
    assert "take_back" in page.inner_text("#undirected") and "take_back" not in page.inner_text("#kept")
    page.fill("[name=hops]", "3")
    page.fill("[name=budget]", "10")
    assert "Refused" in page.inner_text("#budget")
    page.click("#budget button")
    reply = run_shown_command(site, page)
    assert reply["tokens"] == reply["budget"]
    page.click("[aria-label='Copy the command']")
    expect(page.get_by_text("Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == page.inner_text("#command")


def test_a_hit_opens_on_its_path_tests_and_decisions(site, visit):
    page = visit(site.pages / "impact.html", "ref=DAILY_CENTS")
    page.click(".hit:has([data-id$='/late_fee']) summary")
    expect(page.locator(".way a")).to_have_text(["DAILY_CENTS", "late_fee"])
    assert "test_early_is_free" in page.inner_text(".why") and "Cap fines" in page.inner_text(".why")
    page.fill("[name=depth]", "1")
    assert "More lies beyond depth 1" in page.inner_text("#tally")


def test_the_ontology_sets_declared_rels_beside_used_ones(site, visit):
    page = visit(site.pages / "ontology.html", "ref=notes/old")
    assert page.inner_text("h1") == "engine" and "Note" in page.inner_text("#types [aria-current]")
    assert "undeclared" in page.inner_text("#rels tr:has-text('whispers')")
    page.click("#families >> text=data")
    expect(page.locator("#rels tr:has(code:text-is('feeds'))")).to_contain_text("Table → Table")
    page.select_option("[name=show]", "used")
    assert page.locator("#types .name").all_inner_texts() == ["Table"]


def test_the_ontology_names_a_familys_owner_capture_and_skill(library, visit, tmp_path):
    library.write({"okf.toml": library.read("okf.toml") + '\n[actors."etl/*"]\nfamilies = ["data"]\n'})
    library.okf("playground", "-o", tmp_path / "pages")
    charter = visit(tmp_path / "pages/ontology.html", "family=data").locator(".charter code")
    assert charter.all_inner_texts() == ["etl/*", "okf capture data", "okf-data"]


def test_the_trace_shows_what_is_untested(site, visit):
    page = visit(site.pages / "trace.html", "ref=late_fee")
    row = page.inner_text("tr[aria-current]")
    assert all(text in row for text in ("REQ-001", "late_fee", "test_early_is_free", "proposed"))
    page.select_option("[name=status]", "untested")
    assert page.locator("tbody code").all_inner_texts() == run_shown_command(site, page)["untested"] != []


def test_the_trace_prompt_names_only_commands_that_exist(site, visit):
    named = re.findall(r"okf trace ([\w-]+)", visit(site.pages / "trace.html").inner_text("#prompt"))
    assert len(named) > 1 and set(named) <= entry_for("trace").keys()


def test_an_address_typed_by_hand_selects_a_concept_or_says_why_not(site, visit):
    for ref in (quote("notes/alone & 100%+"), "/notes/alone%20%26%20100%25+.md", "Alone&hops=-1&nodes=x"):
        page = visit(site.pages / "pack.html", f"ref={ref}")
        expect(page.locator("#command")).to_have_text("okf pack 'notes/alone & 100%+'")
    expect(visit(site.pages / "pack.html", "ref=100%&bundle=7").locator("#unknown")).to_contain_text("100%")


def test_an_empty_bundle_has_working_pages(notes, visit, tmp_path):
    notes.okf("playground", "-o", tmp_path / "pages")
    for name in PAGES[:-1]:
        assert visit(tmp_path / f"pages/{name}.html").get_attribute("html", "data-ready") == ""


def test_several_fact_files_give_a_menu(site, notes, visit, tmp_path):
    notes.write({"index.md": note("Mine", type="Catalog")}).okf("playground", "--extract", tmp_path / "a")
    site.folder.okf("playground", "--extract", tmp_path / "b")
    notes.okf("playground", "--facts", tmp_path / "a", "--facts", tmp_path / "b", "-o", tmp_path / "pages")
    page = visit(tmp_path / "pages/trace.html")
    assert "no traces" in page.inner_text("main")
    page.select_option("#bundle select", "1")
    expect(page.locator("h1")).to_have_text("grace")
