"""Fuzz one target with atheris: `python -m tests.fuzz.run TARGET FOLDER CPU_SECONDS`.

FOLDER keeps the corpus from one run to the next, and under `failures/` the shortest input for each
distinct failure. A failure does not end the run, but makes it exit 1. With 0 seconds, the corpus and the
failures are replayed without atheris, which is how to check a fix or to measure line coverage.
"""

import os
import signal
import sys
import tempfile
import time
import traceback
from contextlib import contextmanager
from functools import partial
from hashlib import sha256
from importlib import import_module
from pathlib import Path

TARGETS = ("envelope", "links", "references", "editor")
MAX_INPUT_BYTES = 2048
MAX_CPU_SECONDS_AN_INPUT = 1


@contextmanager
def opened(name, scratch):
    """A target's module, and its check as a function of bytes alone."""
    target = import_module(f"tests.fuzz.{name}")
    if hasattr(target, "workspace"):
        with target.workspace(scratch) as view:
            yield target, partial(target.check, view)
    else:
        yield target, target.check


class Campaign:
    def __init__(self, check, folder):
        self.check = check
        self.folder = folder
        self.executions = 0
        self.failures = {}
        self.started = time.process_time()
        signal.signal(signal.SIGPROF, _too_slow)

    def attempt(self, data):
        self.executions += 1
        signal.setitimer(signal.ITIMER_PROF, MAX_CPU_SECONDS_AN_INPUT)
        try:
            self.check(data)
        except BaseException as error:  # a panic in the Markdown parser is no Exception
            if isinstance(error, KeyboardInterrupt):
                raise
            self._record(data, error)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)

    def attempt_within(self, seconds, data):
        """libFuzzer's own limit is in wall time, and it never returns."""
        self.attempt(data)
        if time.process_time() - self.started > seconds:
            os._exit(self.report())

    def report(self):
        spent = time.process_time() - self.started
        summary = f"{self.executions} executions, {spent:.0f} CPU seconds, {len(self.failures)} failures"
        print(summary, *sorted(self.failures), sep="\n  ", flush=True)
        return int(bool(self.failures))

    def _record(self, data, error):
        frames = traceback.extract_tb(error.__traceback__)[-2:]
        name = "-".join([type(error).__name__, *(f"{frame.name}-{frame.lineno}" for frame in frames)])
        name = "slow" if isinstance(error, TimeoutError) else name.replace("<", "").replace(">", "")
        if len(data) < self.failures.get(name, MAX_INPUT_BYTES + 1):
            self.failures[name] = len(data)
            (self.folder / f"{name}.input").write_bytes(data)
            (self.folder / f"{name}.txt").write_text(ascii(data) + "\n" + traceback.format_exc(), "utf-8")


def _too_slow(*_):
    raise TimeoutError(f"over {MAX_CPU_SECONDS_AN_INPUT} CPU second")


def fuzz(name, folder, seconds, scratch):
    import atheris

    with atheris.instrument_imports(include=["okf.format", "okf.query.refs"]):
        import_module(f"tests.fuzz.{name}")
    with opened(name, scratch) as (target, check):
        for seed in target.SEEDS:
            (folder / "corpus" / sha256(seed).hexdigest()).write_bytes(seed)
        words = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in target.WORDS)
        (folder / "dictionary").write_text("".join(f'"{word}"\n' for word in words))
        options = [
            f"-dict={folder / 'dictionary'}",
            f"-max_len={MAX_INPUT_BYTES}",
            f"-artifact_prefix={folder}/",
        ]
        attempt = partial(Campaign(check, folder / "failures").attempt_within, seconds)
        atheris.Setup([name, str(folder / "corpus"), *options], attempt)
        atheris.Fuzz()


def replay(name, folder, scratch):
    inputs = [file.read_bytes() for file in [*folder.glob("corpus/*"), *folder.glob("failures/*.input")]]
    with opened(name, scratch) as (_, check):
        campaign = Campaign(check, folder / "failures")
        for data in inputs:
            campaign.attempt(data)
        return campaign.report()


if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[1] not in TARGETS:
        sys.exit(f"{__doc__}\nTargets: {', '.join(TARGETS)}")
    name, folder, seconds = sys.argv[1], Path(sys.argv[2]).resolve(), float(sys.argv[3])
    for part in ("corpus", "failures"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(dir=folder))
    sys.exit(fuzz(name, folder, seconds, scratch) if seconds else replay(name, folder, scratch))
