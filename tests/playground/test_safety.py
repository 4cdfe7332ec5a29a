"""Text stays text, secrets stay out, and source is there only when asked for."""

from playwright.sync_api import expect

from tests.folders import FINES, LATE_FEE, note

MARKUP = '</script><!--<script><img src=x onerror="console.log(1)">${policy}'
TOKEN = "ghp_" + "a1B2" * 9
BODY = f"""{MARKUP}

[run](javascript:console.log(2)) [out](https://example.com/) ![chart](chart.png) <b onclick=x>bold</b>

{"> " * 2000}deep
"""


def test_markup_is_shown_as_text_on_every_page(notes, visit, tmp_path):
    links = [(MARKUP, "/b.md"), ("constructor", "/b.md")]
    hostile = note(MARKUP, BODY, type=MARKUP, description=MARKUP, status=MARKUP, links=links)
    files = {"a.md": hostile, "b.md": note("__proto__", type="constructor"), "index.md": note(MARKUP)}
    notes.write(files).okf("playground", "-o", tmp_path / "pages")
    for name in ("index", "pack", "impact", "ontology", "graph"):
        page = visit(tmp_path / f"pages/{name}.html", "ref=a")
        assert MARKUP in page.inner_text("main")
        assert not page.locator("img, [onerror], [onclick]").count()
    assert [link.get_attribute("href") for link in page.locator(".prose a").all()] == ["https://example.com/"]
    assert all(
        text in page.inner_text("div.prose") for text in ("not loaded: chart", "<b onclick=x>", "deep")
    )


def test_the_policy_blocks_a_script_that_got_in(site, browser, tmp_path):
    text = (site.pages / "index.html").read_text(encoding="utf-8")
    file = tmp_path / "index.html"
    file.write_text(text.replace("</body>", "<script>window.ran = 1</script></body>"), encoding="utf-8")
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(file.as_uri())
        assert page.evaluate("[window.ran, 'ready' in document.documentElement.dataset]") == [None, True]


def test_secrets_are_redacted_wherever_they_stand(library, tmp_path):
    escaped = TOKEN.replace("_", "\\_")
    body = f"{TOKEN}\n\n{escaped}\n\n`{TOKEN}` [x](https://example.com/?k={TOKEN})"
    leaky = note(f"Use {TOKEN}", body, description=TOKEN, status=TOKEN, password="hunter2hunter2")
    library.write({f"knowledge/{TOKEN}/{TOKEN}.md": leaky})
    library.replace(FINES, "Cents owed", f"{TOKEN} owed").replace(FINES, "= 20", f'= "{TOKEN}"').okf("sync")
    edge = {"from": f"/{TOKEN}/{TOKEN}.md", "rel": TOKEN, "to": LATE_FEE, "reason": TOKEN}
    library.write({"knowledge/edges/e.md": note("Why", type="Edge", **edge)})
    library.okf("playground", "--source", "--extract", tmp_path / "facts.json")
    facts = (tmp_path / "facts.json").read_text(encoding="utf-8")
    assert "[REDACTED GitHub token]" in facts and TOKEN[4:] not in facts and "hunter2" not in facts


def test_source_is_left_out_unless_asked_for(library, visit, tmp_path):
    library.write({".env": "NAME=hidden", "knowledge/env.md": note("Env", type="SourceFile", code=".env")})
    library.okf("playground", "-o", tmp_path / "plain")
    assert not any(b"max(days" in page.read_bytes() for page in (tmp_path / "plain").iterdir())
    assert "Source bodies are left out" in visit(tmp_path / "plain/graph.html").inner_text("footer")
    library.okf("playground", "--source", "-o", tmp_path / "full")
    page = visit(tmp_path / "full/graph.html", f"ref={LATE_FEE}")
    page.click("summary:has-text('Source')")
    expect(page.locator("details pre")).to_contain_text("return max(days, 0) * DAILY_CENTS")
    assert "NAME=hidden" not in page.content()
