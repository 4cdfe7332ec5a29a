"""Container images: outside ones, and those that a Dockerfile builds, down to the source that they copy."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from posixpath import basename, dirname, normpath
from string import Template

from okf.capture.harvest import Fact, Harvest
from okf.capture.inputs import Inputs
from okf.code.languages import language_of
from okf.code.languages.paths import inside

DOCKERFILES = (
    "Dockerfile",
    "Dockerfile[._-]*",
    "dockerfile",
    "*.Dockerfile",
    "*.dockerfile",
    "Containerfile",
)

_HEREDOC = re.compile(r"""(?<!\S)<<-?["']?([A-Za-z_]\w*)""")
_ROLES = {
    "database": "postgres|postgis|mysql|mariadb|mongo|cassandra|cockroach|clickhouse|dynamodb|mssql|neo4j",
    "cache": "redis|valkey|memcached",
    "queue": "rabbitmq|kafka|nats|activemq|redpanda",
}


def repository_of(image: str) -> str:
    """An image's name without its tag and digest."""
    return re.sub(r":[^/]*$", "", image.partition("@")[0]).removeprefix("docker.io/").removeprefix("library/")


def role_of(image: str) -> str:
    name = basename(repository_of(image))
    return next(
        (role for role, names in _ROLES.items() if re.fullmatch(f"({names})(ql|db|-local)?", name)), ""
    )


class Images:
    """Who builds an image and who runs it are in different files, so names are matched only in `finish`."""

    def __init__(self, inputs: Inputs, harvest: Harvest) -> None:
        self._inputs, self._harvest = inputs, harvest
        self._contexts: dict[str, set[str]] = {
            path: set()
            for path in inputs.matching(*DOCKERFILES)
            if not path.endswith((".dockerignore", ".md"))
        }
        self._names: dict[str, Fact] = {}
        self._wanted: list[tuple[Fact, str, str]] = []
        self.runners: list[tuple[Fact, str]] = []  # each service or workload, and where it is built from

    def built(self, dockerfile: str, context: str, *names: str) -> Fact | None:
        """The image of a Dockerfile, which someone builds from `context` and perhaps gives names."""
        if not self._inputs.has(dockerfile):
            return None
        self._contexts.setdefault(dockerfile, set()).add(context)
        image = self._harvest.fact("ContainerImage", dockerfile, dockerfile)
        self._names.update(dict.fromkeys(filter(None, map(repository_of, names)), image))
        return image

    def want(self, fact: Fact, rel: str, name: str) -> None:
        """Tie a fact to the image of this name, once it is known who builds it."""
        if name := repository_of(re.sub(r"\$\{\w+:?-([^}]*)\}", r"\1", name)):
            self._wanted.append((fact, rel, name))

    def finish(self) -> None:
        by_folder: dict[str, list[Fact]] = {}
        for dockerfile, contexts in self._contexts.items():
            with self._harvest.reading(dockerfile):
                lines = list(_instructions(self._inputs.text(dockerfile)))
                image = self._harvest.fact("ContainerImage", dockerfile, dockerfile)
                self._read(image, lines, contexts)
                by_folder.setdefault(basename(dirname(dockerfile)), []).append(image)
        for fact, rel, name in self._wanted:
            # A team's image is commonly named for its folder. A bare name is a public image's.
            words = re.split("[-_]", basename(name)) if "/" in name and not role_of(name) else []
            guesses = next(
                filter(None, (by_folder.get("-".join(words[at:])) for at in range(len(words)))), []
            )
            if found := self._names.get(name) or (guesses[0] if len(guesses) == 1 else None):
                fact.tie(rel, found, inferred=name not in self._names)
                self.runners += [(fact, dirname(found.source))] * (rel == "runs_in")
            elif "$" not in name:
                fact.tie(rel, self._harvest.fact("ContainerImage", f"{name} image", fact.source, key=name))

    def _read(self, image: Fact, lines: list[tuple[str, list[str]]], contexts: set[str]) -> None:
        stages = {"scratch"}
        defaults: dict[str, str] = {}
        for word, arguments in lines:
            plain = [argument for argument in arguments if not argument.startswith("--")]
            if word == "ARG":
                defaults |= dict(each.replace('"', "").split("=", 1) for each in plain if "=" in each)
            elif word == "FROM" and plain:
                base = Template(plain[0]).safe_substitute(defaults)
                if base.lower() not in stages:
                    self.want(image, "depends_on", base)
                stages.update(name.lower() for name in plain[2:3])
            elif word in ("COPY", "ADD") and not any(each.startswith("--from") for each in arguments):
                for copied in plain[:-1]:
                    self._copy(image, copied.lstrip("/") or ".", contexts)

    def _copy(self, image: Fact, copied: str, contexts: set[str]) -> None:
        """Where nobody names a context, it is the Dockerfile's folder, or failing that the repository's."""
        if "*" in copied:
            copied = dirname(copied.partition("*")[0]) if language_of(copied.replace("*", "x")) else copied
        guesses = [dirname(image.source), *[""] * (normpath(copied) != ".")]
        found = [
            code
            for start in sorted(contexts) or guesses
            if (code := self._inputs.code(inside(start, copied)))
        ]
        for code in found if contexts else found[:1]:
            image.tie("depends_on", code)


def _instructions(source: str) -> Iterator[tuple[str, list[str]]]:
    uncommented = re.sub(r"^[ \t]*#.*\n?", "", source, flags=re.MULTILINE)
    lines = iter(re.sub(r"\\[ \t]*\n", " ", uncommented).split("\n"))
    for line in lines:
        for end in _HEREDOC.findall(line):  # a script's `from x import y` is no base image
            next((inner for inner in lines if inner.strip() == end), None)
        word, *arguments = line.split() or [""]
        if "[" in line:
            with suppress(ValueError, RecursionError):
                flags = [each for each in arguments if each.startswith("--")]
                arguments = flags + [str(each) for each in json.loads(line[line.index("[") :])]
        yield word.upper(), arguments
