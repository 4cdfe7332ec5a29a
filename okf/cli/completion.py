"""`completion`, and the answer to each Tab that its script asks for."""

import os
from argparse import Action, ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from okf.bundle.layout import find_layout
from okf.cli.command import Command, Reply
from okf.cli.dispatch import parser_for
from okf.cli.table import COMMANDS as TABLE
from okf.errors import OkfError
from okf.ontology.ontology import Ontology, load_ontology

# From what is typed of a word, and the bundle if one is named, to what the word may be.
_Source = Callable[[str, str | None], Iterable[str]]


def _flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "shell", choices=("bash", "zsh", "fish", "powershell"), help="load the script when this shell starts"
    )


def _script(args: Namespace) -> Reply:
    from argcomplete.shell_integration import shellcode

    return Reply(None, [shellcode(["okf"], shell=args.shell)])


def complete() -> None:
    """Answer the shell, and exit. Only the module of the command that is typed is loaded."""
    from argcomplete.finders import CompletionFinder

    typed = next(iter(os.environ.get("COMP_LINE", "").split()[1:]), "")
    parser = ArgumentParser("okf")
    parser.add_argument("--version", action="store_true", help="print okf's version")
    commands = parser.add_subparsers()
    for name, (_, summary) in TABLE.items():
        commands.add_parser(
            name, help=summary, add_help=False, parents=[parser_for(name)] if name == typed else []
        )
    CompletionFinder()(parser, always_complete_options=False, default_completer=_values)  # type: ignore[arg-type]


def _values(prefix: str, action: Action, parsed_args: Namespace, **_: object) -> list[str]:
    source = _BY_DEST.get(action.dest) or _BY_METAVAR.get(str(action.metavar))
    with suppress(OkfError, OSError):
        return sorted(set(source(prefix, getattr(parsed_args, "bundle", None)))) if source else []
    return []


def _entries(root: Path, prefix: str) -> list[str]:
    """What lies in the folder that `prefix` has reached. Only that folder is listed."""
    folder, slash, start = prefix.rpartition("/")
    with suppress(OSError), os.scandir(root / os.path.expanduser(folder + slash)) as found:
        shown = (each for each in found if start.startswith(".") or not each.name.startswith("."))
        return [folder + slash + each.name + "/" * each.is_dir() for each in shown]
    return []


def _files(prefix: str, _bundle: str | None) -> list[str]:
    return _entries(Path(), prefix)


def _refs(prefix: str, bundle: str | None) -> Iterable[str]:
    """Concept ids and source paths, and after `path::` that file's symbols."""
    layout = find_layout(bundle)
    if "::" not in prefix:
        ids = (entry for entry in _entries(layout.root, prefix) if entry.endswith(("/", ".md")))
        return [*(entry.removesuffix(".md") for entry in ids), *_files(prefix, bundle)]
    from okf.query.refs import resolve
    from okf.query.view import open_view

    typed = prefix.partition("::")[0]
    with open_view(layout) as view:
        path = resolve(view, typed).path
        spans = view.source.spans([path]).get(path, ()) if view.source else ()
        return [f"{typed}::{span.name}" for span in spans]


def _ontology(bundle: str | None) -> Ontology:
    try:
        return load_ontology(find_layout(bundle).root)
    except OkfError:
        return load_ontology()


def _types(_prefix: str, bundle: str | None) -> Iterable[str]:
    ontology = _ontology(bundle)
    for kind in (kind for family in ontology.families.values() for kind in family.types.values()):
        yield kind.qualified_name if len(ontology.types_named(kind.name)) > 1 else kind.name


def _links(prefix: str, bundle: str | None) -> Iterable[str]:
    rel, equals, ref = prefix.partition("=")
    if equals:
        return (f"{rel}={each}" for each in _refs(ref, bundle))
    return (f"{name}=" for name in _ontology(bundle).rel_names)


def _sessions(_prefix: str, bundle: str | None) -> Iterable[str]:
    from okf.write.sessions.clone import Clone

    return [record.id for record in Clone(find_layout(bundle)).open_records()]


def _branches(_prefix: str, _bundle: str | None) -> Iterable[str]:
    from okf.bundle.git import git

    return git(Path.cwd(), "for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes").split()


def _settings(_prefix: str, _bundle: str | None) -> Iterable[str]:
    from okf.bundle.settings import DEFAULTS

    return ["set", "unset", *DEFAULTS]


_BY_DEST: dict[str, _Source] = {
    "type": _types,
    "rel": lambda _prefix, bundle: _ontology(bundle).rel_names,
    "family": lambda _prefix, bundle: _ontology(bundle).families,
    "link": _links,
    "words": _settings,
    **dict.fromkeys(("base", "diff", "commit"), _branches),
}
_BY_METAVAR: dict[str, _Source] = {
    "ID": _sessions,
    **dict.fromkeys(("REF", "FROM", "TO", "CODE", "TEST"), _refs),
    **dict.fromkeys(("FILE", "DIR", "REPO", "PATH", "GLOB", "PLAN.md", "FILE.json", "NUMBER|FILE"), _files),
}

COMMANDS = {
    "completion": Command(
        _script,
        _flags,
        None,
        'eval "$(okf completion bash)"   # in ~/.bashrc; the same with zsh, after compinit in ~/.zshrc\n'
        "okf completion fish > ~/.config/fish/completions/okf.fish",
    )
}
