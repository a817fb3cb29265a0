"""Declarations that a script makes too late, or on another copy of its server, to be served.

A runner that imports the script may serve them all the same, so they are conditional rather than off.
"""

import ast

from conformance.languages.python.frameworks.registry import Declaration, Reader, ServerState
from conformance.languages.python.interpreter.library.reflection import unwrapped
from conformance.languages.python.interpreter.machine import Condition
from conformance.languages.python.interpreter.values import Module


def doubt_late_declarations(reader: Reader, server: ServerState, script: Module, start: ast.stmt) -> None:
    """For a server that only `start`, a top-level statement of `script`, starts."""
    doubt = Condition("conditional")
    builds_it = any(value is server.instance for value in script.values.values())
    # `python server.py` runs as __main__, so `from server import mcp` builds a second server.
    on_a_copy = {
        module.file
        for module in reader.interpreter.modules.values()
        if builds_it and server.site.file is script.file and module is not script
        if any(value is server.instance or value is script for value in module.values.values())
    }
    for entry in server.entries:
        if isinstance(entry, Declaration) and (
            entry.site.file in on_a_copy or _is_below(entry, script, start)
        ):
            entry.conditions = (*entry.conditions, doubt)


def _is_below(entry: Declaration, script: Module, start: ast.stmt) -> bool:
    places = [(entry.site.file, entry.site.node.lineno)]
    if handler := unwrapped(entry.component.state.handler):
        places.append((handler.file, handler.node.lineno))
    return any(file is script.file and line > (start.end_lineno or 0) for file, line in places)


def blocking_start(server: ServerState, script: Module) -> ast.stmt | None:
    """The script's own top-level `server.run()`, if nothing else starts the server."""
    for statement in script.tree.body if len(server.runs) == 1 else ():
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(_, "run")) as call) if call is server.runs[0].node:
                return statement
    return None
