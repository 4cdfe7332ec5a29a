import pytest

from tests.folders import repository

SOURCE = '''
    def one(): ...


    def two(): ...


    def three(): ...


    def work(n):
        """Do it."""
        first = 1

        two()

        last = 2
'''


def merged(tmp_path, ours, theirs, status):
    """Both branches make an edit, which is a replacement in a.py or a new file, and sync."""
    repo = repository(tmp_path, {"a.py": SOURCE})
    for branch, edit in (("theirs", theirs), ("ours", ours)):
        repo.git("switch", "-qc", branch, "main")
        (repo.write(edit) if isinstance(edit, dict) else repo.replace("a.py", *edit)).okf("sync")
        repo.commit()
    repo.git("merge", "-q", "--no-edit", "theirs", status=status)
    return repo


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (("first = 1", "one()"), ("last = 2", "three()")),
        (("def two", "def before(): ...\ndef two"), ("def three", "def after(): ...\ndef three")),
        (("def one():", "def one(n):"), ("def two():", "def two(n):")),
        ({"A0.py": ""}, {"b.py": ""}),
    ],
)
def test_neighbouring_edits_merge_into_what_a_sync_gives(tmp_path, ours, theirs):
    merged(tmp_path, ours, theirs, status=0).okf("sync", "--check")


def test_sync_heals_two_additions_at_one_place(tmp_path):
    repo = merged(tmp_path, {"b.py": ""}, {"c.py": ""}, status=1)
    assert "<<<<<<<" in repo.read("knowledge/code/index.md")
    repo.okf("sync")
    catalog = repo.read("knowledge/code/index.md")
    assert "<<<<<<<" not in catalog and "b.py" in catalog and "c.py" in catalog
