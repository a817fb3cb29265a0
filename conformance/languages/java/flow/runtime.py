"""What a server needs when it runs: standard output to itself, and parts of an SDK."""

import re
from collections import deque
from collections.abc import Callable, Iterator

from conformance.languages.java.flow.calls import INITIALISER, Target
from conformance.languages.java.flow.code import Graph
from conformance.languages.java.flow.startup import STDIO_PROVIDER
from conformance.languages.java.frameworks.framework import Framework, Sources
from conformance.languages.java.syntax.declarations import JavaFile
from conformance.model.code import Call
from conformance.model.facts import SdkUse, Stdio

_PRINTS = re.compile(r"System\.out|\bIO\.print")
_BRANCHES = ("if_statement", "switch_expression", "catch_clause", "lambda_expression")
_OTHER_PROVIDER = re.compile(r"\b(?:Http|WebFlux|WebMvc)\w*ServerTransport")
_SETTINGS = {
    "spring-ai": ("spring.ai.mcp.server.stdio", "false", "true"),
    "micronaut": ("micronaut.mcp.server.transport", "http", "stdio"),
}
_VERSIONED = re.compile(r"org\.(?:springaicommunity|springframework\.ai)\.mcp\.annotation\b")


def stdio_of(sources: Sources, framework: Framework, graph: Graph) -> Stdio | None:
    if framework.name == "quarkus":  # it points System.out at nothing
        return None
    texts = [file.source.text for file in sources.files]
    if "StdioServerTransport" in "".join(texts) and any(map(STDIO_PROVIDER.search, texts)):
        certain = not any(map(_OTHER_PROVIDER.search, texts))
    elif framework.name in _SETTINGS:
        key, default, stdio = _SETTINGS[framework.name]
        value = sources.project.setting(key, default)
        if isinstance(value, str) and value != stdio:
            return None
        certain = value == stdio
    elif framework.name == "helidon" or any(map(_OTHER_PROVIDER.search, texts)):
        return None
    else:
        certain = False
    certain = certain and not any("System.setOut(" in text for text in texts)
    return Stdio(certain=certain, early_calls=tuple(_early_calls(sources, graph)))


def _early_calls(sources: Sources, graph: Graph) -> Iterator[Call]:
    """The writes of `main`, of the beans as they are built, and of the classes that handlers load."""
    startup = graph.startup
    if not graph.console.logs and not any(_PRINTS.search(file.source.text) for file in sources.files):
        return
    eager = [it for owner in filter(startup.is_eager, sources.classes) for it in graph.initialisers(owner)]
    unasked = map(Target.of, (*startup.callbacks(), *startup.bean_methods()))
    starts = [
        *graph.handlers,
        *unasked,
        *(each for each in eager if not each.method or each.method in each.owner.constructors),
    ]
    yield from _writes(graph, starts, _always)
    yield from _writes(graph, list(map(Target.of, startup.mains)), _outside_branches)


def _writes(
    graph: Graph, starts: list[Target], counted: Callable[[Target, list[Call]], list[Call]]
) -> Iterator[Call]:
    pending, seen = deque(starts), set()
    while pending:
        target = pending.popleft()
        if target.key in seen:
            continue
        seen.add(target.key)
        calls = graph.calls(target)
        callees = {each.key: each for each in calls.targets}
        pending.append(Target(target.owner, INITIALISER))
        for call in counted(target, calls.found):
            if call.kind == "project":
                pending.append(callees[call.callee])
            elif graph.console.may_write(call):
                yield graph.console.marked(call)


def _always(_: Target, calls: list[Call]) -> list[Call]:
    return calls


def _outside_branches(target: Target, calls: list[Call]) -> list[Call]:
    """On the way from `main`, a branch may be the help or an error's way out."""
    nodes = target.method.node.walk() if target.method else ()
    branches = [target.owner.file.span(node) for node in nodes if node.kind in _BRANCHES]
    return [call for call in calls if not any(branch.contains(call.location) for branch in branches)]


def sdk_uses(files: list[JavaFile]) -> Iterator[SdkUse]:
    for file in files:
        found = list(_VERSIONED.finditer(file.source.text))
        imported = [*file.imports.values(), *file.wildcards]
        for match in found:
            location = file.source.span(*match.span())
            if file.source.line(location.line).lstrip().startswith("import "):
                is_code = any(name.startswith(match[0]) for name in imported)
            else:
                nodes = (node for owner in file.types for node in owner.node.walk())
                is_code = any(node.start == match.start() and "identifier" in node.kind for node in nodes)
            if is_code:
                yield SdkUse(match[0], location)
