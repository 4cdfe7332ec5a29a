"""The public surface as the program has it now, and as `surface.json` pins it.

A surface maps each part, such as a command or a method, to the facts that a program may rely on.
`python -m tests.public.surface` pins what is new. It never unpins anything.
"""

import argparse
import ast
import asyncio
import inspect
import json
from pathlib import Path

import okf
from okf.bundle.settings import DEFAULTS
from okf.cli.dispatch import parser_for
from okf.cli.table import COMMANDS
from okf.hosts.mcp.server import make_server
from okf.query.view import ReadOptions
from okf.shipped import shipped

PINS = Path(__file__).with_name("surface.json")
ERRORS = ("InputError", "RefusedError")


def pinned():
    return json.loads(PINS.read_bytes())


def current():
    parts = [*_api(), *_commands(), *_replies(), *_tools(), *_ontology()]
    return {part: sorted(facts) for part, facts in [*parts, ("settings", DEFAULTS), *_error_codes()]}


def lacking(surface, other):
    """The facts of `surface` that `other` does not have."""
    absent = {part: sorted({*facts} - {*other.get(part, ())}) for part, facts in surface.items()}
    return {part: facts for part, facts in absent.items() if facts}


def _needs(names):
    """One fact for all that is required, so that a further requirement breaks it."""
    return f"needs({', '.join(names)})"


def _api():
    yield "python okf", okf.__all__
    members = {name: member for name, member in vars(okf.Bundle).items() if not name.startswith("_")}
    yield "python okf.Bundle", members
    functions = {name: getattr(okf, name) for name in okf.__all__}
    for name, function in (functions | {f"Bundle.{name}": each for name, each in members.items()}).items():
        if inspect.isfunction(function):
            yield f"python okf.{name}()", list(parameter_facts(function))


def parameter_facts(function):
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    named = [each for each in parameters if each.kind is not each.VAR_POSITIONAL]
    yield _needs(each.name for each in named if each.default is each.empty)
    for place, each in enumerate(parameters):
        yield "*" * (each.kind is each.VAR_POSITIONAL) + each.name
        if each.kind is not each.KEYWORD_ONLY:
            yield f"{each.name}@{place}"


def _commands():
    for name in COMMANDS:
        yield from parser_facts(parser_for(name))


def parser_facts(parser):
    facts, required, place = [], [], 0
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for inner in action.choices.values():
                yield from parser_facts(inner)
            continue
        names = action.option_strings or [f"@{(place := place + 1)}"]
        takes = {None: "=", 0: ""}.get(action.nargs, f"={action.nargs}")
        facts += [name + takes for name in names]
        facts += [f"{names[-1]}={choice}" for choice in action.choices or ()]
        required += names[-1:] * (action.required and action.nargs != "*")
    yield parser.prog, [_needs(required), *facts]


def _replies():
    for file in sorted((shipped("schemas") / "output").iterdir()):
        schema = json.loads(file.read_bytes())
        yield from key_facts(f"json {file.stem} ", schema, schema.get("$defs", {}))


def key_facts(path, shape, definitions, around=()):
    """For each object in a reply, its keys with their types. A `?` marks one that may be absent."""
    if "$ref" in shape and shape["$ref"] not in around:
        inner = definitions[shape["$ref"].rpartition("/")[2]]
        yield from key_facts(path, inner, definitions, (*around, shape["$ref"]))
    for choice in shape.get("anyOf", ()):
        yield from key_facts(path, choice, definitions, around)
    for key, mark in (("items", "[]"), ("additionalProperties", ".*")):
        if isinstance(shape.get(key), dict):
            yield from key_facts(path + mark, shape[key], definitions, around)
    if keys := shape.get("properties"):
        always = shape.get("required", ())
        yield path.strip(), [f"{key}{'?' * (key not in always)}:{_type(each)}" for key, each in keys.items()]
        for key, each in keys.items():
            yield from key_facts(f"{path}.{key}", each, definitions, around)


def _type(shape):
    if "anyOf" in shape:
        return "|".join(sorted({_type(choice) for choice in shape["anyOf"]}))
    return shape.get("type") or ("object" if "$ref" in shape else "string" if "enum" in shape else "any")


def _tools():
    for tool in asyncio.run(make_server(None, ReadOptions(), allow_write=True).list_tools()):
        schema = tool.input_schema
        yield f"mcp {tool.name}", [_needs(schema.get("required", ())), *schema["properties"]]


def _ontology():
    for file in sorted((shipped("schemas") / "families").glob("*.json")):
        family = json.loads(file.read_bytes())
        for kind in ("types", "rels"):
            yield f"family {family['okf_family']} {kind}", family[kind]


def _error_codes():
    codes = {name: set() for name in ERRORS}
    for file in Path(okf.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            match node:
                case ast.Call(func=ast.Name(id=name), args=[ast.Constant(value=code), *_]) if name in codes:
                    codes[name].add(code)
    return [(f"codes {name}", found) for name, found in codes.items()]


if __name__ == "__main__":
    pins = pinned()
    for part, facts in lacking(current(), pins).items():
        pins[part] = sorted([*pins.get(part, ()), *facts])
    lines = [f"{json.dumps(part)}: {json.dumps(facts)}" for part, facts in sorted(pins.items())]
    PINS.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8", newline="\n")
