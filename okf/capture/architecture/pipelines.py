"""GitHub and GitLab pipelines: what they build, the code that starts them, and where they deploy."""

import re
from posixpath import basename, dirname

from okf.capture.architecture.images import Images
from okf.capture.harvest import Fact, Harvest
from okf.capture.inputs import Inputs
from okf.capture.shapes import Table, at, items, strings, table, text, yaml_table
from okf.code.languages.paths import inside
from okf.format.markdown import code_span

FILES = ("/.github/workflows/*.yml", "/.github/workflows/*.yaml", "/.gitlab-ci.yml")

_CD_OR_BUILD = re.compile(
    r"\bcd[ \t]+([\w./-]+)|\b(?:docker|podman)\s+(?:buildx\s+|image\s+)?build\s+([^\n;&|]+)"
)
_SWITCHES = ("--push", "--load", "--pull", "--no-cache", "--rm", "--force-rm", "--quiet", "-q", "--squash")
_JOB_KEYS = {"script", "trigger", "extends"}


def read(inputs: Inputs, harvest: Harvest, images: Images) -> None:
    found: dict[str, tuple[Fact, Table, Table]] = {}
    for path in inputs.matching(*FILES):
        with harvest.reading(path):
            file = yaml_table(inputs.text(path))
            jobs = table(file, "jobs") if dirname(path) else _gitlab_jobs(file)
            title = text(file, "name") or basename(path)
            found[path] = harvest.fact("Pipeline", title, path, key=f"ci {basename(path)}"), file, jobs
    for fact, file, jobs in found.values():
        fact.body = "Jobs: " + ", ".join(map(code_span, jobs)) + "." if jobs else ""
        watched = [path for event in table(file, "on").values() for path in items(event, "paths")]
        for job in jobs.values():
            watched += [
                path
                for rule in [at(job, "only"), *items(job, "rules")]
                for path in strings(at(rule, "changes"))
            ]
            watched += [text(job, "defaults", "run", "working-directory")]
            if called := found.get(text(job, "uses").removeprefix("./")):
                fact.tie("uses", called[0])
            _read_job(harvest, images, fact, job)
        for pattern in map(str, filter(None, watched)):
            fixed = dirname(re.split(r"[*?\[]", pattern)[0]) if re.search(r"[*?\[]", pattern) else pattern
            fact.tie("depends_on", inputs.code(fixed) if fixed else None)


def _gitlab_jobs(file: Table) -> Table:
    """Each job with what it `extends`. A name that starts with a dot is a template, which never runs."""
    jobs: Table = {}
    for name in file:
        if not name.startswith(".") and name != "default" and _JOB_KEYS & set(table(file, name)):
            line = [name]
            for each in line:
                line += [base for base in map(str, items(file, each, "extends")[::-1]) if base not in line]
            jobs[name] = {key: value for each in reversed(line) for key, value in table(file, each).items()}
    return jobs


def _read_job(harvest: Harvest, images: Images, fact: Fact, job: object) -> None:
    environment = text(job, "environment") or text(job, "environment", "name")
    if environment and "$" not in environment:
        fact.tie("deploys_to", harvest.fact("Environment", environment, fact.source))
    usual = text(job, "defaults", "run", "working-directory")
    for step in (job, *items(job, "steps")):
        given, folder = table(step, "with"), text(step, "working-directory") or usual
        if "context" in given or "build-push-action" in text(step, "uses"):
            names = re.split(r"[\s,]+", text(given, "tags"))
            _build(images, fact, inside("", text(given, "context")), text(given, "file"), names)
        script = "\n".join(strings([at(step, key) for key in ("run", "before_script", "script")]))
        for moved, command in _CD_OR_BUILD.findall(script.replace("\\\n", " ")):
            folder = inside(folder, moved)
            if command:
                context, file, names = _build_arguments(command)
                _build(images, fact, inside(folder, context), inside(folder, file) if file else "", names)


def _build_arguments(command: str) -> tuple[str, str, list[str]]:
    """The context, Dockerfile and tags of a `docker build`, in whatever order they are given."""
    words = iter(re.sub(r"\$\{\{[^{}]*\}\}|\$\([^()]*\)", "$X", re.sub("[\"']", "", command)).split())
    given: dict[str, list[str]] = {}
    for word in words:
        flag, equals, value = word.partition("=") if word.startswith("-") else ("", "=", word)
        value = value if equals or flag in _SWITCHES else next(words, "")
        given.setdefault({"-f": "--file", "-t": "--tag"}.get(flag, flag), []).append(value)
    contexts = [word for word in given.get("", ()) if "$" not in word]
    return "".join(contexts[:1]), "".join(given.get("--file", [])[:1]), given.get("--tag", [])


def _build(images: Images, fact: Fact, context: str, file: str, names: list[str]) -> None:
    fact.tie("builds", images.built(inside("", file) or inside(context, "Dockerfile"), context, *names))
