import json

import pytest

from tests.folders import note, repository


def captured(tmp_path, files, *flags):
    repo = repository(tmp_path, files)
    repo.skipped = {f["path"]: f["reason"] for f in repo.json("capture", "data", *flags)["files"]["skipped"]}
    return repo


def flows(repo):
    """(from, to) by title, for each edge that carries data."""
    graph = repo.json("export")
    titles = {card["id"]: card["title"] for card in graph["nodes"]}
    return {
        (titles[e["to"]], titles[e["from"]]) for e in graph["edges"] if e["rel"] not in ("lists", "defines")
    }


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        (
            "CREATE VIEW v AS WITH w AS (SELECT a AS b FROM s.T) SELECT b + 1 AS c FROM w",
            {"s.t v", "s.t.a v.c"},
        ),
        ("CREATE VIEW v (x) AS SELECT a FROM t UNION SELECT b FROM u", {"t v", "u v", "t.a v.x", "u.b v.x"}),
        ("CREATE VIEW v AS SELECT * FROM t; CREATE TABLE t (a INT)", {"t v", "t.a v.a"}),
        ("CREATE VIEW v AS WITH w AS (SELECT * FROM t) SELECT a FROM w", {"t v", "t.a v.a"}),
        ("CREATE TABLE v (x INT); INSERT INTO v SELECT a FROM t WHERE b > 0", {"t v", "t.a v.x", "t.b v"}),
        ("CREATE TABLE k (z INT); INSERT INTO v (y) SELECT (SELECT MAX(a) FROM t)", {"t v", "t.a v.y"}),
        ("WITH w AS (SELECT a FROM t) INSERT INTO v SELECT a FROM w", {"t v", "t.a v.a"}),
        (
            "MERGE INTO v USING t AS s ON v.k = s.k WHEN MATCHED THEN UPDATE SET x = s.a",
            {"t v", "t.a v.x", "t.k v"},
        ),
        ("SELECT a INTO v FROM t", {"t v", "t.a v.a"}),
        (
            "CREATE VIEW v AS SELECT a FROM u; CREATE VIEW u AS SELECT a FROM v",
            {"u v", "v u", "u.a v.a", "v.a u.a"},
        ),
        ("CREATE INDEX i ON t (a); SELECT 'FROM x' FROM t -- FROM y", set()),
    ],
)
def test_lineage_follows_each_kind_of_statement(tmp_path, sql, expected):
    repo = captured(tmp_path, {"a.sql": sql})
    assert ({" ".join(flow) for flow in flows(repo)}, repo.skipped) == (expected, {})


SHOP = """
CREATE TABLE raw.loans (id INT, days INT, note TEXT);
COMMENT ON COLUMN raw.loans.days IS 'Days late';
CREATE VIEW marts.fines AS SELECT SUM(days) AS total, MAX(note) AS remark FROM raw.loans;
"""


def test_capture_is_idempotent_keeps_notes_and_follows_the_source(tmp_path):
    repo = captured(tmp_path, {"a.sql": b"\xef\xbb\xbf" + SHOP.replace("\n", "\r\n").encode()})
    assert repo.json("show", "raw.loans.days")["description"] == "Days late"
    assert repo.json("capture", "data")["written"] == 0
    file = repo.file_of("marts.fines")
    repo.replace(file, "links:\n", "links:\n  - {target: /index.md, rel: reads_from}\n")
    repo.write({"a.sql": SHOP.replace(", MAX(note) AS remark", "")}).okf("capture", "data")
    assert "target: /index.md" in repo.read(file)
    repo.okf("show", "marts.fines.remark", status=2)


def test_a_file_that_stops_parsing_is_named_and_keeps_its_concepts(tmp_path):
    repo = captured(tmp_path, {"a.sql": SHOP})
    repo.write({"a.sql": "CREATE TABLE fine (a INT);\nCREATE VIEW (((;"})
    assert "line 2" in repo.json("capture", "data")["files"]["skipped"][0]["reason"]
    repo.okf("show", "marts.fines")
    repo.okf("show", "fine")


