import pytest

from okf.errors import InputError
from okf.format.relink import relink_body


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Set [r]: old.md\n\n[r]: old.md", "Set [r]: old.md\n\n[r]: new.md"),
        ("[r] and [s]:\n\n[r]: old.md", "[r] and [s]:\n\n[r]: new.md"),
        ("[r]\r\n\r\n> [r]:\r\n> old.md", "[r]\r\n\r\n> [r]:\r\n> new.md"),
        ("[![a](old.md)][r]\n\n[r]: old.md", "[![a](new.md)][r]\n\n[r]: new.md"),
        ("![[old]] [[old|old]]", "![[new.md]] [[new.md|old]]"),
        ("![[a [[b|c]] d]] [e](old.md)", "![[a [[b|c]] d]] [e](new.md)"),
        ("[[a" + "\\" * 60 + "b]] [c](" + "\\" * 60 + "d)", "[[new.md]] [c](new.md)"),
        ('[a]( <b\\> c> "](b)") [d](e\\(1\\)&amp;(f))', '[a]( <new.md> "](b)") [d](new.md)'),
        ("[[a\r\nb]] [c](old.md)", "[[a\r\nb]] [c](new.md)"),
        ("    code\r[a](old.md)", "    code\r[a](new.md)"),
        ("```\r[a](old.md)\r```\r[a](old.md)", "```\r[a](old.md)\r```\r[a](new.md)"),
    ],
)
def test_only_destinations_change(before, after):
    assert relink_body(before.encode(), lambda _: "new.md") == after.encode()


@pytest.mark.parametrize("body", [b"[a](b&#46;md)", b"[c](d[[e ]]f)"])
def test_links_that_would_not_read_back_are_refused(body):
    with pytest.raises(InputError, match="edit it by hand"):
        relink_body(body, lambda link: f"new{link.start}.md")
