"""Write docs/commands.md and schemas/output/ from the program itself."""

import json
from collections.abc import Iterator
from typing import Any

import msgspec
from committed import keep

from okf.cli.command import Command
from okf.cli.dispatch import entry_for, parser_for
from okf.cli.table import GROUPS


def commands(name: str) -> Iterator[tuple[tuple[str, ...], Command]]:
    entry = entry_for(name)
    if isinstance(entry, Command):
        yield (name,), entry
    else:
        yield from (((name, word), command) for word, command in entry.items())


def schema_of(result: type) -> dict[str, Any]:
    schema = msgspec.json.schema(result)
    for name, shape in schema["$defs"].items():
        for key in ("title", "description"):
            shape.pop(key, None)
        if name == "Edge":  # its facts stand beside its ends
            del shape["properties"]["facts"]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def compact(schema: dict[str, Any]) -> str:
    """A line for each property."""

    def shape_text(shape: dict[str, Any]) -> str:
        rest = json.dumps({key: value for key, value in shape.items() if key != "properties"})[1:-1]
        lines = [f"      {json.dumps(key)}: {json.dumps(kind)}" for key, kind in shape["properties"].items()]
        return "{" + rest + ', "properties": {\n' + ",\n".join(lines) + "\n    }}"

    head = "".join(f"  {json.dumps(k)}: {json.dumps(v)},\n" for k, v in schema.items() if k != "$defs")
    shapes = ",\n".join(f'    "{name}": {shape_text(shape)}' for name, shape in schema["$defs"].items())
    return "{\n" + head + '  "$defs": {\n' + shapes + "\n  }\n}\n"


def section(words: tuple[str, ...], command: Command) -> str:
    parser = parser_for(words[0])
    if len(words) > 1:
        parser = parser._subparsers._group_actions[0].choices[words[1]]
    rows = []
    for action in parser._actions:
        if action.dest not in ("help", "bundle", "json"):
            value = "|".join(action.choices) if action.choices else action.metavar or action.dest.upper()
            flag = f"{', '.join(action.option_strings)} {value * (action.nargs != 0)}".strip()
            cells = (f"`{flag}`", action.help or "")
            rows.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
    table = ["| argument | meaning |", "|---|---|", *rows, ""]
    lines = [f"### okf {' '.join(words)}", "", parser.description, "", "```sh", command.example, "```", ""]
    return "\n".join(lines + table * bool(rows))


def files() -> dict[str, bytes]:
    written = {}
    page = [
        "# Commands\n\n`python gen/reference.py` makes this page. Every command also takes `--bundle DIR`"
        " and `--json`.\nThe JSON of each has a schema in [schemas/output](../schemas/output).\n"
    ]
    for title, group in GROUPS.items():
        page.append(f"## {title}\n")
        for words, command in (each for name, _, _ in group for each in commands(name)):
            page.append(section(words, command))
            if command.result:
                written[f"schemas/output/{'-'.join(words)}.json"] = compact(schema_of(command.result))
    written["docs/commands.md"] = "\n".join(page)
    return {path: text.encode() for path, text in written.items()}


if __name__ == "__main__":
    keep(files)
