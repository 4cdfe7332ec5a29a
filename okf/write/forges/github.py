"""GitHub, and Gitea and Forgejo, whose API follows GitHub's but for checks and merging."""

from itertools import chain, takewhile

from msgspec import Struct

from okf.write.forges.forge import Api, Check, Pull, Verdict

_VERDICTS: dict[str | None, Verdict] = {
    **dict.fromkeys(("success", "neutral", "skipped", "warning"), "passed"),
    **dict.fromkeys(("pending", None), "pending"),
}


class _Repository(Struct):
    id: int
    default_merge_style: str = "merge"
    allow_squash_merge: bool = True
    allow_merge_commit: bool = True


class _End(Struct):
    ref: str
    sha: str
    repo: _Repository | None = None


class _Pull(Struct):
    number: int
    html_url: str
    state: str
    head: _End
    base: _End
    merged_at: str | None = None

    def plain(self) -> Pull:
        facts = self.number, self.html_url, self.head.ref, self.base.ref, self.head.sha
        return Pull(*facts, "merged" if self.merged_at else "open" if self.state == "open" else "closed")

    @property
    def is_from_fork(self) -> bool:
        return not (self.head.repo and self.base.repo and self.head.repo.id == self.base.repo.id)


class _File(Struct):
    filename: str
    previous_filename: str | None = None


class _Status(Struct):
    context: str
    state: str | None = None  # GitHub's word
    status: str | None = None  # Gitea's


class _Statuses(Struct):
    statuses: list[_Status] | None = None


class _Run(Struct):
    name: str
    conclusion: str | None = None


class _Runs(Struct):
    check_runs: list[_Run]


class _Shared:
    def __init__(self, api: Api) -> None:
        self._api = api

    def pull(self, number: int) -> Pull:
        return self._api.ask(_Pull, f"/pulls/{number}").plain()

    def record(self, number: int) -> dict[str, object]:
        return self._api.ask(dict[str, object], f"/pulls/{number}")

    def open_pulls(self) -> list[Pull]:
        pulls = self._api.listed(list[_Pull], "/pulls?state=open")
        return [pull.plain() for pull in pulls if not pull.is_from_fork]

    def create(self, branch: str, target: str, title: str, description: str) -> Pull:
        body = {"head": branch, "base": target, "title": title, "body": description}
        return self._api.ask(_Pull, "/pulls", "POST", body).plain()

    def describe(self, pull: Pull, description: str) -> None:
        self._api.send("PATCH", f"/pulls/{pull.number}", {"body": description})

    def paths(self, pull: Pull) -> set[str]:
        files = self._api.listed(list[_File], f"/pulls/{pull.number}/files")
        return {path for file in files for path in (file.filename, file.previous_filename) if path}

    def checks(self, pull: Pull) -> list[Check]:
        pages = (page.statuses or [] for page in self._api.pages(_Statuses, f"/commits/{pull.head}/status"))
        statuses = chain(*takewhile(bool, pages))
        return [Check(each.context, _VERDICTS.get(each.state or each.status, "failed")) for each in statuses]


class GitHub(_Shared):
    def checks(self, pull: Pull) -> list[Check]:
        pages = (page.check_runs for page in self._api.pages(_Runs, f"/commits/{pull.head}/check-runs"))
        runs = chain(*takewhile(bool, pages))
        return super().checks(pull) + [
            Check(run.name, _VERDICTS.get(run.conclusion, "failed")) for run in runs
        ]

    def merge(self, pull: Pull, head: str) -> None:
        allowed = self._api.ask(_Repository, "")
        method = (
            "squash" if allowed.allow_squash_merge else "merge" if allowed.allow_merge_commit else "rebase"
        )
        self._api.send("PUT", f"/pulls/{pull.number}/merge", {"sha": head, "merge_method": method})


class Gitea(_Shared):
    def merge(self, pull: Pull, head: str) -> None:
        style = self._api.ask(_Repository, "").default_merge_style
        self._api.send("POST", f"/pulls/{pull.number}/merge", {"Do": style, "head_commit_id": head})
