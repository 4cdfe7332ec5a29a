"""What to say when a command line is wrong."""

import re
from argparse import Action, ArgumentParser, Namespace
from collections.abc import Collection, Sequence
from typing import Any, NoReturn

from okf.errors import InputError

# What other tools call the same thing.
_OTHER_NAMES = {
    "add": "new",
    "check": "validate",
    "create": "new",
    "delete": "rm",
    "diff": "impact --diff",
    "edit": "set",
    "find": "search",
    "grep": "search",
    "index": "sync",
    "lint": "validate",
    "list": "search --type TYPE",
    "log": "history",
    "ls": "search --type TYPE",
    "move": "mv",
    "remove": "rm",
    "rename": "mv",
    "uninstall": "install HOST --remove",
    "unlink": "link FROM REL TO --retract",
    "update": "sync",
    "version": "--version",
}
# Flags that do much the same in different commands.
_KINDRED = (("--base", "--diff"), ("--depth", "--hops"), ("--limit", "--max-nodes"))


def nearest(word: str, known: Collection[str]) -> str | None:
    """The one name that starts with `word`, else the likeliest to have been mistyped as it."""
    from difflib import get_close_matches

    folded, word = {name.casefold(): name for name in known}, word[:100].casefold()
    longer = [name for name in folded if name.startswith(word)]
    close = longer if len(longer) == 1 else get_close_matches(word, folded, 1, cutoff=0.7)
    return folded[close[0]] if close else None


def did_you_mean(name: str | None) -> str:
    return f" Did you mean `{name}`?" if name else ""


def unknown_command(word: str, commands: Collection[str]) -> InputError:
    if word.startswith("-"):
        return InputError("usage", f"the command comes first, as in `okf status {word}`. See `okf --help`")
    meant = _OTHER_NAMES.get(word) or nearest(word, commands)
    hint = did_you_mean(meant and f"okf {meant}")
    return InputError("usage", f'there is no command "{word}".{hint} See `okf --help`')


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if missing := re.fullmatch("the following arguments are required: (.*)", message):
            words = next((each.choices for each in self._actions if each.dest == "subcommand"), None)
            needed = f"one of {', '.join(words)}" if words else missing[1].replace(", ", " and ")
            message = f"`{self.prog}` needs {needed}"
        elif either := re.fullmatch("one of the arguments (.*) is required", message):
            message = f"`{self.prog}` needs {either[1].replace(' ', ' or ')}"
        raise self._misuse(message + ".")

    def parse_line(self, arguments: Sequence[str]) -> Namespace:
        """Each subcommand's parser leaves itself in `parser`, so that it is the one to complain."""
        args, extra = self.parse_known_args(arguments)
        if extra:
            args.parser._take_rest(args, extra)
        return args

    def _take_rest(self, args: Namespace, words: Sequence[str]) -> None:
        """argparse ends a list of words at the first flag, as in `config set --user KEY VALUE`."""
        if flag := next((word for word in words if re.match("--?[A-Za-z]", word)), None):
            raise self._unknown_flag(flag.partition("=")[0])
        lists = [each for each in self._actions if not each.option_strings and each.nargs in ("*", "+")]
        if not lists or lists[-1].type:
            raise self._misuse(f'`{self.prog}` has no use for "{" ".join(words)}". Quote what has spaces.')
        rest = [word for word in words if word != "--"]
        setattr(args, lists[-1].dest, [*getattr(args, lists[-1].dest), *rest])

    def _unknown_flag(self, flag: str) -> InputError:
        own = {name.lstrip("-"): name for name in self._option_string_actions}
        kin = (other for pair in _KINDRED if flag in pair for other in pair if other in own.values())
        meant = next(kin, None) or own.get(nearest(flag.lstrip("-"), own) or "")
        return self._misuse(f"`{self.prog}` has no flag {flag}.{did_you_mean(meant)}")

    def _check_value(self, action: Action, value: Any) -> None:
        """argparse suggests a choice only from Python 3.14 on."""
        if action.choices is not None and value not in action.choices:
            taker, choices = " ".join([self.prog, *action.option_strings[-1:]]), list(action.choices)
            hint = did_you_mean(nearest(value, choices))
            raise self._misuse(f'`{taker}` takes one of {", ".join(choices)}, not "{value}".{hint}')

    def _misuse(self, message: str) -> InputError:
        return InputError("usage", f"{message} See `{self.prog} --help`")
