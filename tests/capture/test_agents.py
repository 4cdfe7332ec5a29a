import json
from textwrap import dedent

from tests.folders import repository

DESK = "src/library/desk.py"
GRAPH = {
    "app/steps.py": '''
        from langchain_core.tools import tool
        from langgraph.graph import END
        from langgraph.types import Command


        @tool
        def look_up(title):
            """Find a book."""


        def think(state):
            """Ask the model."""


        def choose(state):
            step = "answer"
            step = "tools" if state else step
            return step


        def answer(state):
            return Command(goto=END)
    ''',
    "app/desk.py": """
        from langgraph.graph import START, StateGraph
        from langgraph.prebuilt import ToolNode

        from .steps import answer, choose, look_up, think

        builder = StateGraph(dict)
        builder.add_node(think).add_node("tools", ToolNode([look_up])).add_node("answer", answer)
        builder.add_edge(START, "think")
        builder.add_conditional_edges("think", choose)
        builder.add_edge("tools", "think")
        graph = builder.compile()
    """,
    "app/broken.py": "StateGraph(((",
}


def loops(folder):
    return [f["message"] for f in folder.json("validate")["findings"] if f["code"] == "unbounded-loop"]


def test_a_graph_is_read_from_source_and_its_loop_reported_until_it_has_a_limit(tmp_path):
    folder = repository(tmp_path / "r", GRAPH)
    assert [each["path"] for each in folder.json("capture", "agents")["files"]["skipped"]] == [
        "app/broken.py"
    ]
    routes = {(a[12:], b[12:]) for a, rel, b in folder.edges() if rel == "routes_to"}
    assert routes == {("think", "tools"), ("think", "answer"), ("tools", "think")}
    affected = folder.json("impact", "app/steps.py::look_up", "--depth", "4")["affected"]
    assert {"tools/look-up", "agents/desk-tools", "workflows/desk"} <= {card["id"] for card in affected}
    assert loops(folder)[0].startswith("think -> tools -> think")
    run = "from app.desk import graph\nconfig = {'recursion_limit': 12}\ngraph.invoke({}, config)\n"
    folder.write({"run.py": run}).okf("capture", "agents")
    assert folder.json("show", "desk recursion limit")["frontmatter"]["controls"][0]["max"] == 12
    folder.okf("validate", "--strict")


def test_a_step_that_routes_to_itself_is_a_loop(tmp_path):
    source = "g = StateGraph(dict)\ng.add_node('retry', f)\ng.add_conditional_edges('retry', h, {1: 'retry'})"
    folder = repository(tmp_path / "r", {"g.py": source})
    folder.okf("capture", "agents")
    assert loops(folder)[0].startswith("retry -> retry")


def test_definitions_are_wired_together_and_no_secret_value_is_copied(library):
    servers = """{"servers": { // for the editor
        "shelf": {"command": "python", "args": ["src/library/desk.py", "hush1"],
                  "env": {"SHELF_TOKEN": "hush2"}},
        "web": {"url": "https://me:hush3@mcp.example.com/hush4?key=hush5"}, // the last
    }}"""
    library.write(
        {
            ".vscode/mcp.json": servers,
            ".claude/agents/lead.md": "---\nname: lead\ndescription: Use when: fees\n"
            "tools: Read, Agent(clerk, other), mcp__shelf__find\nskills: [fees]\nmaxTurns: 5\n---\n",
            ".claude/agents/clerk.md": "---\ndescription: Files things\n---\n",
            ".claude/skills/fees/SKILL.md": f"---\nname: fees\ndescription: Fees\n---\nRun `{DESK}`.\n",
        }
    )
    library.okf("capture", "agents")
    assert library.edges().keys() >= {
        ("agents/lead", "delegates_to", "agents/clerk"),
        ("agents/lead", "uses", "tools/fees"),
        ("agents/lead", "uses", "tools/mcp-shelf"),
        ("tools/fees", "depends_on", DESK),
        ("tools/mcp-shelf", "depends_on", DESK),
        ("tools/mcp-shelf", "binds_secret", "ops/shelf-token"),
    }
    assert library.json("show", "web")["frontmatter"]["host"] == "mcp.example.com"
    assert not any(b"hush" in text for text in library.markdown("knowledge").values())
    assert library.json("capture", "agents")["written"] == 0
    library.okf("validate", "--strict")


def test_an_assignment_to_an_item_is_not_taken_for_a_limit_or_a_list_of_tools(tmp_path):
    desk = f"settings['retries'] = 3\n{dedent(GRAPH['app/desk.py'])}graph.invoke(0, recursion_limit=12)\n"
    folder = repository(tmp_path / "r", GRAPH | {"app/desk.py": desk})
    folder.okf("capture", "agents")
    assert folder.json("show", "desk recursion limit")["frontmatter"]["controls"][0]["max"] == 12
    assert ("agents/desk-tools", "uses", "tools/look-up") in folder.edges()


def test_the_destinations_of_a_step_without_a_name_go_to_no_other(tmp_path):
    source = """
        g = StateGraph(dict)
        g.add_node(action=f, node="first")
        g.add_node(computed(), f, destinations=("first",))
    """
    folder = repository(tmp_path / "r", {"g.py": source})
    folder.okf("capture", "agents")
    assert ("workflows/g", "nodes", "agents/g-first") in folder.edges()
    assert not loops(folder)


def test_a_step_is_looked_for_in_its_own_folder_and_not_in_one_that_starts_alike(tmp_path):
    folder = repository(tmp_path / "r", GRAPH | {"app2/steps.py": GRAPH["app/steps.py"]})
    folder.okf("capture", "agents")
    assert ("agents/desk-think", "depends_on", "app/steps.py::think") in folder.edges()


def test_graphs_are_read_in_a_package_s_own_test_folder_and_not_among_its_tests(tmp_path):
    source = "g = StateGraph(dict)\ng.add_node('a', f)\n"
    paths = ("app/test/kit.py", "app/spec/writer.py", "tests/fake.py", "test/stub.py", "app/test_g.py")
    folder = repository(tmp_path / "r", dict.fromkeys(paths, source))
    folder.okf("capture", "agents")
    assert {a for a, rel, _ in folder.edges() if rel == "nodes"} == {"workflows/kit-g", "workflows/writer-g"}


def test_of_a_windows_command_only_the_program_s_name_is_kept(library):
    servers = json.dumps({"servers": {"shelf": {"command": r"C:\Users\ann\node.exe"}}})
    library.write({"mcp.json": servers}).okf("capture", "agents")
    assert library.json("show", "tools/mcp-shelf")["frontmatter"]["command"] == "node.exe"


def test_a_server_whose_address_cannot_be_read_stays_as_it_was(library):
    library.write({"mcp.json": '{"servers": {"web": {"url": "https://mcp.example.com"}}}'})
    library.okf("capture", "agents")
    report = library.replace("mcp.json", "//mcp", "//[mcp").json("capture", "agents")
    assert (report["written"], report["files"]["skipped"][0]["path"]) == (0, "mcp.json")
