"""The two quick looks for a bundle, which load next to nothing, agree with the real one."""

import pytest

from okf.bundle.head_start import guess_bundle
from okf.bundle.layout import find_layout
from okf.hosts.hook.call import Call
from okf.hosts.hook.glance import glance
from tests.folders import Folder, note

# Files, the bundle's folder, the working folder, variables, and whether the guess must find it.
PLACES = [
    ({"okf.toml": ""}, "knowledge", ".", {}, True),
    ({"okf.toml": 'bundle = "docs/kb"'}, "docs/kb", "src/deep", {}, True),
    ({"okf.toml": b'\xef\xbb\xbfformat = 1\r\nbundle = "wiss\xc3\xa9n"\r\n'}, "wissén", "src", {}, True),
    ({"okf.toml": 'bundle = "."'}, ".", "src", {}, True),
    ({"okf.toml": 'bundle = "ada\'s notes"'}, "ada's notes", ".", {}, True),
    ({"okf.toml": "", "app/okf.toml": 'bundle = "kb"'}, "app/kb", "app/src", {}, True),
    ({"okf.toml": "bundle='kb' # ours"}, "kb", ".", {}, False),
    ({"okf.toml": '# bundle = "old"\n"bundle" = "kb"'}, "kb", ".", {}, False),
    ({"okf.toml": r'bundle = "k\u0062"'}, "kb", ".", {}, False),
    ({"okf.toml": 'bundle = """kb"""'}, "kb", ".", {}, False),
    (
        {"okf.toml": "", "user/okf/config.toml": 'bundle = "kb"'},
        "kb",
        ".",
        {"XDG_CONFIG_HOME": "user"},
        False,
    ),
    ({".git/HEAD": ""}, ".okf", "src", {}, False),
    ({"okf.toml": 'bundle = "kb"', "inner/.git": ""}, "inner/knowledge", "inner/src", {}, False),
    ({}, "knowledge", ".", {}, False),
    ({"okf.toml": ""}, "other", "src", {"OKF_BUNDLE": "other"}, False),
    ({"far/okf.toml": 'bundle = "kb"'}, "far/kb", "src", {"SECOND_BRAIN_ROOT": "far"}, False),
]


@pytest.mark.parametrize(("files", "bundle", "start", "env", "is_usual"), PLACES)
def test_the_hook_and_the_head_start_find_the_bundle_that_a_command_opens(
    tmp_path, monkeypatch, files, bundle, start, env, is_usual
):
    top = Folder(tmp_path.resolve() / "top").write(files | {f"{bundle}/ideas/one.md": note("One")}).path
    monkeypatch.chdir(Folder(top / start).path)
    for name, folder in env.items():
        monkeypatch.setenv(name, str(top / folder))
    layout = find_layout()
    assert layout.root == top / bundle
    ((file, _),) = glance(Call("prompt", {"prompt": "See ideas/one.md"}, (), "")).places
    assert (layout.root / "ideas/one.md").samefile(file)
    guess = guess_bundle()
    assert not is_usual or guess == (str(layout.root), str(layout.repository))
    assert not guess or guess[1] == str(layout.repository), "a wrong guess stays within the repository"


@pytest.mark.parametrize(
    "prompt", ["See //host/share/a.py", r"See `\\host\share\a b.py`", "See ideas/one.md"]
)
def test_a_glance_looks_at_no_network_path(tmp_path, monkeypatch, prompt):
    monkeypatch.chdir(Folder(tmp_path).write({"okf.toml": 'bundle = "//host/share"'}).path)
    looked = []
    monkeypatch.setattr(
        "os.path.isfile", lambda path: looked.append(path) or path == str(tmp_path / "okf.toml")
    )
    assert glance(Call("prompt", {"prompt": prompt}, (), "")) is None
    assert not [path for path in looked if path.startswith("//") or "\\\\" in path]
