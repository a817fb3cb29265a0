"""Judges one import, attribute or call, from the values that the interpreter met there."""

import ast
from collections import Counter
from collections.abc import Iterator
from functools import partial

from conformance.languages.python.frameworks.registry import Reader, server_of
from conformance.languages.python.interpreter.instances import MODEL_BASES
from conformance.languages.python.interpreter.layout import Place
from conformance.languages.python.interpreter.mentions import called_name, decorator_name
from conformance.languages.python.interpreter.values import (
    Bound,
    Class,
    External,
    Function,
    Instance,
    Module,
    Value,
)
from conformance.languages.python.startup.bindings import (
    FUNCTIONS,
    bound_by,
    guarded_imports,
    is_open,
    module_names,
    sets_by_name,
    similar,
    stored_attributes,
)
from conformance.languages.python.startup.modules import Modules
from conformance.languages.python.startup.releases import SDKS
from conformance.languages.python.startup.sdk import Fault, Sdk, is_always_there, may_lack
from conformance.languages.python.syntax.parsing import Located, span_of
from conformance.languages.python.syntax.spelling import spelling
from conformance.model.facts import Failure
from conformance.model.regexes import regex
from conformance.model.spans import Span
from conformance.source.files import SourceFile

_RECEIVERS = (External, Module, Instance, Class)
_PLAIN_BASES = ("builtins.object", "abc.ABC", "typing.Generic")
_PLAIN_TYPE = regex(r"(?:Annotated\[)?(?:str|int|float|bool)\b.*")
_PLAIN_DECORATORS = ("staticmethod", "classmethod", "dataclass")


