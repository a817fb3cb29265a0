"""Uses of an SDK that no version of it accepts, so that the server stops before it serves."""

import ast
from collections.abc import Iterator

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
    found = [problem for file in files for problem in _imports(reader, file)]
    found += [
        Failure(cause="misuse", name=error, location=span_of(call.file, call.node))
        for call, error in reader.refused
        if call.file in files
    ]
    lines = {(it.location.path, it.location.line) for it in found}
    found += [it for it in failures if (it.location.path, it.location.line) not in lines]
    return tuple(dict.fromkeys(found))


def _imports(reader: Reader, file: SourceFile) -> Iterator[Failure]:
    """One under `try` or `if` has a fallback, or may."""
    module = parse(file).module
    for node in module.body if module else ():
        if isinstance(node, ast.ImportFrom) and not node.level:
            for alias in node.names:
                home = _MISPLACED.get(f"{node.module}.{alias.name}")
                if home and not reader.interpreter.layout.resolve(
                    "mcp", file.name
                ):  # the project's own `mcp`
                    error = f"ImportError: '{node.module}' has no '{alias.name}'; import it from {home}"
                    yield Failure(cause="misuse", name=error, location=span_of(file, node))
