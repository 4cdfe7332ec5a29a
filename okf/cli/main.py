"""The entry point. It imports next to nothing, since a hook runs before every prompt."""

import sys


def main() -> int:
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        from importlib import import_module

        status: int = import_module("okf.hosts.hook").main(arguments[1:])
        return status
    from okf.cli.dispatch import run_as_program

    return run_as_program(arguments)
