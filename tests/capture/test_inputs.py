"""Which files a capture reads."""

import pytest

SOURCES = {
    "adr": ("far/adr/0001-flat-fee.md", "# Flat fee\n"),
    "docs": ("far/fees.md", "# Fees\n\nSee `late_fee`.\n"),
    "agents": ("far/mcp.json", '{"servers": {"shelf": {"command": "shelf"}}}'),
    "architecture": ("far/compose.yaml", "services: {api: {}}\n"),
    "data": ("far/a.sql", "CREATE TABLE t (a int);\n"),
}


@pytest.mark.parametrize("capture", SOURCES)
def test_a_file_that_is_not_checked_out_still_counts_and_a_deleted_one_does_not(library, capture):
    path, text = SOURCES[capture]
    without = library.markdown("knowledge")
    library.write({path: text}).okf("capture", capture)
    library.commit().git("sparse-checkout", "set", "--cone", "knowledge", "src", "tests")
    report = library.json("capture", capture)
    assert (report["written"], report["removed"], report["files"]["skipped"]) == (0, 0, [])
    library.git("sparse-checkout", "disable")
    library.write({path: None}).okf("capture", capture)
    assert library.markdown("knowledge").keys() == without.keys()
