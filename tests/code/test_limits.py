"""Sources past a limit are skipped by name, and leave a bundle that okf can read."""

from unittest import mock

from okf.read import index
from tests.folders import repository


def reasons(reply):
    return {file["path"].rpartition("/")[2]: file["reason"] for file in reply["files"]["skipped"]}


def test_a_source_too_many_folders_deep_is_skipped(library):
    library.write({"d/" * 201 + "a.py": "def f(): pass\n"})
    assert reasons(library.json("sync")) == {"a.py": "more than 200 folders deep"}


def test_a_source_with_more_symbols_than_its_concept_can_list_gets_a_file_concept_only(library):
    library.write({"table.py": "".join(f"{'A_LONG_NAME_' * 7}{at} = 0\n" for at in range(14_000))})
    assert "more symbols than one concept can list" in reasons(library.json("sync"))["table.py"]
    library.okf("validate", "--strict")


def test_many_skipped_files_are_counted_and_hide_no_rare_reason(library):
    library.write({**{f"vendor/{at}.py": "" for at in range(3)}, "z.py": "def (\n"})
    with mock.patch("okf.write.sync.MOST", 2):
        reply = library.json("sync")
    assert (list(reasons(reply)), reply["files"]["skipped_total"]) == (["0.py", "z.py"], 4)


def test_a_walk_down_a_chain_in_one_file_decodes_each_concept_once(tmp_path):
    repo = repository(tmp_path, {"m.py": "".join(f"def f{at}():\n    f{at + 1}()\n" for at in range(50))})
    repo.okf("status")
    with mock.patch.object(index, "_decode", wraps=index._decode) as decode:
        assert repo.json("impact", "f49", "--depth", 50)["total"] == 49
    decoded = [call.args[0] for call in decode.call_args_list]
    assert len(decoded) == len(set(decoded)) > 50
