"""Loads ES modules, CommonJS modules and JSON."""

from __future__ import annotations

import json
import posixpath
from functools import partial
from typing import TYPE_CHECKING, Protocol

from conformance.languages.budget import STEPS_A_NODE
from conformance.languages.typescript.interpreter import objects, operators, scopes
from conformance.languages.typescript.interpreter.states import when_present
from conformance.languages.typescript.interpreter.values import (
    ABSENT,
    OPAQUE,
    UNDEFINED,
    Accessor,
    Arguments,
    Array,
    External,
    Library,
    Module,
    Native,
    Object,
    OneOf,
    Opaque,
    Place,
    Promise,
    Runtime,
    Scope,
    Value,
    either,
)
from conformance.languages.typescript.selection import is_bundle
from conformance.languages.typescript.syntax.parsing import Node, children, parse, string_value, text_of
from conformance.source.files import SourceFile
from conformance.source.tree import Tree

if TYPE_CHECKING:
    from conformance.languages.typescript.interpreter.core import Interpreter

DEFAULT = "\0default"
ROOT = "/project"  # where the tree's root is, as `__dirname` and `import.meta` give it
_MAX_IMPORT_DEPTH = 150


class Resolver(Protocol):
    @property
    def tree(self) -> Tree: ...

    def resolve(self, importer: SourceFile, specifier: str) -> SourceFile | str | None: ...


class Exports(Object):
    """Of an ES module."""

    __slots__ = ("libraries",)

    def __init__(self, born: int) -> None:
        super().__init__(born, {"__esModule": True})
        self.libraries: list[Value] = []  # it has `export * from` each of them

    def member(self, rt: Runtime, key: str) -> Value:
        if key == "default" or not self.libraries:
            return ABSENT
        found = [rt.get(library, key) for library in self.libraries]
        return found[0] if len(found) == 1 else OPAQUE


def variable(rt: Interpreter, scope: Scope, name: str) -> Accessor:
    """A property that stands for a variable."""
    return Accessor(
        Native(lambda _, arguments: scopes.read(rt, name, arguments.place.node, scope)),
        Native(lambda _, arguments: scopes.write(rt, name, arguments.get(0), scope)),
    )


