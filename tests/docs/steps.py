"""The commands that a page shows, in order.

- Each line of an `sh` or `console` block is a step, and so is any other block that starts a line with `okf `.
- In a `console` block a step starts with `$ `, and what follows it is its output. `...` stands for any text.
- A step exits 0, unless a comment on its line says `exits N`.
- `<!-- run: COMMAND -->` is a step that readers need not see.
- `<!-- output of: COMMAND -->` is such a step, whose output is the quotation or block below it.
"""

import re
import textwrap
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = {
    page.relative_to(ROOT).as_posix(): page.read_text(encoding="utf-8")
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")))
}

_SHELLS = ("sh", "bash", "zsh", "fish", "shell", "console")
_PART = re.compile(
    r"<!-- run: (?P<hidden>.*?) -->"
    r"|(?:<!-- output of: (?P<source>[^\n]*) -->\s*)?"
    r"(?:^ *(?P<fence>```+|~~~+)(?P<language>[^\n]*)\n(?P<text>.*?)^ *(?P=fence)$"
    r"|(?P<quote>(?:^>[^\n]*\n)+))",
    re.MULTILINE | re.DOTALL,
)
_COMMAND = r"(?P<command>[^\n]*<<'(?P<end>\w+)'\n.*?\n(?P=end)$|(?:[^\n]*\\\n)*[^\n]+)"
_PLAIN = re.compile(rf"^(?![#\n]){_COMMAND}", re.MULTILINE | re.DOTALL)
_PROMPTED = re.compile(rf"^\$ {_COMMAND}\n(?P<output>.*?)(?=^\$ |\Z)", re.MULTILINE | re.DOTALL)


class Step(NamedTuple):
    command: str
    output: str = ""

    @property
    def status(self):
        said = re.search(r" # .*\bexits (\d)", self.command)
        return int(said[1]) if said else 0


def steps_of(page):
    for part in _PART.finditer(page):
        text = textwrap.dedent(part["text"] or "")
        if part["hidden"]:
            yield Step(part["hidden"])
        elif part["source"]:
            yield Step(part["source"], text or re.sub(r"(?m)^> ?", "", part["quote"]))
        elif part["language"] in _SHELLS or re.search(r"(?m)^(\$ )?okf ", text):
            yield from steps_in(text)


def steps_in(block):
    if block.startswith("$ "):
        return [Step(found["command"], found["output"]) for found in _PROMPTED.finditer(block)]
    return [Step(found["command"]) for found in _PLAIN.finditer(block)]
