"""Body links, their targets, relinking, and the Markdown that okf writes. An input is a body."""

import re

from okf.errors import InputError
from okf.format import names
from okf.format.body import events, find_links, first_heading
from okf.format.concept import parse_concept
from okf.format.fences import with_lf
from okf.format.markdown import code_span, escape, fenced, link_to, marked, one_line, prose, split_block
from okf.format.model import Site
from okf.format.portable import portable_stem
from okf.format.relink import relink_body
from okf.format.targets import path_target

_PLAIN = re.compile(r"(?:[\w\s]|!?\[[\w ]*\]\([\w./#%-]+\)|\[\[[\w /#]+\]\])*+")  # never refused
HEAD = b"---\ntype: Note\n---\n"
SITES = (Site(), Site("docs/knowledge", "source"))
SEEDS = [
    b"See [a](b.md#c) and ![d](../e.png)\nor [[f/g]]",
    b'# Title\n[a](b.md) [c](<d e.md> "t") ![i](../x.png) [f](/g/#h) [u](https://example.com)',
    b"[a][r] [r] [s][]\n\n[r]: ../a%20b.md 'title'\n> [s]:\n> <c&amp;d.md>",
    b"[[name]] [[a/b#part|label]] ![[pic.png]] [[ $x ]]\n\n|a|\n|-|\n|[[x\\|y]]|",
    b"`[a](b)`\n```\n[c](d)\n```\n<!-- [e](f) -->\n- [ ] [![g](h.png)](i\\(1\\).md)[^n]\n\n[^n]: [j](k)",
    b"[a](../../../etc) [b](C:\\x) [c](federation:m:/a.md) [d](..%2F..%2Fx) [e](../src/a.py#L1)",
    "1. A_b *c* `d` é😀 &amp; <b>#".encode(),
]
WORDS = [
    *(
        "[a](",
        "](",
        "[[",
        "]]",
        "![",
        "]: ",
        "[r]",
        "[^n]",
        "\\|",
        "<",
        ">",
        ' "t"',
        "&amp;",
        "&#46;",
        "&lt;",
        "\\",
    ),
    *(
        "../",
        "./",
        "//",
        "%2e",
        "%2F",
        "%5C",
        "%00",
        "%ff",
        ".md",
        "#",
        "?",
        "C:",
        "federation:m:",
        "index",
        "::",
    ),
    *(
        "\n\n",
        "\r\n",
        "\r",
        "\n> ",
        "\n- ",
        "\n    ",
        "```\n",
        "`",
        "|-|\n",
        "<!--",
        "-->",
        "\n===\n",
        "12. ",
        "~~",
    ),
    *("<!-- okf:begin -->\n", "<!-- okf:end -->\n", "\xa0", "\u2028", "\ufeff", "e\u0301", "😀", "\t", "\0"),
]


def check(data):
    try:
        concepts = [parse_concept("a/b", HEAD + data, site) for site in SITES]
    except InputError:
        return
    for concept in concepts:
        for mention in concept.mentions:
            stays_inside(mention.target)
            assert 3 < mention.line <= len((HEAD + data).splitlines())
    _relinking_changes_only_destinations(HEAD + data, concepts[0].document.body)
    _text_stays_text(data.decode()[:80])
    _a_written_link_leads_to_its_target(data.decode()[:80])


def stays_inside(target):
    paths = list(target.files)
    for name in target.names:
        while name.startswith(names.FEDERATED):
            name = names.member_of(name)[1]
        kind, _, rest = name.partition(":")
        paths += [rest.partition("::")[0]] * (kind in ("id", "code"))
    assert not (target.escapes and paths)
    for path in paths:
        assert not path.startswith("/")
        assert ".." not in path.replace("\\", "/").split("/")[:-1]
    assert ".." not in target.files


def _relinking_changes_only_destinations(data, body):
    assert relink_body(data, lambda link: link.destination) == data
    links = list(find_links(body))
    new = {
        link.destination: f"moved/{at}.md" for at, link in enumerate(links) if link.destination and at != 1
    }
    try:
        moved = relink_body(data, lambda link: new.get(link.destination, link.destination))
    except InputError as error:
        assert error.code == "cannot-edit"
        assert not _PLAIN.fullmatch(body)
        return
    after = with_lf(moved.removeprefix(HEAD).decode())
    wanted = [(link.kind, new.get(link.destination, link.destination)) for link in links]
    assert [(link.kind, link.destination) for link in find_links(after)] == wanted
    if all(link.kind != "wikilink" for link in links):  # a wikilink shows its destination
        assert _shown(after) == _shown(body)


def _shown(body):
    return "".join(content for kind, content, _, _ in events(body) if kind in ("Text", "Code", "Html"))


def _text_stays_text(text):
    line = one_line(text)
    assert one_line(line) == line
    assert _shown(escape(text)) == line
    assert first_heading(f"# {escape(text)}") == line
    assert _shown(code_span(text)) == line or not line
    for written in (escape(text), prose(text), code_span(text), fenced(text)):
        assert not list(find_links(written))
        assert not any("Html" in kind for kind, _, _, _ in events(written))
    assert split_block(f"a\n{marked(with_lf(text))}b")[::2] == ("a\n", "b")


def _a_written_link_leads_to_its_target(text):
    concept = "/".join(portable_stem(part) for part in text.split("/") if part) or "x"
    (link,) = find_links(link_to("a/b", concept, escape(text)))
    for site in SITES:
        assert path_target(link.destination, "a/b", site).names[0] == names.by_id(concept)
