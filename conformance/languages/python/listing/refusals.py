"""Uses of an SDK that no version of it accepts, so that the server stops before it serves."""

import ast

from conformance.languages.python.frameworks.registry import Reader
from conformance.languages.python.syntax.parsing import parse, span_of
from conformance.model.facts import Failure
from conformance.source.files import SourceFile

_FAST_MCP = "'fastmcp', or from 'mcp.server.fastmcp' with mcp 1"
# Where a server class is often looked for, and where it is.
_MISPLACED = {
    "mcp.FastMCP": _FAST_MCP,
    "mcp.fastmcp.FastMCP": _FAST_MCP,
    "mcp.MCPServer": "'mcp.server' with mcp 2",
    "mcp.Server": "'mcp.server'",
}


def with_refusals(
    failures: tuple[Failure, ...], reader: Reader, files: list[SourceFile]
) -> tuple[Failure, ...]:
    """After the project has been evaluated. A refusal says more than another failure on its line."""
    found = [
        failure
        for file in files
        for failure in file.derived(_misplaced_imports)
        if not reader.interpreter.layout.resolve("mcp", file.name)  # the project's own `mcp`
    ]
    found += [
        Failure(cause="misuse", name=error, location=span_of(call.file, call.node))
        for call, error in reader.refused
        if call.file in files
    ]
    lines = {(it.location.path, it.location.line) for it in found}
    found += [it for it in failures if (it.location.path, it.location.line) not in lines]
    return tuple(dict.fromkeys(found))


def _misplaced_imports(file: SourceFile) -> list[Failure]:
    """One under `try` or `if` has a fallback, or may."""
    module, found = parse(file).module, []
    for node in module.body if module else ():
        if isinstance(node, ast.ImportFrom) and not node.level:
            for alias in node.names:
                if home := _MISPLACED.get(f"{node.module}.{alias.name}"):
                    error = f"ImportError: '{node.module}' has no '{alias.name}'; import it from {home}"
                    found.append(Failure(cause="misuse", name=error, location=span_of(file, node)))
    return found
