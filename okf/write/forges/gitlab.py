"""GitLab, where a pull request is a merge request and its checks are one pipeline."""

import re

from msgspec import Struct

from okf.write.forges.forge import Api, Check, Pull, Verdict

_VERDICTS: dict[str, Verdict] = {
    **dict.fromkeys(("success", "skipped"), "passed"),
    **dict.fromkeys(("failed", "canceled", "canceling", "manual"), "failed"),
}


class _Pipeline(Struct):
    status: str
    sha: str
    ref: str

    def is_for(self, head: str) -> bool:
        """After a push, that of the commit before stays for a while. One of a merged result has its own."""
        return self.sha == head or bool(re.fullmatch(r"refs/merge-requests/\d+/(merge|train)", self.ref))


class _Request(Struct):
    iid: int
    web_url: str
    state: str
    source_branch: str
    target_branch: str
    source_project_id: int | None
    target_project_id: int
    sha: str | None = None
    head_pipeline: _Pipeline | None = None

    def plain(self) -> Pull:
        facts = self.iid, self.web_url, self.source_branch, self.target_branch, self.sha or ""
        return Pull(
            *facts, "merged" if self.state == "merged" else "closed" if self.state == "closed" else "open"
        )


class _Diff(Struct):
    old_path: str
    new_path: str


class GitLab:
    def __init__(self, api: Api) -> None:
        self._api = api

    def pull(self, number: int) -> Pull:
        return self._api.ask(_Request, f"/merge_requests/{number}").plain()

    def record(self, number: int) -> dict[str, object]:
        return self._api.ask(dict[str, object], f"/merge_requests/{number}")

    def open_pulls(self) -> list[Pull]:
        found = self._api.listed(list[_Request], "/merge_requests?state=opened")
        return [each.plain() for each in found if each.source_project_id == each.target_project_id]

    def create(self, branch: str, target: str, title: str, description: str) -> Pull:
        body = {"source_branch": branch, "target_branch": target, "title": title, "description": description}
        return self._api.ask(_Request, "/merge_requests", "POST", body).plain()

    def describe(self, pull: Pull, description: str) -> None:
        self._api.send("PUT", f"/merge_requests/{pull.number}", {"description": description})

    def paths(self, pull: Pull) -> set[str]:
        diffs = self._api.listed(list[_Diff], f"/merge_requests/{pull.number}/diffs")
        return {path for diff in diffs for path in (diff.old_path, diff.new_path)}

    def checks(self, pull: Pull) -> list[Check]:
        pipeline = self._api.ask(_Request, f"/merge_requests/{pull.number}").head_pipeline
        if not (pipeline and pipeline.is_for(pull.head)):
            return []
        return [Check("pipeline", _VERDICTS.get(pipeline.status, "pending"))]

    def merge(self, pull: Pull, head: str) -> None:
        self._api.send("PUT", f"/merge_requests/{pull.number}/merge", {"sha": head})
