"""Manifests, containers and pipelines as teams write them."""

import json

import pytest

from tests.capture.test_architecture import APP, captured


def test_compose_follows_extends_aliases_and_commands(tmp_path):
    compose = """
        services:
          api: {build: api, extends: worker}
          worker: {extends: {service: api}, command: run --db-host=store, network_mode: "service:vpn"}
          db: {networks: {back: {aliases: [store]}}}
          vpn:
    """
    _, edges = captured(tmp_path, {**APP, "compose.yaml": compose})
    assert {edge for edge in edges if edge.startswith("Service:worker")} == {
        "Service:worker runs_in ContainerImage:api/Dockerfile",
        "Service:worker connects_to? Service:db",
        "Service:worker depends_on Service:vpn",
    }


def test_a_dockerfile_has_arguments_and_scripts(tmp_path):
    dockerfile = "ARG BASE=python:3\nFROM ${BASE}\nRUN python <<EOF\nfrom os import path\nEOF\n"
    _, edges = captured(tmp_path, {"Dockerfile-dev": dockerfile})
    assert edges == {"ContainerImage:Dockerfile-dev depends_on ContainerImage:python image"}


def test_a_gitlab_pipeline_has_a_header_templates_and_flags_in_any_order(tmp_path):
    pipeline = """
        spec: {inputs: {}}
        ---
        .ship: {environment: live, script: ["docker build --pull api --tag=shop:$(git describe) -q"]}
        .unused: {environment: never, script: [ls]}
        ship: {extends: .ship}
    """
    _, edges = captured(tmp_path, {**APP, ".gitlab-ci.yml": pipeline})
    assert {edge for edge in edges if edge.startswith("Pipeline")} == {
        "Pipeline:.gitlab-ci.yml builds ContainerImage:api/Dockerfile",
        "Pipeline:.gitlab-ci.yml deploys_to Environment:live",
    }


def test_a_bad_document_costs_no_other_of_its_file(tmp_path):
    manifests = """
        a: [
        ---
        apiVersion: v1
        kind: Service
        metadata: {name: db, namespace: default-apps}
        ---
        apiVersion: v1
        kind: Pod
        metadata: {name: api, namespace: default-apps}
        spec: {containers: [{args: ["db:5432"]}]}
    """
    repo, edges = captured(tmp_path, {"all.yaml": manifests})
    assert (repo.skipped, edges) == (["all.yaml"], {"Deployment:api connects_to? Service:db"})


def test_packages_that_share_a_folder_and_a_name_keep_their_needs(tmp_path):
    files = {
        "a/Cargo.toml": '[package]\nname="a"',
        "a/pyproject.toml": '[project]\nname="a"\n[dependency-groups]\ndev=["b"]',
        "a/setup.cfg": "[metadata]\nname=a\n[options]\ninstall_requires=c",
        "b/pyproject.toml": '[tool.poetry]\nname="b"\n[tool.poetry.group.dev.dependencies]\nc="1"',
        "c/setup.py": "setup(name='c')",
        "d/go.mod": "module d\nrequire e v1.0.0 // pinned\n",
        "e/go.mod": "module e",
    }
    _, edges = captured(tmp_path, files)
    needs = {edge.replace("Package:", "").replace(" depends_on_package ", "") for edge in edges}
    assert {need for need in needs if len(need) == 2} == {"ab", "ac", "bc", "de"}


def test_wrongly_shaped_files_are_named_without_being_quoted(tmp_path):
    files = {
        "compose.yaml": "services: [a]",
        "main.tf": 'a = "x" opensesame',
        "package.json": "[]",
        "setup.cfg": "opensesame",
    }
    repo, _ = captured(tmp_path, files)
    assert sorted(repo.skipped) == sorted(files)
    assert "opensesame" not in json.dumps(repo.json("capture", "architecture"))


def test_a_pipeline_builds_in_the_folder_that_it_moved_to(tmp_path):
    _, edges = captured(tmp_path, {**APP, ".gitlab-ci.yml": "a: {script: [cd api, docker build -t $A .]}"})
    assert "Pipeline:.gitlab-ci.yml builds ContainerImage:api/Dockerfile" in edges


def test_an_outside_maven_artifact_is_not_taken_for_an_own_one_of_its_name(tmp_path):
    def pom(name, group):
        need = f"<dependency><groupId>{group}</groupId><artifactId>core</artifactId></dependency>"
        own = f"<parent><groupId>own</groupId></parent><artifactId>{name}</artifactId>"
        return f"<project>{own}<dependencies>{need}</dependencies></project>"

    groups = {"core": "other", "a": "other", "b": "${project.groupId}", "c": "own"}
    _, edges = captured(tmp_path, {f"{name}/pom.xml": pom(name, group) for name, group in groups.items()})
    assert edges == {f"Package:{name} depends_on_package Package:core" for name in "bc"}


@pytest.mark.parametrize(
    ("name", "text"),
    [("CODEOWNERS", "* @org/desk\n"), ("openapi.yaml", "openapi: 3.0.0\npaths: {/a: {get: {}}}\n")],
)
def test_a_file_in_utf16_is_reported_and_not_misread(library, name, text):
    report = library.write({name: text.encode("utf-16")}).json("capture", "architecture")
    (skipped,) = report["files"]["skipped"]
    assert (report["written"], skipped["path"]) == (0, name)
    assert "UTF-8" in skipped["reason"]
