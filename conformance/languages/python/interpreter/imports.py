"""Importing modules, and running each once."""

from __future__ import annotations

import ast
from functools import partial
from typing import TYPE_CHECKING

from msgspec import Struct

from conformance.languages.python.interpreter.layout import Place, is_never_shadowed
from conformance.languages.python.interpreter.values import (
    ABSENT,
    OPAQUE,
    Arguments,
    Deferred,
    External,
    Module,
    Scope,
    Value,
    traced,
)
from conformance.languages.python.syntax.parsing import docstring_of, parse
from conformance.source.decoding import Decoded
from conformance.source.files import SourceFile

if TYPE_CHECKING:
    from conformance.languages.python.interpreter.calls import Frame
    from conformance.languages.python.interpreter.core import Interpreter

VIRTUAL_ROOT = "/<project>/"  # stands for the tree's root in `__file__`, wherever the tree is


class NamedImport(Struct, frozen=True):
    """One run of a call such as `import_module`."""

    frame: Frame
    file: SourceFile | None  # of the project's module, if no setting or unknown value led to it


def module_at(interpreter: Interpreter, place: Place) -> Module:
    """Runs it on first use, after its package."""
    machine = interpreter.machine
    if place not in interpreter.modules and (package := interpreter.layout.package_of(place)):
        interpreter.module_at(package)
    if place in interpreter.modules:
        return interpreter.modules[place]
    file = place.file or SourceFile(f"{place.folder}__init__.py", "", Decoded(""))
    name = interpreter.layout.module_name(file.name)
    module = interpreter.modules[place] = Module(machine.clock, name, file, place.folder)
    tree = parse(file).module
    module.broken, module.tree = tree is None, tree or module.tree
    doc = docstring_of(module.tree)
    module.values.update(
        __name__=name,
        __package__=name if place.folder is not None else name.rpartition(".")[0],
        __file__=VIRTUAL_ROOT + file.name,
        __doc__=traced(str(doc.value), doc, file, "docstring") if doc else None,
    )
    if place.folder is not None:
        module.values["__path__"] = [(VIRTUAL_ROOT + place.folder).rstrip("/")]
    machine.uncounted.append(ast.walk(module.tree))
    interpreter.run_detached(module.tree.body, module)
    machine.last_progress = machine.steps
    return module


def module_of(interpreter: Interpreter, file: SourceFile) -> Module:
    return interpreter.module_at(interpreter.layout.place_of(file))


def submodule(interpreter: Interpreter, package: Module, name: str) -> Module | None:
    place = None if package.folder is None else interpreter.layout.child(package.folder, name)
    return interpreter.module_at(place) if place else None


def imported(interpreter: Interpreter, dotted: str, importer: SourceFile, level: int = 0) -> Value:
    """The module that an import names: the project's, or else a library's."""
    place = interpreter.layout.resolve(dotted, importer.name, level)
    if place:
        return interpreter.module_at(place)
    return OPAQUE if level else interpreter.library.named(dotted)


def import_by_name(interpreter: Interpreter, dotted: str, call: Arguments) -> Value:
    frame, machine = interpreter.frames[-1], interpreter.machine
    is_sure = not (machine.conditions or machine.assuming or frame.steered or call.settled_by_default)
    module = interpreter.imported(dotted, call.file)
    file = module.file if is_sure and isinstance(module, Module) else None
    interpreter.imported_by_name.setdefault(call.node, []).append(NamedImport(frame, file))
    return module


def import_names(interpreter: Interpreter, node: ast.Import | ast.ImportFrom, scope: Scope) -> None:
    for alias in node.names:
        if alias.name == "*":
            assert isinstance(node, ast.ImportFrom)
            _import_all(
                interpreter, interpreter.imported(node.module or "", scope.module.file, node.level), scope
            )
            continue
        name = alias.asname or alias.name.partition(".")[0]
        interpreter.machine.assuming = False
        value = (
            ABSENT
            if interpreter.deferring_imports
            else interpreter.import_one(node, alias, scope.module.file, ABSENT)
        )
        if value is ABSENT:
            value = Deferred(partial(interpreter.import_one, node, alias, scope.module.file))
        interpreter.machine.store(scope.outer.get(name, scope), name, value)


def import_one(
    interpreter: Interpreter,
    node: ast.Import | ast.ImportFrom,
    alias: ast.alias,
    file: SourceFile,
    missing: Value = OPAQUE,
) -> Value:
    if isinstance(node, ast.ImportFrom):
        return interpreter.attribute(
            interpreter.imported(node.module or "", file, node.level), alias.name, missing
        )
    module, top = interpreter.imported(alias.name, file), alias.name.partition(".")[0]
    if alias.asname:
        return module
    return (
        interpreter.library.named(top) if is_never_shadowed(alias.name) else interpreter.imported(top, file)
    )


def _import_all(interpreter: Interpreter, source: Value, scope: Scope) -> None:
    if isinstance(source, External):
        scope.module.star_sources.append(source)
    elif isinstance(source, Module):
        public = [name for name in source.values if isinstance(name, str) and not name.startswith("_")]
        if "__all__" in source.values:
            listed = interpreter.elements(source.values["__all__"])
            public = listed if all(isinstance(name, str) for name in listed) else public
        for name in public:
            interpreter.machine.assuming = False
            interpreter.machine.store(scope, str(name), interpreter.attribute(source, name))
        scope.module.star_sources += [it for it in source.star_sources if it not in scope.module.star_sources]
