"""The entry point. It imports next to nothing, since a hook runs before every prompt."""

import gc
import sys

# Commands that look at the bundle before they do anything else.
_SWEEP_FIRST = frozenset(("search", "show", "links", "pack", "impact", "context", "tests", "why", "sync"))


def main() -> int:
    arguments = sys.argv[1:]
    name = arguments[0] if arguments else ""
    if name == "hook" and not {"-h", "--help"} & set(arguments):
        from okf.hosts import hook

        return hook.main(arguments[1:])
    gc.set_threshold(200_000, 20, 100)  # a command makes many objects and few cycles
    if name in _SWEEP_FIRST:
        from okf.bundle.head_start import guess_bundle, start_sweep

        if place := guess_bundle():
            start_sweep(*place)
    from okf.cli.dispatch import run_as_program

    status = run_as_program(arguments)
    gc.freeze()  # spares a last collection at exit
    return status
