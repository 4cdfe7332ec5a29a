import os

from mcp import StdioServerParameters

from okf.hosts.mcp.server import make_server
from okf.query.view import ReadOptions
from tests.folders import LATE_FEE, LIBRARY, OKF, Folder, repository
from tests.hosts.mcp_client import connected

BILL = "from library.fines import late_fee\n\n\ndef invoice():\n    return late_fee(1)\n"


def test_the_reading_tools_span_a_workspace_and_the_rest_keep_to_one_bundle(tmp_path, monkeypatch):
    library = repository(tmp_path / "library", {**LIBRARY, "pyproject.toml": "[project]\n"})
    repository(tmp_path / "billing", {"bill.py": BILL})
    Folder(tmp_path).write({"all.toml": '[members]\nlibrary = "library"\nbilling = "billing"\n'})
    arguments = [*OKF[1:], "mcp", "--workspace", "../all.toml"]
    program = StdioServerParameters(command=OKF[0], args=arguments, cwd=library.path, env=os.environ.copy())
    with connected(program) as tools:
        assert tools.json("links", ref=LATE_FEE) == library.json("links", LATE_FEE, *arguments[-2:])
        assert "billing:" in tools.text("impact", ref=LATE_FEE)
        assert "billing:bill.py" in tools.text("context", task="invoice")
        assert "test_early_is_free" in tools.text("tests", ref=LATE_FEE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OKF_WORKSPACE", str(tmp_path / "all.toml"))
    with connected(make_server(None, ReadOptions())) as tools:
        assert "billing:" in tools.text("search", text="invoice")
