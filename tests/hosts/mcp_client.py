"""The SDK's own client, for tests that are not async."""

import json
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client


class Tools:
    def __init__(self, portal, client):
        self._portal = portal
        self._client = client

    def listed(self):
        return {tool.name: tool for tool in self._portal.call(self._client.list_tools).tools}

    def text(self, tool, /, *, fails=False, **arguments):
        result = self._portal.call(self._client.call_tool, tool, arguments)
        (content,) = result.content
        assert result.is_error == fails, content.text
        assert len(content.text.encode()) <= 16_000
        return content.text

    def json(self, tool, /, **arguments):
        return json.loads(self.text(tool, **arguments))


@contextmanager
def connected(server):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Tools(portal, client)