class Modules:
    def __init__(self, rt: Interpreter, resolver: Resolver) -> None:
        self.rt = rt
        self.resolver = resolver
        self.files: dict[str, SourceFile] = {}  # all that were loaded, under any condition
        self._loaded = Object()
        self._depth = 0

    def loaded(self, file: SourceFile) -> Module | None:
        found = self._loaded.properties.get(file.name)
        return found if isinstance(found, Module) else None

    def load(self, file: SourceFile) -> Module:
        """A branch that is undone has not loaded it, since what the module did is undone too."""
        rt = self.rt
        if (known := self._loaded.properties.get(file.name)) is not None:
            module = (
                next((it for it in known.options if it is not ABSENT), None)
                if isinstance(known, OneOf)
                else known
            )
            if isinstance(module, Module):
                return module
        module = Module(rt.clock, file)
        rt.write({(self._loaded, file.name): module})
        is_new, self.files[file.name] = file.name not in self.files, file
        if file.name.endswith(".json"):
            module.exports = self._json(file)
        elif self._depth > _MAX_IMPORT_DEPTH or file.problem:
            module.exports = OPAQUE
        elif is_bundle(file):
            module.exports = Library(file.name)
        else:
            root = parse(file).root
            rt.budget += STEPS_A_NODE * root.descendant_count * is_new
            self._depth += 1
            try:
                self._run(module, children(root))
            finally:
                self._depth -= 1
        return module

    def _json(self, file: SourceFile) -> Value:
        def converted(data: object) -> Value:
            if isinstance(data, dict):
                return Object(self.rt.clock, {key: converted(item) for key, item in data.items()})
            if isinstance(data, list):
                return Array(self.rt.clock, [converted(item) for item in data])
            return operators.number(data) if isinstance(data, float) else data

        try:
            return converted(json.loads(file.text, parse_int=float))
        except (ValueError, RecursionError):
            return OPAQUE

    def _run(self, module: Module, statements: list[Node]) -> None:
        rt, variables = self.rt, module.properties
        block = scopes.block_of(statements, holds_vars=True)
        scopes.hoist(rt, block, module)
        links = [it for it in statements if it.type in ("import_statement", "export_statement")]
        path = f"{ROOT}/{module.file.name}"
        common = Object(rt.clock, {"exports": module.exports})
        variables.setdefault("module", common)
        variables.setdefault("require", self.require(module))
        variables.setdefault("__filename", path)
        variables.setdefault("__dirname", posixpath.dirname(path))
        if any(it.type == "export_statement" and (it.child(1) or it).type != "=" for it in links):
            module.exports = Exports(rt.clock)
        else:
            variables.setdefault("exports", module.exports)
            variables[scopes.THIS] = module.exports
            variables["\0common"] = common
        links = [it for it in links if (it.child(1) or it).type != "type"]
        for link in links:  # before anything is loaded, for the modules that import this one back
            if link.type == "export_statement":
                self._export(module, link)
            else:
                self._import(module, link)
        for link in links:
            if source := _source(link):
                rt.attempt(partial(self._load_link, module, link, string_value(source)))
        rt.run_detached(block.statements, module)
        if "\0common" in variables:
            module.exports = common.properties.get("exports", OPAQUE)
        elif isinstance(module.exports, Exports):
            module.exports.properties = dict(sorted(module.exports.properties.items()))

    def _load_link(self, module: Module, link: Node, specifier: str) -> None:
        source, exports = self.exports(module, specifier), module.exports
        if not (isinstance(exports, Exports) and any(it.type == "*" for it in link.children)):
            return
        if isinstance(source, Object):
            for name in objects.known_keys(source):
                if name != "default":
                    exports.properties.setdefault(name, self._binding(module, specifier, name))
        if isinstance(source, Exports):
            exports.libraries += source.libraries[:8]
            exports.is_open |= source.is_open
        elif not isinstance(source, Object) or source.is_open:
            exports.libraries.append(source)
            exports.is_open = True

    def exports(self, importer: Module, specifier: Value, place: Place | None = None) -> Value:
        """What `require` gives."""
        if isinstance(specifier, OneOf):
            return self.rt.fork([partial(self.exports, importer, it, place) for it in specifier.options])
        if not isinstance(specifier, str):
            return Opaque(place)
        path = specifier.removeprefix("file://")
        if path.startswith(f"{ROOT}/"):
            specifier = "./" + posixpath.relpath(path, posixpath.dirname(f"{ROOT}/{importer.file.name}"))
        found = self.resolver.resolve(importer.file, specifier)
        if isinstance(found, str):
            return Library(found.removeprefix("node:").removesuffix(".js"))
        if found is None:
            return Opaque(place)
        known = self._loaded.properties.get(found.name)
        modules = known.options if isinstance(known, OneOf) else (self.load(found),)
        return either([_current_exports(it) for it in modules if isinstance(it, Module)])

    def _binding(self, importer: Module, specifier: str, name: str | None) -> Accessor:
        """An imported name, which follows the variable that it names. None is the whole module."""
        source, is_busy = ABSENT, False

        def read(rt: Runtime, arguments: Arguments) -> Value:
            nonlocal source, is_busy
            if is_busy:  # two modules re-export it from each other
                return OPAQUE
            is_busy = True
            try:
                if not isinstance(source, Exports | Library):
                    source = self.exports(importer, specifier, arguments.place)
                if name is None:
                    return self._namespace(source)
                if name == "default" and isinstance(source, Object) and "__esModule" not in source.properties:
                    return source
                value = rt.get(source, name, arguments.place)
                is_missing = (
                    value is UNDEFINED and isinstance(source, Object) and name not in source.properties
                )
                return Opaque(arguments.place) if is_missing else value
            finally:
                is_busy = False

        return Accessor(Native(read))

    def _namespace(self, exports: Value) -> Value:
        if not isinstance(exports, Object) or "__esModule" in exports.properties:
            return exports
        namespace = Object(self.rt.clock, {**exports.properties, "default": exports})
        namespace.is_open = exports.is_open
        return namespace

    def _import(self, module: Module, node: Node) -> None:
        specifier = string_value(source) if (source := _source(node)) else ""
        clause = children(node)[0]
        if clause.type == "import_require_clause":
            read = Native(lambda *_: self.exports(module, specifier))
            module.properties[text_of(children(clause)[0])] = Accessor(read)
        for part in children(clause) if clause.type == "import_clause" else ():
            if part.type == "identifier":
                module.properties[text_of(part)] = self._binding(module, specifier, "default")
            elif part.type == "namespace_import":
                module.properties[text_of(children(part)[0])] = self._binding(module, specifier, None)
            else:
                for name, alias in _specifiers(part):
                    module.properties[alias] = self._binding(module, specifier, name)

    def _export(self, module: Module, node: Node) -> None:
        exported, source = module.exports.properties, _source(node)
        is_default = any(it.type == "default" for it in node.children)
        if declaration := node.child_by_field_name("declaration"):
            for name in scopes.declared_by(declaration):
                exported["default" if is_default else name] = variable(self.rt, module, name)
        elif is_default:
            module.properties[DEFAULT] = OPAQUE
            exported["default"] = variable(self.rt, module, DEFAULT)
        for part in children(node):
            if part.type == "namespace_export" and source:
                exported[_name(part.children[-1])] = self._binding(module, string_value(source), None)
            for name, alias in _specifiers(part) if part.type == "export_clause" else ():
                exported[alias] = (
                    self._binding(module, string_value(source), name)
                    if source
                    else variable(self.rt, module, name)
                )

    def require(self, module: Module) -> Native:
        require = Native(lambda _, arguments: self.exports(module, arguments.get(0), arguments.place))
        require.prototype = External("require")
        return require

    def importer(self, module: Module) -> Native:
        """The `import` of `import(...)`."""
        return Native(lambda _, it: Promise(self._namespace(self.exports(module, it.get(0), it.place))))

    def meta(self, module: Module) -> Value:
        path = f"{ROOT}/{module.file.name}"
        meta = Object(
            self.rt.clock, {"url": f"file://{path}", "filename": path, "dirname": posixpath.dirname(path)}
        )
        meta.is_open = True
        return meta

    def names_in(self, path: str) -> list[str]:
        tree, path = self.resolver.tree, posixpath.normpath(path) + "/"
        if not path.startswith(f"{ROOT}/") or not self.rt.afford(len(tree.files) // 8):
            return []
        return [it.rstrip("/") for it in tree.entries_in(path.removeprefix(f"{ROOT}/"))]

    def find(self, path: str) -> SourceFile | None:
        path = posixpath.normpath(path)
        return self.resolver.tree.find(path.removeprefix(f"{ROOT}/")) if path.startswith(f"{ROOT}/") else None


def _current_exports(module: Module) -> Value:
    common = module.properties.get("\0common")
    return when_present(common.properties.get("exports", OPAQUE)) if common else module.exports


def _source(link: Node) -> Node | None:
    first = link.named_child(0) if link.named_child_count else None
    holder = first if first and first.type == "import_require_clause" else link
    return holder.child_by_field_name("source")


def _name(node: Node | None) -> str:
    return string_value(node) if node and node.type == "string" else text_of(node)


def _specifiers(clause: Node) -> list[tuple[str, str]]:
    """Each name with its alias, but for those of types."""
    return [
        (
            _name(it.child_by_field_name("name")),
            _name(it.child_by_field_name("alias") or it.child_by_field_name("name")),
        )
        for it in children(clause)
        if (it.child(0) or it).type != "type"
    ]
