import pytest

from tests.folders import repository

APP = {"api/app.py": "def list_loans():\n    pass\n", "api/Dockerfile": "FROM python:3.12\nCOPY . /app\n"}


def captured(tmp_path, files):
    """The repository, and each captured edge as `from rel to` by type and title."""
    repo = repository(tmp_path, files)
    repo.skipped = [file["path"] for file in repo.json("capture", "architecture")["files"]["skipped"]]
    assert repo.json("capture", "architecture")["written"] == 0
    repo.okf("validate", "--strict")
    graph = repo.json("export")
    names = {card["id"]: f"{card['type']}:{card['title']}" for card in graph["nodes"]}
    edges = [
        edge for edge in graph["edges"] if not edge["from"].startswith("code/") and edge["rel"] != "lists"
    ]
    return repo, {
        f"{names[e['from']]} {e['rel']}{'?' * (e['basis'] == 'inferred')} {names[e['to']]}" for e in edges
    }


@pytest.mark.parametrize(
    ("name", "one", "other"),
    [
        ("pyproject.toml", '[project]\nname="a"\ndependencies=["B>=1", "x"]', '[tool.poetry]\nname="b"'),
        ("setup.cfg", "[metadata]\nname=a\n[options]\ninstall_requires=\n  b\n", "[metadata]\nname=b"),
        ("setup.py", "setup(name='a', install_requires=['b[x]>1'])", "setup(name='b')"),
        ("package.json", '{"name": "a", "dependencies": {"b": "*", "x": "1"}}', '{"name": "b"}'),
        ("go.mod", "module a\nrequire (\n\tb v0.1.0\n)\n", "module b\n"),
        ("Cargo.toml", '[package]\nname="a"\n[dependencies]\nz={package="b"}', '[package]\nname="b"'),
        (
            "pom.xml",
            '<project xmlns="urn:x"><artifactId>a</artifactId><dependencies><dependency>'
            "<artifactId>b</artifactId></dependency></dependencies></project>",
            "<project><artifactId>b</artifactId></project>",
        ),
    ],
)
def test_a_package_depends_on_the_repositorys_other_packages(tmp_path, name, one, other):
    edges = captured(tmp_path, {f"a/{name}": one, f"b/{name}": other})[1]
    assert {edge for edge in edges if "contains" not in edge} == {"Package:a depends_on_package Package:b"}


def test_compose_leads_from_a_function_to_services_and_owners_and_copies_no_setting(tmp_path):
    compose = """
        x-common: &common {environment: ["DATABASE_URL=postgres://u:opensesame@db:5432/x", "USER=web"]}
        services:
          web: {image: nginx, links: ["api:backend"]}
          api: {<<: *common, build: {context: ./api}}
          db: {image: "postgres:16"}
    """
    files = {**APP, "compose.yaml": compose, "docker-compose.bad.yml": "a: [", "CODEOWNERS": "/api/ @desk\n"}
    repo, edges = captured(tmp_path, files)
    assert {edge for edge in edges if edge.startswith("Service:api")} == {
        "Service:api runs_in ContainerImage:api/Dockerfile",
        "Service:api connects_to? Service:db",
    }
    affected = {hit["title"] for hit in repo.json("impact", "list_loans", "--depth", "5")["affected"]}
    assert affected == {"api/Dockerfile", "api", "web", "@desk"}
    assert repo.skipped == ["docker-compose.bad.yml"]
    assert not any(b"opensesame" in text for text in repo.markdown().values())
    view = repo.okf("export", "--format", "c4").out
    assert '  Rel(c2, c0, "depends on")' in view
    assert 'Container_Boundary(b0, "Compose in the root") {' in view
    assert '    ContainerDb(c1, "db", "Service")' in view


def test_kubernetes_leads_from_ingress_to_service_to_workload_to_image(tmp_path):
    manifests = """
        apiVersion: networking.k8s.io/v1
        kind: Ingress
        metadata: {name: door}
        spec: {rules: [{http: {paths: [{backend: {service: {name: front}}}]}}]}
        ---
        apiVersion: v1
        kind: Service
        metadata: {name: front}
        spec: {selector: {app: api, tier: web}}
        --- # another of that app, which the selector does not match
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: other}
        spec:
          template: {metadata: {labels: {app: api}}, spec: {containers: [{env: [{name: URL, value: front}]}]}}
        ---
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: api}
        spec:
          template:
            metadata: {labels: {app: api, tier: web}}
            spec: {containers: [{image: "example.com/library-api:1", envFrom: [{secretRef: {name: keys}}]}]}
        ---
        {apiVersion: v1, kind: Secret, metadata: {name: keys}, stringData: {a: opensesame}}
    """
    repo, edges = captured(tmp_path, {**APP, "k8s/all.yaml": manifests})
    assert {edge for edge in edges if not edge.startswith("ContainerImage")} == {
        "LoadBalancer:door routes_to Service:front",
        "Service:front routes_to Deployment:api",
        "Deployment:other connects_to? Service:front",
        "Deployment:api uses SecretStore:keys",
        "Deployment:api runs_in? ContainerImage:api/Dockerfile",
    }
    assert not any(b"opensesame" in text for text in repo.markdown().values())


def test_terraform_resources_depend_on_what_they_refer_to(tmp_path):
    main = """
        locals { where = aws_db_instance.main.address }
        resource "aws_db_instance" "main" { password = "opensesame" }
        resource "aws_ecs_service" "api" { name = "${local.where}-${module.net.id}" }
        module "net" { source = "./net" }
    """
    files = {"main.tf": main, "net/a.tf": 'resource "aws_vpc" "v" {}', "bad/b.tf": "resource {{"}
    repo, edges = captured(tmp_path, files)
    assert {edge for edge in edges if "provisions" not in edge} == {
        "Service:aws_ecs_service.api depends_on Database:aws_db_instance.main",
        "Service:aws_ecs_service.api depends_on TerraformModule:module.net",
        "TerraformModule:module.net depends_on InfrastructureStack:Terraform in net",
    }
    assert repo.skipped == ["bad/b.tf"]


def test_contracts_and_pipelines_are_tied_to_code_and_images(tmp_path):
    files = {
        **APP,
        "compose.yaml": "services: {api: {build: api}}",
        "api/spec.json": '{"openapi": "3.1.0", "paths": {"/loans": {"get": {"operationId": "listLoans"}}}}',
        ".github/workflows/ship.yml": """
            name: Ship
            on: {push: {paths: ["api/**"]}}
            jobs: {build: {environment: live, steps: [{run: "docker build -t x api"}]}}
        """,
        ".gitlab-ci.yml": "image:\n  script:\n    - docker build -f api/Dockerfile api\n",
    }
    assert captured(tmp_path, files)[1] >= {
        "Service:api exposes_api? ApiContract:api/spec.json",
        "ApiContract:api/spec.json contains Endpoint:GET /loans",
        "Endpoint:GET /loans served_by? Function:list_loans",
        "Pipeline:Ship builds ContainerImage:api/Dockerfile",
        "Pipeline:Ship depends_on Catalog:api",
        "Pipeline:Ship deploys_to Environment:live",
        "Pipeline:.gitlab-ci.yml builds ContainerImage:api/Dockerfile",
    }


def test_the_first_sync_ties_an_image_to_a_folder_whose_catalog_it_has_just_made(tmp_path):
    repository(tmp_path, {**APP, "okf.toml": '[capture]\nrun = ["architecture"]\n'}).okf("sync", "--check")