class Uses:
    def __init__(self, reader: Reader) -> None:
        self.interpreter, self.layout = reader.interpreter, reader.interpreter.layout
        self._bindings = reader.bindings
        self.operands = reader.interpreter.operands
        self.sdk, self.modules = Sdk(reader.manifest), Modules(self.layout, reader.manifest)
        # The interpreter lets a server stand for these parts of it.
        self._server_parts = {
            it.rpartition(".")[2] for it in self.interpreter.library.properties if "mcp" in it
        }

    def _sources(self, word: str) -> Iterator[SourceFile]:
        files = (*self.layout.tree.ending(".py"), *self.layout.tree.found_unlisted())
        return (it for it in files if word in it.text)

    def is_ever_set(self, attribute: str) -> bool:
        return any(attribute in it.derived(stored_attributes) for it in self._sources(attribute))

    def _has_alternative(self, dotted: str) -> bool:
        """Whether the name may stand for something else than the interpreter took it for."""
        words = dotted.split(".")
        return any(word in it.derived(guarded_imports) for word in words for it in self._sources(word))

    def imported(
        self, node: ast.Import | ast.ImportFrom, alias: ast.alias, file: SourceFile, place: Place | None
    ) -> Fault | None:
        """`place` is where the project has the module, if it does."""
        dotted, level, member = (alias.name, 0, "")
        if isinstance(node, ast.ImportFrom):
            dotted, level, member = node.module or "", node.level, alias.name.strip("*")
        if place:
            # A folder of the project may only share its name with a library.
            is_own = (
                level
                or place.file
                or any(similar(member, [it[:-3]]) for it in self.layout.names_in(place.folder or ""))
            )
            return self._module_member(place, member, alias, file) if member and is_own else None
        whole = f"{dotted}.{member}".rstrip(".")
        if not level and is_always_there(whole):
            return None
        if failure := self.modules.failure(dotted, level, file, span_of(file, node)):
            return failure
        package = dotted.partition(".")[0]
        if level or (package in SDKS and self._is_vendored(package)):
            return None
        return self.sdk.imported(whole, span_of(file, alias if member else node))

    def _is_vendored(self, package: str) -> bool:
        marks = {"mcp": "server/lowlevel/server.py", "fastmcp": "server/server.py", "pydantic": "fields.py"}
        return any(self.layout.tree.find(f"{root}{package}/{marks[package]}") for root in ("", "src/"))

    def _module_member(self, place: Place, name: str, node: Located, file: SourceFile) -> Failure | None:
        names = place.file.derived(module_names) if place.file else Counter[str]()
        if name in names or name.startswith("__") or (place.file and is_open(place.file)):
            return None
        if place.folder is not None and (
            self.layout.child(place.folder, name) or self.modules.may_hold(place.folder, name)
        ):
            return None
        owner = self.layout.module_name(place.file.name if place.file else f"{place.folder}__init__.py")
        if self.is_ever_set(name) or any(map(sets_by_name, self._sources(owner.rpartition(".")[2]))):
            return None
        beside = [it.removesuffix(".py") for it in self.layout.names_in(place.folder)] if place.folder else []
        meant, span = similar(name, [*names, *beside]), span_of(file, node)
        return Failure(cause="missing-member", owner=owner or ".", name=name, similar=meant, location=span)

    def attribute(self, node: ast.Attribute, file: SourceFile) -> Fault | None:
        receiver, name = self.operands.get(node), node.attr
        if name.startswith("__") or not isinstance(receiver, _RECEIVERS):
            return None
        fault = None
        cls = receiver.cls if isinstance(receiver, Instance) else receiver
        if isinstance(receiver, Module):
            if (
                name not in receiver.values
                and receiver.file.text
                and not self._has_alternative(receiver.name)
            ):
                return self._module_member(self.layout.place_of(receiver.file), name, node, file)
            return None
        owner = self._library_owner(node, file)
        if owner:
            fault = self.sdk.member(owner, name, span_of(file, node)) if may_lack(owner, name) else None
        elif isinstance(cls, Class) and name not in receiver.values:  # type: ignore[union-attr]
            fault, owner = _class_member(cls, name, span_of(file, node)), cls.node.name
        return fault if fault and not self.is_ever_set(name) and not self._has_alternative(owner) else None

    def _library_owner(self, node: ast.Attribute, file: SourceFile) -> str:
        """The library's module or class in which the attribute is looked up."""
        receiver = self.operands.get(node)
        if isinstance(receiver, External):
            return receiver.name if receiver.made_from is None else ""
        if not (isinstance(receiver, Instance) and server_of(receiver) and receiver.site):
            return ""
        if self._server_parts & spelling(file).names:
            return ""
        built_by = self.operands.get(receiver.site.node)
        if isinstance(built_by, External):  # a factory may give a subclass
            return built_by.name if receiver.is_a(built_by.name) else ""
        if not isinstance(built_by, Class):
            return ""
        own = [it for it in built_by.ancestry if isinstance(it, Class)]
        others = [it for it in built_by.ancestry if not isinstance(it, Class)]
        is_inherited = all(_is_plain(it) and node.attr not in bound_by(it.node.body) for it in own)
        return getattr(others[0], "name", "") if is_inherited and len(others) == 1 else ""

    def call(self, node: ast.Call, file: SourceFile) -> Fault | None:
        callee = self.operands.get(node)
        if not (dotted := self._library_callee(node.func, callee, file)):
            return self._own_call(node, callee, file)
        fault = self.sdk.call(dotted, node, partial(span_of, file))
        is_replaced = fault and (self.is_ever_set(called_name(node)) or self._has_alternative(dotted))
        return None if is_replaced else fault

    def _library_callee(self, written: ast.expr, callee: Value, file: SourceFile) -> str:
        if isinstance(callee, External) and callee.made_from is None:
            return callee.name
        owner = self._library_owner(written, file) if isinstance(written, ast.Attribute) else ""
        return owner and f"{owner}.{getattr(written, 'attr', '')}"

    def _own_call(self, node: ast.Call, callee: Value, file: SourceFile) -> Failure | None:
        name, leading, definition = called_name(node), 0, callee
        if isinstance(callee, Bound) and callee.keywords is None:
            definition = callee.callee
            callee, leading = callee.callee, len(callee.leading)
        elif isinstance(callee, Class) and _is_wholly_known(callee) and not callee.method("__new__"):
            if callee.is_record and "__init__" not in callee.values:
                return _record_call(node, callee, file)
            callee, leading = callee.method("__init__"), 1
        if not (isinstance(callee, Function) and isinstance(callee.node, FUNCTIONS) and _is_plain(callee)):
            return None
        failure = _misfit(node, callee.node.args, leading, name, file)
        if failure is None or name != getattr(definition.node, "name", None):
            return None
        # Another definition may take its place, on another platform or under another setting.
        home = callee.owner.node.body if callee.owner else callee.closure.module.tree.body
        rivals = (Counter(bound_by(home))[callee.name], file.derived(module_names)[name])
        return None if max(rivals) > 1 or self.is_ever_set(name) or self._has_alternative(name) else failure

    def handler(self, node: ast.FunctionDef | ast.AsyncFunctionDef, file: SourceFile) -> Fault | None:
        """A function that is handed straight to the SDK's decorator."""
        written = getattr(node.decorator_list[-1], "func", node.decorator_list[-1])
        if not isinstance(written, ast.Attribute) or not (server := self._library_owner(written, file)):
            return None
        given = node.args
        named = (*given.posonlyargs, *given.args, *given.kwonlyargs)
        # The SDK fills a context or a dependency by itself, whatever its name.
        plain = [
            it
            for it in named
            if it.arg[0] == "_" and getattr(it.annotation, "id", "") in ("str", "int", "bool")
        ]
        for stars, parameter in (("*", given.vararg), ("**", given.kwarg), *(("", it) for it in plain)):
            if parameter is None:
                continue
            fault = self.sdk.parameter(
                server, written.attr, node.name, stars + parameter.arg, span_of(file, parameter)
            )
            if fault and not self._has_alternative(server) and not self.is_ever_set(written.attr):
                return fault
        unbound = self._unbound_uri(node, file) if written.attr == "resource" else None
        is_sure = unbound and not self._has_alternative(server) and not self.is_ever_set(written.attr)
        return unbound if is_sure else None

    def _unbound_uri(self, node: ast.FunctionDef | ast.AsyncFunctionDef, file: SourceFile) -> Failure | None:
        """Every SDK compares a URI's variables with the parameters as it registers the function.

        Releases differ on a context, and an annotation that is not built in may stand for one.
        """
        plain = {
            it.arg
            for it in (*node.args.args, *node.args.kwonlyargs)
            if it.annotation is None or _PLAIN_TYPE.fullmatch(ast.unparse(it.annotation))
        }
        bindings = self._bindings.get(node, [])
        if bindings and all(
            it.unmatched_variables or plain.intersection(it.unmatched_parameters) for _, it in bindings
        ):
            place = span_of(file, node.decorator_list[-1])
            return Failure(cause="uri", owner=node.name, name=bindings[0][0], location=place)
        return None


