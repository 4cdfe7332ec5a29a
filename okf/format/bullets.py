"""Lists as word processors and note-taking programs leave them, in Markdown's own spelling."""

import re

# U+F0xx are the bullets of Word's Symbol and Wingdings fonts, and a lone `o` is its second level.
_FIRST_LEVEL = re.compile(r"^([ \t]*+)[•●■‣⁃\uf0a7\uf0b7\uf0d8][ \t]*+", re.MULTILINE)
_DEEPER = re.compile(r"^([ \t]*+)(?:[◦○▪]|o(?=\t))[ \t]*+", re.MULTILINE)
_BOX = re.compile(
    r"^([ \t]*+)([-*+][ \t]++|\d{1,9}[.)][ \t]++)?"
    r"(?:([☐☑☒])\ufe0f?|\\?\[([ xX/])\\?\](?=[ \t]))[ \t\u200b]*+",
    re.MULTILINE,
)


def with_markdown_lists(text: str) -> str:
    """Each line stays where it is."""
    text = _FIRST_LEVEL.sub(r"\1- ", text.replace("\N{NO-BREAK SPACE}", " "))
    text = _DEEPER.sub(lambda found: f"{found[1] or '  '}- ", text)
    return _BOX.sub(_task, text)


def _task(found: re.Match[str]) -> str:
    is_ticked = (found[3] or found[4]) in "☑☒xX"
    return f"{found[1]}{found[2] or '- '}[{'x' if is_ticked else ' '}] "
