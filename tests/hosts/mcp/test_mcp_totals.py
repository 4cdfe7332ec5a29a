from okf.hosts.mcp.access import Access
from okf.hosts.mcp.reads import Reads
from okf.hosts.mcp.replies import MAX_REPLY_BYTES
from okf.query.bounds import MOST
from okf.query.view import ReadOptions
from tests.folders import Folder, note


def test_a_reply_that_is_cut_twice_still_gives_the_whole_count(tmp_path):
    one = note("Old", links=[("depends_on", "/hub.md")], stale_after="2001-01-01")
    Folder(tmp_path).write({"hub.md": note("Hub"), **{f"{at}.md": one for at in range(MOST + 5)}})
    tools = Reads(Access(str(tmp_path), ReadOptions(), "agent"))
    for text, count in ((tools.links("hub"), '"total":1005'), (tools.stale(), '"stale":1005')):
        assert count in text and len(text.encode()) <= MAX_REPLY_BYTES
