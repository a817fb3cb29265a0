"""The parts of the official SDK that a server cannot start without."""

import ast
from collections.abc import Iterator

from conformance.languages.python.frameworks.registry import ServerState
from conformance.languages.python.interpreter.mentions import mentions
from conformance.languages.python.syntax.parsing import parse, span_of
from conformance.model.facts import SdkUse
from conformance.source.files import SourceFile


def sdk_uses(server: ServerState, own: set[SourceFile]) -> Iterator[SdkUse]:
    for file in sorted(own, key=lambda it: it.name):
        yield from _imports(file)
    for name, call in server.decorators.items():
        # Code that also names the newer way of registering serves both versions.
        if not mentions(call.file, "add_request_handler", "on_list_tools"):
            yield SdkUse(name, span_of(call.file, call.node))


def _imports(file: SourceFile) -> Iterator[SdkUse]:
    """One under `try` or `if` has a fallback, or may."""
    module = parse(file).module
    for node in module.body if module else ():
        if isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = (prefix + alias.name for alias in node.names)
            yield from (SdkUse(name, span_of(file, node)) for name in names if name.startswith("mcp."))
