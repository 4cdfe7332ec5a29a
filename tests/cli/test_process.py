"""okf as a process in a locale without UTF-8, and with streams that are closed, full or abandoned."""

import os

import pytest

from tests.folders import note

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a locale and POSIX descriptors")

ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
BUFFERED = {"PYTHONUNBUFFERED": ""}


def ended(folder, *arguments, **options):
    with folder.spawn(*arguments, **options) as okf:
        out, err = okf.communicate()
    return okf.returncode, out, err


def test_names_and_arguments_are_utf8_in_an_ascii_locale(library):
    library.write({"src/thé.py": "def thé(): pass\n".encode(), "knowledge/café.md": note("Café")})
    assert ended(library, "sync", env=ASCII)[::2] == (0, "")
    library.okf("sync", "--check")
    assert ended(library, "search", "thé", env=ASCII) == (0, library.okf("search", "thé").out, "")


@pytest.mark.parametrize(("descriptor", "arguments"), [(0, ("context", "-")), (1, ("sync",)), (2, ("sync",))])
def test_a_closed_stream_is_an_empty_one(notes, descriptor, arguments):
    expected = notes.okf(*arguments, status=None)
    status, _, err = ended(notes, *arguments, preexec_fn=lambda: os.close(descriptor))
    assert (status, err) == (expected.status, expected.err)


@pytest.mark.parametrize(("arguments", "status"), [(("sync", "--check"), 1), (("show", "none", "--json"), 2)])
def test_a_reader_that_has_left_does_not_change_the_exit_status(notes, arguments, status):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        assert ended(notes, *arguments, stdout=pipe, env=BUFFERED) == (status, None, "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_output_is_an_error_and_a_full_log_is_not(notes):
    notes.write({"a.md": note("Found"), "broken.md": b"\xff\x00"})
    with open("/dev/full", "wb") as full:
        status, _, err = ended(notes, "types", stdout=full, env=BUFFERED)
        assert (status, err) == (2, "okf: standard output: No space left on device\n")
        status, out, _ = ended(notes, "search", "found", stderr=full)
        assert status == 0 and "Found" in out
