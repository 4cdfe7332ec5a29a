from argparse import ArgumentParser

import pytest

from tests.public import surface


@pytest.fixture(scope="module")
def current():
    return surface.current()


def test_nothing_public_has_gone_or_changed(current):
    assert surface.lacking(surface.pinned(), current) == {}


def test_whatever_is_public_is_pinned(current):
    assert surface.lacking(current, surface.pinned()) == {}, "Run `python -m tests.public.surface`"


@pytest.mark.parametrize(
    ("after", "breaks"),
    [
        (lambda ref, depth=1, *, limit=2, tiny=False: 0, False),
        (lambda ref, depth=1, limit=2: 0, False),
        (lambda ref, *, depth=1, limit=2: 0, True),
        (lambda ref, tiny=False, depth=1, *, limit=2: 0, True),
        (lambda ref, depth=1, *, limit=2, tiny: 0, True),
        (lambda name, depth=1, *, limit=2: 0, True),
    ],
)
def test_the_pins_of_a_function_break_only_when_a_call_would(after, breaks):
    pins = {"f": list(surface.parameter_facts(lambda ref, depth=1, *, limit=2: 0))}
    assert bool(surface.lacking(pins, {"f": list(surface.parameter_facts(after))})) == breaks


@pytest.mark.parametrize(
    ("options", "breaks"),
    [
        ({"choices": ["dot", "json", "csv"]}, False),
        ({"choices": ["dot"]}, True),
        ({"choices": ["dot", "json"], "required": True}, True),
        ({"action": "store_true"}, True),
    ],
)
def test_the_pins_of_a_command_break_only_when_a_script_would(options, breaks):
    def facts(**options):
        parser = ArgumentParser("okf export")
        parser.add_argument("--format", **options)
        return dict(surface.parser_facts(parser))

    assert bool(surface.lacking(facts(choices=["dot", "json"]), facts(**options))) == breaks
