"""A mock model on loopback, in four vendors' dialects. It writes one file, then says that it is done."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def _anthropic(write):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    if write:
        block = {"type": "tool_use", "id": "toolu_1", "name": "Write", "input": {}}
        given = json.dumps({"file_path": write[0], "content": write[1]})
        delta = {"type": "input_json_delta", "partial_json": given}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use" if write else "end_turn"},
            "usage": usage,
        },
        {"type": "message_stop"},
    ]


def _responses(write):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    if write:
        lines = "".join(f"+{line}\n" for line in write[1].splitlines())
        patch = f"*** Begin Patch\n*** Add File: {write[0]}\n{lines}*** End Patch\n"
        item = {"type": "custom_tool_call", "call_id": "c1", "name": "apply_patch", "input": patch}
    return [
        {"type": "response.created", "response": {"id": "r"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r"}},
    ]


def _gemini(write):
    part = {"text": "Done."}
    if write:
        part = {"functionCall": {"name": "write_file", "args": {"file_path": write[0], "content": write[1]}}}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


def _completions(write, path_key):
    delta = {"role": "assistant", "content": "Done."}
    if write:
        function = {"name": "write", "arguments": json.dumps({path_key: write[0], "content": write[1]})}
        call = {"index": 0, "id": "c1", "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [call]}
    last = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if write else "stop"}
    return [{"id": "c", "choices": [{"index": 0, "delta": delta}]}, {"id": "c", "choices": [last]}]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        write = None
        if json.loads(body).get("tools"):
            write = None if self.server.requests else self.server.write
            self.server.requests.append(body)
        if "/messages" in self.path:
            events = _anthropic(write)
        elif "/responses" in self.path:
            events = _responses(write)
        elif "/models/" in self.path:
            events = _gemini(write)
        else:
            events = _completions(write, "filePath" if '"filePath"' in body else "path")
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if "/chat/" in self.path:
            self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *_):
        pass


@contextmanager
def mock_model(path, content):
    """Gives its address, and the list in which it keeps the body of each request that offers tools."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.write, server.requests = (path, content), []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", server.requests
        finally:
            server.shutdown()
