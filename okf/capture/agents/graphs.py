"""LangGraph graphs and tool functions as concepts, tied to the code that they run."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from okf.capture.agents.langgraph import END, START, Builder, Function, Module
from okf.capture.harvest import Fact, Harvest
from okf.capture.inputs import Inputs
from okf.code.languages.paths import is_test_path
from okf.code.places import Place
from okf.format.names import dotted

_WORTH_PARSING = re.compile(r"(?:State|Message)Graph\(|recursion_limit|@(?:\w+\.)?(?:function_)?tool\b")


class _Graph(NamedTuple):
    path: str
    builder: Builder
    fact: Fact


def may_define(path: str) -> bool:
    return path.endswith(".py") and not is_test_path(path)


def capture_graphs(inputs: Inputs, harvest: Harvest, paths: Iterable[str]) -> None:
    _Sources(inputs, harvest, paths).capture()


def _title(module: str, builder: Builder) -> str:
    name = re.sub(r"^(build|create|make|get)_|_?builder$", "", builder.name)
    return module if name in ("", module) else f"{module}.{name}"


def _summary(function: Function) -> str:
    return (ast.get_docstring(function) or "").partition("\n\n")[0]


class _Sources:
    def __init__(self, inputs: Inputs, harvest: Harvest, paths: Iterable[str]) -> None:
        self._inputs, self._harvest = inputs, harvest
        self._modules: dict[str, Module | None] = {}
        self._by_last_name: dict[str, list[str]] = {}
        self._tools: dict[Place, Fact] = {}
        self._graphs: dict[Place, _Graph] = {}
        self._inner: dict[Fact, list[Fact]] = {}
        self._relevant: dict[str, Module] = {}
        for path in paths:
            self._by_last_name.setdefault(dotted(path).rpartition(".")[2], []).append(path)
            with suppress(OSError, ValueError):  # the code layer reports a source that cannot be read
                if _WORTH_PARSING.search(inputs.text(path)) and (module := self._module(path)):
                    self._relevant[path] = module

    def _module(self, path: str) -> Module | None:
        if path not in self._modules:
            self._modules[path] = None
            with self._harvest.reading(path, SyntaxError):
                self._modules[path] = Module(self._inputs.text(path))
        return self._modules[path]

    def _defined(self, path: str, name: str) -> Place:
        """Follows `from ... import`, where that names one file of the repository."""
        seen = set()
        while (path, name) not in seen and (module := self._module(path)) and name in module.imports:
            seen.add((path, name))
            origin, there = module.imports[name]
            files = self._by_last_name.get(origin.rpartition(".")[2], [])
            files = [file for file in files if f".{dotted(file)}".endswith(f".{origin}")]
            near = [file for file in files if file.startswith(path[: path.rfind("/") + 1])]
            if len(files := near or files) != 1:
                break
            path, name = files[0], there
        return Place(path, name)

    def capture(self) -> None:
        self._capture_tools()
        found = [
            (path, each) for path, module in self._relevant.items() for each in module.builders if each.nodes
        ]
        titles = [_title(dotted(path).rpartition(".")[2], builder) for path, builder in found]
        counts, taken, graphs = Counter(titles), Counter[str](), []
        for (path, builder), title in zip(found, titles, strict=True):
            title = title if counts[title] == 1 else _title(dotted(path), builder)
            taken[title] += 1
            title += f" {taken[title]}" * (taken[title] > 1)
            graphs.append(graph := _Graph(path, builder, self._harvest.fact("agents:Workflow", title, path)))
            self._graphs |= {Place(path, name): graph for name in builder.names}
        for graph in graphs:
            self._capture_graph(graph)
        for path, module in self._relevant.items():
            for limit in module.limits():
                named = self._graphs.get(self._defined(path, limit.graph))
                own = [graph for graph in graphs if graph.path == path]
                for graph in [named] if named else own * (len(own) == 1):
                    self._bound(graph.fact, path, limit.value)

    def _capture_tools(self) -> None:
        found = [(path, module, each) for path, module in self._relevant.items() for each in module.tools()]
        counts = Counter(function.name for _, _, function in found)
        for path, module, function in found:
            key = function.name if counts[function.name] == 1 else f"{function.name} {dotted(path)}"
            fact = self._harvest.fact("agents:Tool", function.name, path, key=key)
            fact.description = _summary(function)
            fact.fields["kind"] = "function"
            fact.tie("depends_on", self._inputs.code(f"{path}::{module.qualified[function.name]}"))
            self._tools[Place(path, function.name)] = fact

    def _capture_graph(self, graph: _Graph) -> None:
        path, builder, fact = graph
        nodes = {
            name: self._harvest.fact("agents:AgentNode", name, path, key=f"{fact.key} {name}")
            for name in builder.nodes
        }
        fact.description = f"A LangGraph graph of {', '.join(nodes)}."
        edges, open_routes = list(builder.edges), set()
        for name, node in nodes.items():
            node.fields["kind"] = "graph-node"
            fact.tie("nodes", node)
            edges += [(name, to) for to in self._runs(node, path, builder.nodes[name], is_router=False)]
            if inner := self._graphs.get(self._defined(path, builder.nodes[name])):
                node.tie("uses", inner.fact)
                self._inner.setdefault(fact, []).append(inner.fact)
            for tool in builder.tools.get(name, ()):
                node.tie("uses", self._tools.get(self._defined(path, tool)))
        for router in builder.routers:
            returned = list(self._runs(nodes.get(router.source, fact), path, router.function, is_router=True))
            targets = [to for to in router.targets or returned if to in nodes or to == END]
            edges += [(router.source, to) for to in targets]
            if not targets:
                open_routes.add(router.source)
        for source, target in edges:
            if source == START:
                fact.tie("entry", nodes.get(target))
            elif source in nodes and target in nodes:
                nodes[source].tie("routes_to", nodes[target])
                if source == target:
                    nodes[source].fields["repeats"] = True
        fact.fields |= {"framework": "langgraph", "open_routes": sorted(open_routes)}
        if open_routes or builder.unnamed:
            self._harvest.skip(
                path, f"some steps of {fact.title} are chosen at run time, so it may have more edges"
            )

    def _runs(self, fact: Fact, path: str, name: str, *, is_router: bool) -> Iterator[str]:
        """Ties a step to its function, and gives the nodes that the function sends the run to."""
        path, name = self._defined(path, name)
        if (module := self._module(path)) and (function := module.functions.get(name)):
            qualified = module.qualified[name]
            codes = (
                self._inputs.code(f"{path}::{each}") for each in (qualified, qualified.rpartition(".")[0])
            )
            fact.tie("depends_on", next(filter(None, codes), None))
            if not is_router:
                fact.description = _summary(function)
            yield from module.destinations(function, is_router=is_router)

    def _bound(self, graph: Fact, path: str, limit: int | str) -> None:
        """A graph's limit holds for its subgraphs too."""
        policy = self._harvest.fact("agents:LoopPolicy", f"{graph.title} recursion limit", path)
        if policy.fields:
            return
        policy.description = "LangGraph stops the run with an error after this many steps."
        policy.fields |= {
            "controls": [{"type": "max_turns", "max": limit}],
            "on_exhaust": "fail",
            "on_goal": "return",
        }
        bound = [graph]
        for each in bound:
            each.tie("controlled_by", policy)
            bound += [inner for inner in self._inner.get(each, ()) if inner not in bound]