def test_a_hand_written_concept_keeps_its_path_and_ownership_holds(tmp_path):
    mine = {"knowledge/tables/raw-loans.md": note("Ours")}
    repo = captured(tmp_path, {"a.sql": SHOP, **mine})
    assert repo.json("show", "raw.loans")["id"].startswith("tables/raw-loans-")
    assert mine.items() <= repo.markdown().items()
    repo.write({"okf.toml": '[actors.bot]\nfamilies = ["project"]\n', "b.sql": "CREATE TABLE b (a INT)"})
    repo.git("switch", "-qc", "side")
    assert repo.json("capture", "data", "--actor", "bot", status=3)["error"]["code"] == "not-owner"


def test_init_offers_the_capture_and_sync_runs_it_once_listed(tmp_path):
    repo = repository(tmp_path, {"a.sql": SHOP})
    assert "okf capture data" in repo.okf("init").out
    repo.write({"okf.toml": '[capture]\nrun = ["data"]\n'}).okf("sync", "--check", status=1)
    repo.okf("sync")
    repo.okf("sync", "--check")
    assert "<- raw.loans.days" in repo.okf("lineage", "marts.fines.total", "--up").out
    assert [hop["title"] for hop in repo.json("lineage", "raw.loans")["downstream"]] == ["marts.fines"]


def test_validate_warns_of_data_flowing_down_and_of_bare_gold(tmp_path):
    repo = captured(
        tmp_path, {"a.sql": "CREATE TABLE gold.g (a INT); CREATE VIEW bronze.b AS SELECT a FROM gold.g"}
    )
    found = {(f["code"], f["path"]) for f in repo.json("validate")["findings"] if f["severity"] == "warning"}
    assert found == {
        ("layer-order", "views/bronze-b.md"),
        ("gold-without-definition", "tables/gold-g.md"),
        ("gold-without-source", "tables/gold-g.md"),
    }


DBT = {
    "dbt/dbt_project.yml": "name: lib\nmodels:\n  lib:\n    marts:\n      +materialized: table\n",
    "dbt/models/stg_loans.sql": """
        {# {{ ref('no') }} #}
        select {{ cents('fee') }} as fee from {{ source('till', 'loans') }}
    """,
    "dbt/models/marts/fines.sql": """
        select sum(fee) as total from {{ ref("stg_loans") }}
        {% if is_incremental() %} where day > (select max(day) from {{ this }}) {% endif %}
    """,
    "dbt/models/schema.yml": """
        sources: [{name: till, schema: raw, tables: [{name: loans}]}]
        models: [{name: fines, description: What is owed, columns: [{name: total, description: In cents}]}]
        semantic_models: [{name: f, model: "ref('fines')", measures: [{name: sum_owed}]}]
        metrics: [{name: owed, type: simple, type_params: {measure: sum_owed}}]
    """,
}


def test_a_dbt_project_is_read_without_running_it(tmp_path):
    repo = captured(tmp_path, DBT)
    tables = {("raw.loans", "stg_loans"), ("stg_loans", "fines"), ("fines", "owed")}
    assert flows(repo) == tables | {("raw.loans.fee", "stg_loans.fee"), ("stg_loans.fee", "fines.total")}
    fines = repo.json("show", "fines")
    assert (fines["type"], fines["description"], fines["frontmatter"]["layer"]) == (
        "Table",
        "What is owed",
        "gold",
    )
    repo.okf("validate", "--strict")


def test_a_manifest_gives_qualified_names_even_where_git_ignores_it(tmp_path):
    model = {
        "resource_type": "model",
        "schema": "main",
        "name": "fines",
        "original_file_path": "models/fines.sql",
    }
    model |= {"depends_on": {"nodes": ["s"]}, "raw_code": "select fee from {{ source('till', 'loans') }}"}
    source = {"resource_type": "source", "schema": "raw", "source_name": "till", "name": "loans"}
    manifest = json.dumps({"nodes": {"m": model}, "sources": {"s": source}})
    repo = captured(tmp_path, {**DBT, "dbt/target/manifest.json": manifest, ".gitignore": "target/"})
    assert flows(repo) == {("raw.loans", "main.fines"), ("raw.loans.fee", "main.fines.fee")}


def test_an_unknown_dialect_is_refused(library):
    assert (
        library.json("capture", "data", "--dialect", "sequel", status=2)["error"]["code"] == "unknown-dialect"
    )
