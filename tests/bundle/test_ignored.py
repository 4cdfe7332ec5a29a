from tests.folders import Folder, note
from tests.write.writers import team_at

PRIVATE = ["drafts/a.md", "deep/drafts/b.md", "features/c.local.md", "only/d.local.md"]


def test_committed_catalogs_do_not_list_what_git_ignores(tmp_path):
    team = team_at(tmp_path / "team").write({".gitignore": "drafts/\n*.local.md\n"}).commit()
    team.write({f"knowledge/{path}": note("Private") for path in PRIVATE}).okf("sync")
    team.okf("set", "deep/drafts/b", "owner=ana")
    assert team.git("status", "--porcelain") == ""
    assert "Private" in team.read("knowledge/drafts/index.md")
    assert team.json("search", "private")["total"] == len(PRIVATE)
    team.okf("validate", "--strict")
    team.okf("sync", "--check")


def test_catalogs_follow_the_ignore_rules_and_what_is_tracked(tmp_path):
    team = team_at(tmp_path / "team").write({"knowledge/features/mine.md": note("Mine")})
    team.okf("sync")
    team.okf("sync")
    team.write({".gitignore": "mine.md\nshared.md\n"}).okf("sync")
    catalog = team.read("knowledge/features/index.md")
    assert "Shared" in catalog and "Mine" not in catalog


def test_a_bundle_that_is_ignored_whole_lists_everything(tmp_path):
    repo = Folder(tmp_path).write({".gitignore": "knowledge/\n", "knowledge/a.md": note("Mine")}).commit()
    repo.okf("sync")
    assert "Mine" in repo.read("knowledge/index.md")
