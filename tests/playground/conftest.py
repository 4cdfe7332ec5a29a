import shutil
from pathlib import Path
from typing import NamedTuple

import pytest
from playwright.sync_api import sync_playwright

from tests.folders import LATE_FEE, LIBRARY, Folder, note, repository

CHARGES = '''
    from library.fines import late_fee


    class Charge:
        """Something that a reader pays."""

        def __init__(self):
            self.paid = False

        def cents(self):
            return 0

        class Receipt:
            def text(self):
                return "paid"


    class Overdue(Charge):
        def __init__(self):
            super().__init__()

        def cents(self):
            return super().cents() + late_fee(3)


    class Lost(Overdue):
        def cents(self):
            return 5000


    def total(charge: Charge):
        return charge.cents()


    def settle(thing):
        return thing.days_late() + total(Lost()) + settle(None)
'''
REVIEWED = {"verified": [{"by": "human:ada", "at": "2020-01-01T00:00:00Z"}]}
NOTES = {
    "decisions/cap-fines": note(
        "Cap fines",
        "Never more than the **price** of [the book](../tables/loans.md).",
        type="DecisionRecord",
        links=[("governs", LATE_FEE), ("governs", "src/library/desk.py"), ("related_to", "/notes/old.md")],
        **REVIEWED,
    ),
    "decisions/one-package": note("One package", type="DecisionRecord", links=[("governs", "/src/library/")]),
    "decisions/charges": note(
        "Charges 💶", type="DecisionRecord", links=[("governs", "src/library/charges.py::Charge")]
    ),
    "features/fines": note("Fines", "See [it](../decisions/cap-fines.md), [all](../notes/).", type="Feature"),
    "tables/loans": note("loans", type="Table", links=[("feeds", "/tables/debts.md")]),
    "tables/debts": note("debts", type="Table", description="What `each` reader *owes*."),
    "services/desk": note(
        "desk", type="Service", links=[("reads_from", "/tables/debts.md"), ("depends_on", LATE_FEE)]
    ),
    "research/finding": note("Fines work", type="Finding", links=[("asserts", "/research/claim.md")]),
    "research/claim": note("They do", type="Claim", links=[("evidenced_by", "/research/quote.md")]),
    "research/doubt": note("They do not", type="Claim", links=[("contradicts", "/research/claim.md")]),
    "research/quote": note("A survey", type="Evidence", text="Returns rose by a third."),
    "packs/saved": note("Saved", type="ContextPack", links=[("links_to", LATE_FEE)]),
    "notes/old": note("Old", stale_after="2001-01-01", links=[("whispers", "/packs/saved.md")], **REVIEWED),
    "notes/alone & 100%+": note("Alone", type="Whim"),
    **{f"notes/n{n}": note(f"Note {n % 5}", links=[("links_to", LATE_FEE)]) for n in range(14)},
}
PLAN = "- [ ] REQ-001: Two days of grace\n- [ ] REQ-002: Say so on the receipt\n"


class Site(NamedTuple):
    folder: Folder
    pages: Path


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A repository with something for every rule of the walks, and its pages."""
    home = tmp_path_factory.mktemp("site")
    folder = repository(home / "library", {**LIBRARY, "src/library/charges.py": CHARGES})
    folder.write({f"knowledge/{concept}.md": text for concept, text in NOTES.items()}).okf("sync")
    folder.okf("link", "tables/loans", "documented_by", "features/fines", "--reason", "It says what is kept")
    folder.commit().okf("trace", "init", "grace", "--from", "-", stdin=PLAN)
    folder.okf("trace", "implements", "grace", "REQ-001", LATE_FEE)
    folder.okf("trace", "verified-by", "grace", "REQ-001", "tests/test_fines.py::test_early_is_free")
    folder.commit().okf("playground", "-o", home / "pages")
    return Site(folder, home / "pages")


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: Playwright's event loop would be in the way of other tests."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def visit(browser):
    """Opens a page from disk. Any console message, error or request for anything else fails the test."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page, faults = context.new_page(), []
    page.set_default_timeout(120_000)
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))

    def opened(file, fragment=""):
        page.goto(f"{file.as_uri()}#{fragment}")
        assert not faults
        return page

    yield opened
    context.close()
    assert not faults
