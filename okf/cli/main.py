"""The entry point. It imports next to nothing, since a hook runs before every prompt."""

import gc
import sys

from okf.cli.process import prepare_process

# Commands that look at the bundle before they do anything else.
_SWEEP_FIRST = frozenset(("search", "show", "links", "pack", "impact", "context", "tests", "why", "sync"))


def main() -> int:
    prepare_process()
    arguments = sys.argv[1:]
    name = arguments[0] if arguments else ""
    if name == "hook" and not {"-h", "--help"} & set(arguments):
        from okf.hosts.hook import entry

        return entry.main(arguments[1:])
    gc.set_threshold(200_000, 20, 100)  # a command makes many objects and few cycles
    try:
        if name in _SWEEP_FIRST and (ran := _start_early(arguments)):
            return _print(*ran)
        from okf.cli.dispatch import run_as_program

        status = run_as_program(arguments)
    except KeyboardInterrupt:
        return 130
    gc.freeze()  # spares a last collection at exit
    return status


def _start_early(arguments: list[str]) -> tuple[int, bytes, bytes] | None:
    """Have the watcher run the command, or, if there is no watcher, start the sweep."""
    from okf.bundle.head_start import guess_bundle, start_sweep
    from okf.bundle.watcher_client import hand_over, is_watched

    if not (place := guess_bundle()):
        return None
    ran = hand_over(place[0], arguments)
    if not ran and not is_watched(place[0]):
        start_sweep(*place)
    return ran


def _print(status: int, output: bytes, warnings: bytes) -> int:
    try:
        for stream, data in ((sys.stderr, warnings), (sys.stdout, output)):
            stream.buffer.write(data)
            stream.flush()
    except OSError as error:
        print(f"okf: {error}", file=sys.stderr)
        return 2
    return status
