import pytest

from tests.folders import Folder

CONFIG = b'\xef\xbb\xbf# Ours\r\nbundle = "knowledge"  # here\r\n\r\n[hook]\r\nmax_syncs = 1\r\n'


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    return Folder(tmp_path / "project").write({"okf.toml": CONFIG, "knowledge/index.md": "# All"})


def settings(project, *words, **options):
    found = project.json("config", *words, **options)["settings"]
    return {each["key"]: (each["value"], each["source"].replace("\\", "/").split("/")[-1]) for each in found}


def test_each_setting_shows_with_its_source(project):
    project.okf("config", "set", "hook.auto_init", "true", "--user")
    assert settings(project, "hook", env={"OKF_HOOK_MODE": "off"}) == {
        "hook.mode": ("off", "OKF_HOOK_MODE"),
        "hook.max_syncs": (1, "okf.toml"),
        "hook.auto_init": (True, "config.toml"),
        "hook.deadline_ms": (4000, "default"),
    }


def test_set_changes_one_line_and_unset_takes_it_out(project):
    file = project.path / "okf.toml"
    project.okf("config", "set", "hook.deadline_ms", "900")
    assert file.read_bytes() == CONFIG + b"deadline_ms = 900\r\n"
    project.okf("config", "unset", "hook.deadline_ms")
    assert file.read_bytes() == CONFIG


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("engine", "scan", "scan"),
        ("code.enabled", "false", False),
        ("code.exclude", "a/**, b", ["a/**", "b"]),
        ("code.exclude", '["{a,b}"]', ["{a,b}"]),
        ("actors", '{bot = {families = ["data"]}}', {"bot": {"families": ["data"]}}),
    ],
)
def test_a_value_takes_its_settings_type(project, key, text, value):
    assert settings(project, "set", key, text) == {key: (value, "okf.toml")}


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("hook.mode loud", "narrow"),
        ("hook.mod off", "hook.mode"),
        ("hook.max_syncs -1", ">= 0"),
        ("hook.auto_init true", "--user"),
        ("bundle ..", "not a folder of the repository"),
        ("format 2", "format 1"),
        ("hook.mode", "set KEY VALUE"),
    ],
)
def test_a_bad_value_is_refused_unwritten(project, words, said):
    assert said in project.okf("config", "set", *words.split(), status=2).err
    assert (project.path / "okf.toml").read_bytes() == CONFIG


def test_set_can_repair_a_value_that_stops_every_command(project):
    project.write({"okf.toml": 'engine = "warp"'}).okf("config", status=2)
    assert settings(project, "set", "engine", "auto") == {"engine": ("auto", "okf.toml")}


def test_set_warns_when_a_variable_overrides_it(project):
    assert (
        "OKF_ENGINE overrides" in project.okf("config", "set", "engine", "rg", env={"OKF_ENGINE": "scan"}).err
    )


@pytest.mark.parametrize(
    "had", [b"", b'[actors."a"]\r\nfamilies = []\r\n', b"[actors]\r\na = {families = []}\r\n"]
)
def test_one_actor_is_set_and_unset_and_the_others_stay(project, had):
    project.write({"okf.toml": CONFIG + had})
    others = {"a": {"families": []}} if had else {}
    project.okf("config", "set", "actors.bot/1.5.families", "data")
    found = settings(project, "set", 'actors."bot/1.5".families', "data, project")
    assert found["actors"][0] == others | {"bot/1.5": {"families": ["data", "project"]}}
    assert (project.path / "okf.toml").read_bytes().startswith(CONFIG + had)
    assert settings(project, "unset", "actors.bot/1.5")["actors"][0] == others
    assert "actors.PATTERN.families" in project.okf("config", "set", "actors.bot", "data", status=2).err


@pytest.mark.parametrize(
    ("data", "said"),
    [
        ("format = 1\nengine = “scan”".encode(), "straight quotes"),
        ('engine =\xa0"scan"'.encode(), "no-break space"),
        (b'bundle = "docs\\knowledge"', "backslash"),
        ('engine = "scan"'.encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_slip_that_is_hard_to_see_is_named(project, data, said):
    error = project.write({"okf.toml": data}).okf("config", status=2).err
    assert said in error and "okf.toml" in error


def test_gits_own_folder_is_never_named_as_the_bundle_nor_edited_through_a_link(library):
    library.okf("config", "set", "bundle", ".git", status=2)
    assert library.git("status", "--porcelain") == ""
    library.write({".git/info/exclude": "# Nothing\n"})
    (library.path / "okf.toml").unlink()
    (library.path / "okf.toml").symlink_to(".git/info/exclude")
    library.okf("config", "set", "hook.mode", "off", status=2)
    assert library.read(".git/info/exclude") == "# Nothing\n"
