"""Declarations that a script makes too late, or on another copy of its server, to be served.

A runner that imports the script serves them all the same, so they are conditional if one may be used.
"""

import ast
from functools import cache

from conformance.languages.budget import Condition
from conformance.languages.python.frameworks.registry import Declaration, Reader, ServerState
from conformance.languages.python.interpreter.library.reflection import unwrapped
from conformance.languages.python.interpreter.values import Module
from conformance.languages.python.listing.orphans import imports_in, may_use_a_runner, stem
from conformance.languages.python.syntax.parsing import span_of
from conformance.languages.python.syntax.spelling import spelling
from conformance.model.facts import Flaw

# With these, a script may go on after the start, or stand in for its own module.
_TRICKS = {"Thread", "Process", "submit", "fork", "modules", "runpy"}


def doubt_late_declarations(reader: Reader, server: ServerState, script: Module, start: ast.stmt) -> None:
    """For a server that only `start`, a top-level statement of `script`, starts."""
    builds_it = any(value is server.instance for value in script.values.values())
    # `python server.py` runs as __main__, so `from server import mcp` builds a second server.
    on_a_copy = {
        module.file
        for module in reader.interpreter.modules.values()
        if builds_it and server.site.file is script.file and module is not script
        if any(value is server.instance or value is script for value in module.values.values())
    }

    @cache
    def is_only_a_script() -> bool:
        imports_itself = stem(script.file) in {name for name, _ in script.file.derived(imports_in)}
        has_tricks = imports_itself or _TRICKS & spelling(script.file).names
        return not (has_tricks or reader.manifest.commands or may_use_a_runner(reader))

    imported_below = _imported_below(reader, script, start)
    for entry in server.entries:
        if not isinstance(entry, Declaration):
            continue
        doubt, place = Condition("conditional"), span_of(entry.site.file, entry.site.node)
        if entry.site.file in on_a_copy:
            module = reader.interpreter.module_of(entry.site.file)
            # Inside a function, the server may be one that the script hands over.
            is_sure = entry.site.decorated in module.tree.body
            flaw = Flaw("imported-back", place, script.file.name) if is_sure else None
        elif _is_below(entry, script, start) or (
            entry.site.file is not script.file and stem(entry.site.file) in imported_below
        ):
            flaw = Flaw("after-start", place)
        else:
            continue
        entry.conditions = (*entry.conditions, doubt)
        if flaw and is_only_a_script():
            reader.never_met[doubt] = flaw


def _imported_below(reader: Reader, script: Module, start: ast.stmt) -> set[str]:
    """The last names of the modules that only the script imports, at its top level and after the start."""
    late = {it for it in script.tree.body if it.lineno > start.lineno}
    if not late:
        return set()
    imports = [it for file in reader.interpreter.layout.sources for it in file.derived(imports_in)]
    return {name for name, it in imports if it in late} - {name for name, it in imports if it not in late}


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
