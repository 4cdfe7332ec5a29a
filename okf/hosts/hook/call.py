"""What a host sends a hook, and the reply that it expects. Only this module knows the hosts' dialects."""

import json
import os
import re
from collections.abc import Sequence

EVENTS = {"prompt": "UserPromptSubmit", "session-start": "SessionStart", "post-edit": "PostToolUse"}
MAX_REPLY_BYTES = 10_000

_PATCHED = r"(?m)^\*\*\* (?:Add File|Update File|Delete File|Move to): (.+)$"
_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path")


class Call:
    """One call of a hook. Not a Struct, since loading msgspec takes longer than a silent hook may."""

    def __init__(self, event: str, payload: dict[str, object], only: Sequence[str], actor: str) -> None:
        self.event = event
        self.only = tuple(only)
        # Cursor runs Claude Code's hooks too.
        self.actor = "cursor" if actor and "cursor_version" in payload else actor
        self._payload = payload
        self._name = self._text("hook_event_name") or EVENTS[event]
        self.source = self._text("source")

    @property
    def folder(self) -> str:
        """Cursor names each folder of its window, and runs a project's hooks in that project's."""
        if folder := self._text("cwd"):
            return folder
        listed, here = self._payload.get("workspace_roots"), os.getcwd()
        roots = [_native(str(root)) for root in listed] if isinstance(listed, list) else []
        return here if not roots or here in map(os.path.realpath, roots) else roots[0]

    @property
    def conversation(self) -> str:
        """Empty if the host names none. A subagent has not heard what its parent was told."""
        session = self._text("conversation_id") or self._text("session_id")
        return session and session + self._text("agent_id")

    @property
    def prompt(self) -> str:
        """What the user wrote, without what Gemini CLI puts in front of it."""
        text = "" if self.source == "system" else self._text("prompt")
        return text.rpartition("</hook_context>")[2] if text.startswith("<hook_context>") else text

    @property
    def edited(self) -> list[str]:
        """The absolute paths of the files that a tool has just changed."""
        response, given = self._payload.get("tool_response"), self._payload.get("tool_input", self._payload)
        if not isinstance(given, dict) or (isinstance(response, dict) and response.get("error")):
            return []
        paths = [given.get(key) for key in _PATH_KEYS]
        patch = given.get("command") or given.get("patchText")
        paths += [path.strip() for path in re.findall(_PATCHED, patch)] if isinstance(patch, str) else []
        return [os.path.join(self.folder, path) for path in paths if path and isinstance(path, str)]

    @property
    def is_heard(self) -> bool:
        """Whether the host passes a reply on to the model."""
        return self._name != "afterFileEdit"

    def reply(self, text: str) -> bytes:
        if not text:
            return b""
        reply: dict[str, object] = {
            "hookSpecificOutput": {"hookEventName": self._name, "additionalContext": text}
        }
        if self._name[0].islower():  # Cursor's own events
            reply = {"continue": True} if self.event == "prompt" else {}
            reply["additional_context"] = text
        return json.dumps(reply, ensure_ascii=False).encode(errors="replace") + b"\n"

    def name_the_actor(self) -> None:
        """Claude Code runs this file before each of its agent's commands. A plugin can set no variable."""
        file, named = os.environ.get("CLAUDE_ENV_FILE"), os.environ.get("OKF_ACTOR", "")
        if file and self.actor and (not named or named.startswith("human:")):
            import shlex

            with open(file, "ab") as script:
                script.write(f"export OKF_ACTOR={shlex.quote(self.actor)}\n".encode())

    def fits(self, text: str) -> bool:
        return len(self.reply(text)) <= MAX_REPLY_BYTES

    def _text(self, key: str) -> str:
        value = self._payload.get(key)
        return value if isinstance(value, str) else ""


def _native(path: str) -> str:
    """On Windows, Cursor writes `/c:/work`."""
    return path[1:] if path[:1] + path[2:3] == "/:" else path


def read_call(arguments: Sequence[str], stdin: bytes) -> Call:
    """Raises ValueError on bad input. argparse would exit 2 on it, which blocks the user's prompt."""
    if not arguments or arguments[0] not in EVENTS:
        raise ValueError(f"the event must be one of {', '.join(EVENTS)}")
    flags: dict[str, list[str]] = {"--only": [], "--actor": [], "--bundle": []}
    words = (word for word in arguments[1:] if word != "--json")
    for word in words:
        flag, _, value = word.partition("=")
        if flag not in flags or not (value := value or next(words, "")):
            raise ValueError(f"{word} is not a flag, or lacks its value. See `okf hook --help`")
        flags[flag].append(value)
    if flags["--bundle"]:  # in the environment it reaches a background job too
        os.environ["OKF_BUNDLE"] = os.path.abspath(flags["--bundle"][-1])
    payload = json.loads(stdin.decode("utf-8-sig", errors="replace").strip() or "{}")
    if not isinstance(payload, dict):
        raise ValueError("stdin must hold one JSON object")
    return Call(arguments[0], payload, flags["--only"], "".join(flags["--actor"][-1:]))
