import pytest

from okf.query.context.task import read_task
from okf.query.context.zones import zoned
from tests.folders import repository

REPORT = [
    ("headline", "Refunds are late"),
    ("log", "<!-- Thanks for filing."),
    ("log", "Search for duplicates first. -->"),
    ("log", "### Steps to reproduce"),
    ("prose", "Pay by voucher."),
    ("log", "```python"),
    ("log", "from shop import refund"),
    ("code", "# a comment"),
    ("code", "refund(order)"),
    ("log", '  File "shop/pay.py", line 3, in refund'),
    ("log", "    raise Late(order)"),
    ("code", "shop.Late: after 30 days"),
    ("log", "```"),
    ("log", "numpy: 1.26.4"),
    ("prose", "It began in version 2.1"),
]
PROJECT = {
    "context.go": "package web\n\nfunc Next() {}\n",
    "tree.go": "package web\n\nfunc first() {}\n\nfunc lookup() {}\n",
    "src/util/cookie.ts": "export function parseSigned() {}\n",
    "src/compose.ts": "export function compose() {}\n",
    "java/com/acme/Streams.java": "package com.acme;\nclass Streams {\n  void forEach() {}\n}\n",
    "java/com/acme/Reader.java": "package com.acme;\nclass Reader {\n  void read() {}\n}\n",
    "java/com/acme/SyntaxException.java": "package com.acme;\nclass SyntaxException {}\n",
    "core/src/journal.rs": "pub fn open() {}\n\npub fn squeeze() {}\n",
    "App/Till.cs": "class Till {\n  void Open() {}\n  void Close() {}\n}\n",
    "lib/mailer.rb": "class Mailer\n  def draft; end\n  def deliver; end\nend\n",
    "shop/__init__.py": "",
    "shop/pay/__init__.py": "from shop.pay.cards import Wallet\n",
    "shop/pay/cards.py": "class Wallet: ...\n",
    "shop/demo.py": "class Wallet: ...\n",
    "shop/sets.py": "def queryset(): ...\n",
    "shop/other.py": "def query(): ...\n",
}
GO = """panic: index out of range

goroutine 1 [running]:
example.com/web.(*node).lookup(0xc000, {0x1, 0x2})
\t/home/u/go/pkg/mod/example.com/web@v1.9.1/tree.go:3 +0x1d
context.WithCancel()
\t/usr/local/go/src/context/context.go:3 +0x316
"""
JAVA = """Exception in thread "main" com.acme.SyntaxException: bad input
\tat com.acme.Reader.read(Reader.java:3)
\tat java.base/java.util.stream.Streams.forEach(Streams.java:3)
"""
NODE = """TypeError: x is undefined
    at parseSigned (file:///app/node_modules/web/dist/util/cookie.js:60:20)
    at async compose (file:///app/node_modules/web/dist/compose.js:29:17)
    at chain (/app/node_modules/other/lib/compose.js:1:1)
"""
DOTNET = r"""System.IO.IOException: jammed
   at Shop.Till.Close(Int32 drawer) in C:\work\App\Till.cs:line 2
"""
RUBY = """It bounces
/app/lib/mailer.rb:2:in 'Mailer#deliver': no address (ArgumentError)
"""
RUST = """thread 'main' panicked
   4: core::journal::squeeze
             at ./core/src/journal.rs:1:9
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return repository(tmp_path_factory.mktemp("project"), PROJECT)


def test_what_is_said_is_told_from_what_is_pasted():
    lines = zoned("\r\n".join(text for _, text in REPORT))
    assert [(line.zone, line.text) for line in lines if line.text] == REPORT


def test_the_headline_of_a_bare_traceback_is_its_error():
    task = read_task(
        'Traceback (most recent call last):\n  File "a.py", line 1\n    go()\nOverdrawn: no funds'
    )
    assert {task.words[term].spelling for term in task.headline} == {"Overdrawn", "funds"}


def test_a_long_log_does_not_crowd_out_the_sentence_after_it():
    frames = "".join(f"    at step{number} (a.js:1:1)\n" for number in range(600))
    assert "voucher" in read_task(f"It fails\n{frames}Only with a voucher").words


def test_hosts_extensions_and_outer_folders_are_no_words_of_the_task():
    words = read_task("https://example.com/acme/blob/main/pay/cards.py#L3").words
    assert set(words) - {"paycard"} == {"pay", "card"}


@pytest.mark.parametrize(
    ("trace", "frames"),
    [
        (GO, {"tree.go": "lookup"}),
        (JAVA, {"java/com/acme/Reader.java": "Reader.read"}),
        (NODE, {"src/util/cookie.ts": "parseSigned", "src/compose.ts": "compose"}),
        (RUST, {"core/src/journal.rs": "squeeze"}),
        (DOTNET, {"App/Till.cs": "Till.Close"}),
        (RUBY, {"lib/mailer.rb": "Mailer.deliver"}),
    ],
    ids=["go", "java", "node", "rust", "dotnet", "ruby"],
)
def test_only_the_projects_own_frames_count_and_by_function_before_line(project, trace, frames):
    files = project.json("context", trace)["files"]
    assert {one["path"]: one["symbols"][0]["name"] for one in files if "points at" in one["why"]} == frames
    assert files[0]["path"] == next(iter(frames))


def test_a_name_that_a_package_passes_on_leads_to_its_definition(project):
    first = project.json("context", "It is slow\nThe fault is in shop.pay.Wallet")["files"][0]
    assert (first["path"], "names the module" in first["why"]) == ("shop/pay/cards.py", True)


def test_a_folder_points_at_its_files(project):
    files = project.json("context", "tidy shop/pay/")["files"]
    assert {one["path"] for one in files if "folder" in one["why"]} == {
        "shop/pay/__init__.py",
        "shop/pay/cards.py",
    }


def test_two_words_find_the_name_that_joins_them(project):
    files = project.json("context", "an empty query set")["files"]
    assert "query set" in next(one["why"] for one in files if one["path"] == "shop/sets.py")


def test_a_link_to_an_issue_does_not_stand_for_its_text():
    link = "https://github.com/acme/library/issues/12#issuecomment-3"
    assert not read_task(link).words
    assert read_task(f"refund {link}").words == read_task("refund").words


@pytest.mark.parametrize("start", ["### Describe the bug", "**What happened?**", "## Bug Report:", "---"])
def test_the_heading_of_an_issue_template_is_no_headline(start):
    assert read_task(f"{start}\n\nVouchers expire").headline == read_task("Vouchers expire").headline


def test_a_heading_of_the_writers_own_is_the_headline():
    assert read_task("# The refund bug\nVouchers expire").headline == read_task("The refund bug").headline


def test_the_colours_of_a_terminal_hide_no_frame():
    plain = (
        'Traceback (most recent call last):\n  File {}"shop/pay.py"{}, line {}3{}, in {}refund{}\nLate: no'
    )
    assert read_task(plain.format(*["\x1b[35m", "\x1b[0m"] * 3)) == read_task(plain.format(*[""] * 6))


@pytest.mark.parametrize("mention", ["@shop/sets.py", "@core/src/"])
def test_a_path_may_be_marked_as_an_agents_host_marks_it(project, mention):
    first = project.json("context", f"tidy {mention}")["files"][0]
    assert first["path"].startswith(mention[1:]) and "the task names" in first["why"]


def test_the_source_root_of_a_folder_is_no_word_of_the_task():
    assert "src" not in read_task("tidy src/util/").words


@pytest.mark.parametrize("path", ["app/(shop)/[id]/page.tsx", "pages/[[...slug]].tsx", "routes/$id.tsx"])
def test_the_path_of_a_web_route_is_read_whole(path):
    places = read_task(f"It is slow (see [this]({path}:12))").places
    assert [(place.path, place.line) for place in places] == [(path, 12)]
