"""The interpreter, and imports."""

import ast
from functools import partial

from conformance.languages.python.interpreter.calls import Observer
from conformance.languages.python.interpreter.layout import Layout, Place
from conformance.languages.python.interpreter.objects import Library
from conformance.languages.python.interpreter.statements import Statements
from conformance.languages.python.interpreter.values import (
    ABSENT,
    OPAQUE,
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

VIRTUAL_ROOT = "/<project>/"  # stands for the tree's root in `__file__`, wherever the tree is
BASE_BUDGET = 500_000  # steps
# One more step for each character of imported source, so that size alone never exhausts it.


class Interpreter(Statements):
    def __init__(self, layout: Layout, library: Library, observer: Observer) -> None:
        super().__init__(BASE_BUDGET)
        self.layout = layout
        self.library = library
        self.observer = observer
        self.modules: dict[Place, Module] = {}
        self.lost_an_import = False  # a module was imported by a name that is not known

    def module_at(self, place: Place) -> Module:
        """Runs it on first use, after its package."""
        if place not in self.modules and (package := self.layout.package_of(place)):
            self.module_at(package)
        if place in self.modules:
            return self.modules[place]
        file = place.file or SourceFile(f"{place.folder}__init__.py", "", Decoded(""))
        name = self.layout.module_name(file.name)
        module = self.modules[place] = Module(self.clock, name, file, place.folder)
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
        self.budget += len(file.text)
        self.run_detached(module.tree.body, module)
        self.last_progress = self.steps
        return module

    def submodule(self, package: Module, name: str) -> Module | None:
        place = None if package.folder is None else self.layout.child(package.folder, name)
        return self.module_at(place) if place else None

    def imported(self, dotted: str, importer: SourceFile, level: int = 0) -> Value:
        """The module that an import names: the project's, or else a library's."""
        place = self.layout.resolve(dotted, importer.name, level)
        if place:
            return self.module_at(place)
        return OPAQUE if level else self.library.named(dotted)

    def import_names(self, node: ast.Import | ast.ImportFrom, scope: Scope) -> None:
        for alias in node.names:
            if alias.name == "*":
                assert isinstance(node, ast.ImportFrom)
                self._import_all(self.imported(node.module or "", scope.module.file, node.level), scope)
                continue
            name = alias.asname or alias.name.partition(".")[0]
            self.assuming = False
            value = (
                ABSENT if self.deferring_imports else self.import_one(node, alias, scope.module.file, ABSENT)
            )
            if value is ABSENT:
                value = Deferred(partial(self.import_one, node, alias, scope.module.file))
            self.store(scope.outer.get(name, scope), name, value)

    def import_one(
        self, node: ast.Import | ast.ImportFrom, alias: ast.alias, file: SourceFile, missing: Value = OPAQUE
    ) -> Value:
        if isinstance(node, ast.ImportFrom):
            return self.attribute(self.imported(node.module or "", file, node.level), alias.name, missing)
        module = self.imported(alias.name, file)
        return module if alias.asname else self.imported(alias.name.partition(".")[0], file)

    def _import_all(self, source: Value, scope: Scope) -> None:
        if isinstance(source, External):
            scope.module.star_sources.append(source)
        elif isinstance(source, Module):
            public = [name for name in source.values if not name.startswith("_")]
            if "__all__" in source.values:
                listed = self.elements(source.values["__all__"])
                public = listed if all(isinstance(name, str) for name in listed) else public
            for name in public:
                self.assuming = False
                self.store(scope, str(name), self.attribute(source, name))
            scope.module.star_sources += [
                it for it in source.star_sources if it not in scope.module.star_sources
            ]
