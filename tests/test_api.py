import pytest

import okf
from tests.folders import CLOSE, FINES, LATE_FEE, LIBRARY, Folder


def test_the_api_gives_what_the_command_line_gives(library):
    bundle = okf.open(library.path)
    results = {
        ("search", "fee"): bundle.search("fee"),
        ("show", CLOSE): bundle.show(CLOSE),
        ("links", CLOSE, "--out"): bundle.links(CLOSE, inbound=False),
        ("pack", CLOSE, "--tiny"): bundle.pack(CLOSE, tiny=True),
        ("impact", LATE_FEE): bundle.impact(LATE_FEE),
        ("validate",): bundle.validate(),
        ("export",): bundle.export(),
        ("status",): bundle.status(),
        ("sync",): bundle.sync(),
    }
    for arguments, result in results.items():
        assert okf.to_json(result) == library.json(*arguments)


def test_an_open_bundle_sees_later_edits_and_raises_okfs_errors(tmp_path):
    folder = Folder(tmp_path).write(LIBRARY)
    bundle = okf.init(tmp_path)
    folder.replace(FINES, "def receipt", "def slip")
    with pytest.raises(okf.RefusedError):
        okf.open(bundle.root, require_fresh=True).search("slip")
    with pytest.raises(okf.InputError, match="okf sync"):
        bundle.show("slip")
    assert bundle.sync().removed == 1
    assert bundle.show("slip").line == 11
