"""SQL and dbt as teams write them."""

import json

import pytest

from okf.capture.data.facts import add_facts
from okf.capture.data.sql import checked_dialect, read_scripts
from okf.capture.data.warehouse import Warehouse
from okf.capture.harvest import Harvest
from tests.capture.test_data import captured, flows


class Script(str):
    def text(self, _path, _limit):
        return str(self)


def read(sql, dialect=""):
    harvest, warehouse = Harvest(), Warehouse(checked_dialect(dialect))
    read_scripts(Script(sql), harvest, warehouse, ["a.sql"])
    add_facts(harvest, warehouse)
    return harvest


VIEW = "CREATE VIEW v AS SELECT"


@pytest.mark.parametrize(
    ("dialect", "sql", "expected"),
    [
        (
            "",
            f"{VIEW} upper(a) z, sum(b) s FROM t GROUP BY z HAVING s > 1",
            "t.a>v t.a>v.z t.b>v t.b>v.s t>v",
        ),
        ("", f"{VIEW} a FROM t GROUP BY 1", "t.a>v t.a>v.a t>v"),
        ("", f"{VIEW} 1 FROM t JOIN u USING (k)", "t.k>v t>v u.k>v u>v"),
        ("", f"{VIEW} * FROM t; CREATE VIEW w AS SELECT a FROM v", "t.a>v.a t>v v.a>w.a v>w"),
        ("", f"{VIEW} a FROM (SELECT * FROM t UNION ALL SELECT * FROM u) c", "t.a>v.a t>v u.a>v.a u>v"),
        ("", "UPDATE v SET a = (SELECT max(b) FROM t)", "t>v"),
        ("bigquery", f"{VIEW} * REPLACE (b + 1 AS a) FROM t", "t.b>v.a t>v"),
        ("spark", f"{VIEW} e FROM t LATERAL VIEW explode(b) x AS e", "t.b>v.e t>v"),
        ("snowflake", f"{VIEW} f.value AS y FROM t, LATERAL FLATTEN(input => p) f", "t.p>v.y t>v"),
        ("snowflake", "CREATE TABLE v CLONE t", "t>v"),
        ("tsql", "UPDATE x SET x.a = t.b FROM v x JOIN t ON 1 = 1", "t.b>v.a t>v"),
        ("mysql", "UPDATE v JOIN t ON 1 = 1 SET v.a = t.b", "t.b>v.a t>v"),
        ("oracle", f"{VIEW} 1 FROM t\n/\nCREATE VIEW w AS SELECT 1 FROM v\n/\n", "t>v v>w"),
        ("postgres", "CREATE MATERIALIZED VIEW v AS SELECT a FROM t WITH NO DATA", "t.a>v.a t>v"),
        ("postgres", f"COPY t (a) FROM stdin;\nit's\n\\.\n{VIEW} a FROM t;", "t.a>v.a t>v"),
        ("postgres", "CREATE PUBLICATION p FOR TABLE t", ""),
    ],
)
def test_lineage_in_each_dialect(dialect, sql, expected):
    harvest = read(sql, dialect)
    ties = [(tie, fact) for fact in harvest.facts.values() for tie in fact.ties if tie.rel != "defines"]
    assert {f"{tie.target.title}>{fact.title}" for tie, fact in ties} == set(expected.split())
    assert not harvest.skipped


@pytest.mark.parametrize("bad", ["CREATE TABLE `p.d.v` AS SELECT a FROM `p.d.t`", "SELECT 'opensesame"])
def test_a_statement_that_cannot_be_read_is_named_by_line_and_costs_no_other(bad):
    harvest = read(f"CREATE TABLE t (a INT);\n{bad};")
    assert ("Table", "t") in harvest.facts
    assert [each.reason for each in harvest.skipped] == [
        "the statement at line 2 cannot be parsed (--dialect may help)"
    ]


def test_bigquery_options_describe_and_a_comment_on_no_table_makes_none():
    sql = 'CREATE TABLE t (a INT64 OPTIONS(description="A")) OPTIONS(description="T")'
    assert [fact.description for fact in read(sql, "bigquery").facts.values()] == ["T", "A"]
    assert not read("COMMENT ON COLUMN a IS 'x'").facts


def test_a_dbt_project_has_doc_blocks_templated_names_and_scripts_beside_it(tmp_path):
    model = "select id, {% for m in ms %}sum(n) as {{ m }}_n, {% endfor %} 1 as one from {{ ref('t') }}"
    files = {
        "dbt_project.yml": b"\xef\xbb\xbfname: p\r\nmodel-paths: sql\r\n",
        "sql/marts/v.sql": model,
        "sql/docs.md": "{% docs v %}\nLoans by day.\n{% enddocs %}",
        "sql/schema.yml": "models:\n- name: v\n  description: '{{ doc(\"v\") }}'",
        "macros/m.sql": "{% macro m() %}{% endmacro %}",
        "setup/load.sql": "CREATE TABLE t AS SELECT 1 AS id FROM u",
    }
    repo = captured(tmp_path, files)
    assert flows(repo) == {("t", "v"), ("t.id", "v.id"), ("u", "t")}
    assert not repo.skipped
    assert repo.json("show", "v")["description"] == "Loans by day."


def test_a_manifest_from_windows_names_its_files_with_slashes(tmp_path):
    node = {"resource_type": "model", "name": "v", "original_file_path": "models\\marts\\v.sql"}
    files = {"dbt_project.yml": "name: p", "target/manifest.json": json.dumps({"nodes": {"m": node}})}
    fields = captured(tmp_path, files).json("show", "v")["frontmatter"]
    assert (fields["source_file"], fields["layer"]) == ("models/marts/v.sql", "gold")


def test_a_metric_with_a_wrongly_shaped_name_stops_nothing(tmp_path):
    exposure = {"name": "e", "depends_on": {"nodes": ["k"]}}
    manifest = {"nodes": {}, "metrics": {"k": {"name": []}}, "exposures": {"e": exposure}}
    files = {"dbt_project.yml": "name: p", "target/manifest.json": json.dumps(manifest)}
    assert captured(tmp_path, files).json("show", "e")["type"] == "Dashboard"


def test_a_block_that_a_model_only_sets_aside_is_not_part_of_its_query(tmp_path):
    model = "{% set q %}select b from u{% endset %}{% set n = 1 %}select a from {{ ref('t') }}"
    repo = captured(tmp_path, {"dbt_project.yml": "name: p", "models/v.sql": model})
    assert flows(repo) == {("t", "v"), ("t.a", "v.a")}