def _is_plain(definition: Class | Function) -> bool:
    """Whether it is what its text says."""
    if not all(
        decorator_name(it) in _PLAIN_DECORATORS for it in getattr(definition.node, "decorator_list", ())
    ):
        return False
    return isinstance(definition, Function) or not (
        definition.node.keywords
        or {"__getattr__", "__getattribute__", "__init_subclass__", "__slots__"} & definition.values.keys()
        or sets_by_name(definition.module.file)
    )


def _is_wholly_known(cls: Class, *also: str) -> bool:
    return all(
        _is_plain(it) if isinstance(it, Class) else getattr(it, "name", "") in (*_PLAIN_BASES, *also)
        for it in cls.ancestry
    )


def _class_member(cls: Class, name: str, span: Span) -> Failure | None:
    own = [it for it in cls.ancestry if isinstance(it, Class)]
    if name.startswith("_") or any(name in it.values for it in own):
        return None
    names = {each for it in own for each in bound_by(it.node.body)}
    if name in names or hasattr(type, name):
        return None
    meant = similar(name, names)
    # A library's base has members of its own, so there only a slip of the pen counts.
    if cls.members is not None:
        is_missing = name.isupper()
    else:
        is_slip = meant and not name.startswith("model_") and "allow" not in spelling(cls.module.file).texts
        is_missing = _is_wholly_known(cls, *(MODEL_BASES if is_slip else ()))
    failure = Failure(cause="missing-member", owner=cls.node.name, name=name, similar=meant, location=span)
    return failure if is_missing else None


def _unknown_keyword(node: ast.Call, taken: set[str], name: str, file: SourceFile) -> Failure | None:
    for it in node.keywords:
        if it.arg and it.arg not in taken:
            meant = similar(it.arg, taken)
            return Failure(
                cause="keyword", owner=name, name=it.arg, similar=meant, location=span_of(file, it)
            )
    return None


def _record_call(node: ast.Call, cls: Class, file: SourceFile) -> Failure | None:
    if cls.method("__init__") or called_name(node) != cls.node.name:
        return None
    fields = {each for it in cls.ancestry if isinstance(it, Class) for each in bound_by(it.node.body)}
    return _unknown_keyword(node, fields, cls.node.name, file)


def _misfit(
    node: ast.Call, taken: ast.arguments, leading: int, name: str, file: SourceFile
) -> Failure | None:
    by_keyword = {it.arg for it in (*taken.args, *taken.kwonlyargs)}
    if not taken.kwarg and (failure := _unknown_keyword(node, by_keyword, name, file)):
        return failure
    keywords = {it.arg for it in node.keywords}
    if None in keywords or any(isinstance(it, ast.Starred) for it in node.args):
        return None
    places, count = [it.arg for it in (*taken.posonlyargs, *taken.args)], leading + len(node.args)
    required = places[count : len(places) - len(taken.defaults)]
    required += [
        it.arg for it, default in zip(taken.kwonlyargs, taken.kw_defaults, strict=True) if not default
    ]
    twice = keywords.intersection(places[len(taken.posonlyargs) : count])
    if twice or not keywords.issuperset(required) or (count > len(places) and not taken.vararg):
        return Failure(
            cause="arguments", owner=name, name=f"({ast.unparse(taken)})", location=span_of(file, node)
        )
    return None
