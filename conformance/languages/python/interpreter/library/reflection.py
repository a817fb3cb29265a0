"""Code that looks at code: wrappers, signatures, module scans."""

import ast
import inspect
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from conformance.languages.python.interpreter.core import Interpreter
from conformance.languages.python.interpreter.imports import import_by_name
from conformance.languages.python.interpreter.library.builtin import copy_with, first
from conformance.languages.python.interpreter.library.files import folder_in_tree, name_in_tree
from conformance.languages.python.interpreter.objects import Library
from conformance.languages.python.interpreter.values import (
    ABSENT,
    OPAQUE,
    Arguments,
    Bound,
    Class,
    External,
    Function,
    Instance,
    Module,
    Native,
    Opaque,
    Subscripted,
    Value,
    is_complete,
    same_origin,
    traced,
)

library = Library()

_PARAMETER, _SIGNATURE = "inspect.Parameter", "inspect.Signature"
_KINDS = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD", "VAR_POSITIONAL", "KEYWORD_ONLY", "VAR_KEYWORD")
_WRAPPERS = (Function, Instance)
_UNIONS = ("typing.Union", "typing.Optional")  # how they are nested depends on the Python version
EMPTY = Instance(0, External("inspect._empty"))
library.constants |= {f"{_PARAMETER}.{kind}": kind for kind in _KINDS}
library.constants |= dict.fromkeys((f"{_PARAMETER}.empty", f"{_SIGNATURE}.empty", "inspect._empty"), EMPTY)
for _name, _constant in (*zip(_KINDS, _KINDS, strict=True), ("empty", EMPTY)):
    library.properties[f"{_PARAMETER}.{_name}"] = lambda interpreter, instance, constant=_constant: constant  # type: ignore[misc]


@library.model("functools.wraps")
def _wraps(interpreter: Interpreter, call: Arguments) -> Value:
    return Native(lambda inner: _update_wrapper(interpreter, inner.replaced([first(inner), first(call)])))


@library.model("functools.update_wrapper")
def _update_wrapper(interpreter: Interpreter, call: Arguments) -> Value:
    wrapper, wrapped = first(call), call.get(1, "wrapped")
    if isinstance(wrapper, Bound):
        return OPAQUE
    if isinstance(wrapper, _WRAPPERS):
        if isinstance(wrapped, Function):
            wrapper.values.update(wrapped.values)
        for name in ("__name__", "__doc__", "__module__"):
            wrapper.values[name] = interpreter.attribute(wrapped, name)
        wrapper.values["__wrapped__"] = wrapped
    return wrapper


def running(value: Value) -> Function | None:
    """The function that does the work: `wraps` may only lend it another's name and docstring."""
    return unwrapped(value, stops_at=_only_borrows)


def _only_borrows(value: Value) -> bool:
    """No decorator made it, and it spells its parameters out."""
    if not isinstance(value, Function) or value.closure.function:
        return False
    return not (value.node.args.vararg or value.node.args.kwarg)


def unwrapped(value: Value, stops_at: Callable[[Value], bool] = lambda wrapper: False) -> Function | None:
    """The function that the author wrote, under its wrappers."""
    for _ in range(64):
        if isinstance(value, _WRAPPERS) and "__wrapped__" in value.values and not stops_at(value):
            value = value.values["__wrapped__"]
        elif isinstance(value, Bound):
            value = value.callee
        elif isinstance(value, Instance) and isinstance(value.cls, Class):
            value = next(
                (
                    it.values["__call__"]
                    for it in value.cls.ancestry
                    if "__call__" in getattr(it, "values", ())
                ),
                None,
            )
        else:
            break
    return value if isinstance(value, Function) else None


def parameters_of(interpreter: Interpreter, value: Value, depth: int = 0) -> list[dict[str, Value]] | None:
    """As `inspect.signature` sees them: name, kind, default and annotation. None when not known."""
    if depth > 64:
        return None
    if isinstance(value, Bound):
        inner = parameters_of(interpreter, value.callee, depth + 1)
        if inner is None:
            return None
        bound = [it for it in inner[: len(value.leading)] if it["kind"] != "VAR_POSITIONAL"]
        fixed = value.keywords or {}
        return [it | {"default": fixed.get(it["name"], it["default"])} for it in inner[len(bound) :]]
    if not isinstance(value, _WRAPPERS):
        return None
    if "__signature__" in value.values:
        declared = interpreter.attribute(value.values["__signature__"], "parameters")
        known = isinstance(declared, dict) and is_complete(declared)
        known = known and all(map(_is_parameter, declared.values()))
        return [dict(it.values) for it in declared.values()] if known else None
    if "__wrapped__" in value.values:
        return parameters_of(interpreter, value.values["__wrapped__"], depth + 1)
    if isinstance(value, Instance):
        return parameters_of(interpreter, interpreter.special(value, "__call__"), depth + 1)
    given, annotations = value.node.args, interpreter.attribute(value, "__annotations__")
    groups: tuple[Sequence[ast.arg | None], ...] = (
        given.posonlyargs,
        given.args,
        [given.vararg],
        given.kwonlyargs,
        [given.kwarg],
    )
    return [
        {
            "name": traced(it.arg, it, value.file, "identifier"),
            "kind": kind,
            "default": value.defaults.get(it.arg, EMPTY),
            "annotation": annotations.get(it.arg, EMPTY) if isinstance(annotations, dict) else OPAQUE,
        }
        for kind, group in zip(_KINDS, groups, strict=True)
        for it in group
        if it
    ]


def result_of(interpreter: Interpreter, value: Value) -> Value:
    """The return annotation that `inspect.signature` sees."""
    function = unwrapped(value)
    for holder in (value, function):
        if isinstance(holder, _WRAPPERS) and "__signature__" in holder.values:
            return interpreter.attribute(holder.values["__signature__"], "return_annotation")
    if function is None:
        return OPAQUE
    annotations = interpreter.attribute(function, "__annotations__")
    return annotations.get("return", EMPTY) if isinstance(annotations, dict) else OPAQUE


def _parameter(interpreter: Interpreter, fields: dict[str, Value]) -> Instance:
    parameter = Instance(interpreter.machine.clock, External(_PARAMETER))
    parameter.values = fields
    return parameter


def _is_parameter(value: Value) -> bool:
    return (
        isinstance(value, Instance)
        and value.is_a(_PARAMETER)
        and isinstance(value.values.get("name"), str)
        and isinstance(value.values.get("kind"), str | Opaque)
        and value.values.keys() >= {"default", "annotation"}
    )


@library.model(_PARAMETER)
def _new_parameter(interpreter: Interpreter, call: Arguments) -> Value:
    optional = {name: call.get(None, name, EMPTY) for name in ("default", "annotation")}
    return _parameter(interpreter, {"name": call.get(0, "name"), "kind": call.get(1, "kind"), **optional})


library.models[f"{_PARAMETER}.replace"] = copy_with


@library.model(_SIGNATURE)
def _new_signature(interpreter: Interpreter, call: Arguments) -> Value:
    parameters = interpreter.elements(call.get(0, "parameters") or ())
    if not all(map(_is_parameter, parameters)):
        return OPAQUE
    signature = Instance(interpreter.machine.clock, External(_SIGNATURE))
    signature.values["parameters"] = {it.values["name"]: it for it in parameters}
    signature.values["return_annotation"] = call.get(None, "return_annotation", EMPTY)
    return signature


@library.model(f"{_SIGNATURE}.replace")
def _replace_signature(interpreter: Interpreter, call: Arguments) -> Value:
    parameters = interpreter.attribute(first(call), "parameters")
    kept = {
        "parameters": list(parameters.values()) if isinstance(parameters, dict) else OPAQUE,
        "return_annotation": interpreter.attribute(first(call), "return_annotation"),
    }
    return OPAQUE if call.is_open else _new_signature(interpreter, call.replaced([], kept | call.keywords))


@library.model("inspect.signature")
def _signature(interpreter: Interpreter, call: Arguments) -> Value:
    parameters = parameters_of(interpreter, first(call))
    if parameters is None:
        return OPAQUE
    given = [_parameter(interpreter, fields) for fields in parameters]
    result = result_of(interpreter, first(call))
    return _new_signature(interpreter, call.replaced([given], {"return_annotation": result}))


@library.model("typing.get_type_hints")
def _type_hints(interpreter: Interpreter, call: Arguments) -> Value:
    function = unwrapped(first(call))
    hints = interpreter.attribute(function, "__annotations__") if function else OPAQUE
    if not isinstance(hints, dict):
        return OPAQUE
    keeps_extras = call.get(3, "include_extras") is True
    return {name: it if keeps_extras else bare_hint(it) for name, it in hints.items()}


def bare_hint(hint: Value) -> Value:
    """The type without `Annotated`, at any depth."""
    if not isinstance(hint, Subscripted):
        return hint
    if getattr(hint.origin, "name", "") == "typing.Annotated" and hint.items:
        return bare_hint(hint.items[0])
    return Subscripted(hint.origin, tuple(map(bare_hint, hint.items)))


@library.model("inspect.getdoc")
def get_doc(interpreter: Interpreter, call: Arguments) -> Value:
    doc = interpreter.attribute(first(call), "__doc__", None)
    function = unwrapped(first(call))
    if doc is None and function and function.owner:  # a method inherits its docstring
        overridden = (
            base.values.get(function.name) for base in function.owner.ancestry[1:] if isinstance(base, Class)
        )
        doc = next(filter(None, (interpreter.attribute(it, "__doc__") for it in overridden if it)), None)
    return same_origin(inspect.cleandoc(doc), doc) if isinstance(doc, str) else doc


@library.model("typing.get_args")
def _get_args(interpreter: Interpreter, call: Arguments) -> Value:
    annotation = first(call)
    if not isinstance(annotation, Subscripted):
        return () if _is_plain_type(annotation) else OPAQUE
    is_union = isinstance(annotation.origin, External) and annotation.origin.name in _UNIONS
    return OPAQUE if is_union else annotation.items


@library.model("typing.get_origin")
def _get_origin(interpreter: Interpreter, call: Arguments) -> Value:
    annotation = first(call)
    if not isinstance(annotation, Subscripted):
        return None if _is_plain_type(annotation) else OPAQUE
    name = getattr(annotation.origin, "name", "")
    is_itself = name.startswith("builtins.") or name in ("typing.Annotated", "typing.Literal")
    return annotation.origin if is_itself else OPAQUE


def _is_plain_type(annotation: Value) -> bool:
    is_builtin = isinstance(annotation, External) and annotation.name.startswith("builtins.")
    return is_builtin or isinstance(annotation, Class) or annotation is EMPTY


def _test(name: str, interpreter: Interpreter, call: Arguments) -> Value:
    value = first(call)
    if isinstance(value, Opaque):
        return OPAQUE
    is_method = isinstance(value, Bound) and value.keywords is None and isinstance(value.callee, Function)
    function = value.callee if isinstance(value, Bound) else value
    return {
        "isfunction": isinstance(value, Function),
        "ismethod": is_method,
        "isroutine": is_method or isinstance(value, Function),
        "isclass": isinstance(value, Class),
        "ismodule": isinstance(value, Module),
        "iscoroutinefunction": isinstance(function, Function)
        and isinstance(function.node, ast.AsyncFunctionDef),
    }[name]


for _name in ("isfunction", "ismethod", "isroutine", "isclass", "ismodule", "iscoroutinefunction"):
    library.models[f"inspect.{_name}"] = partial(_test, _name)
library.aliases["asyncio.iscoroutinefunction"] = "inspect.iscoroutinefunction"


@library.model("abc.abstractmethod")
def _abstract(interpreter: Interpreter, call: Arguments) -> Value:
    interpreter.set_attribute(first(call), "__isabstractmethod__", True)
    return first(call)


@library.model("inspect.isabstract")
def _is_abstract(interpreter: Interpreter, call: Arguments) -> Value:
    cls = first(call)
    if not isinstance(cls, Class):
        return OPAQUE if isinstance(cls, Opaque) else False
    classes = (it for it in reversed(cls.ancestry) if isinstance(it, Class))
    members = {name: it for base in classes for name, it in base.values.items()}
    if not any(isinstance(it, Function) and "__isabstractmethod__" in it.values for it in members.values()):
        return False
    return cls.inherits("abc.ABC") or OPAQUE


@library.model("inspect.getmodule")
def _get_module(interpreter: Interpreter, call: Arguments) -> Value:
    value = first(call)
    if isinstance(value, Class):
        return value.module
    function = unwrapped(value)
    return function.closure.module if function else OPAQUE


@library.model("types.MethodType")
def _method(interpreter: Interpreter, call: Arguments) -> Value:
    return Bound(first(call), (call.get(1, "", OPAQUE),)) if isinstance(first(call), Function) else OPAQUE


@library.model("builtins.vars")
def _vars(interpreter: Interpreter, call: Arguments) -> Value:
    owner = first(call)
    if not isinstance(owner, Module | Class | Instance) or getattr(owner, "broken", False):
        return OPAQUE
    return {name: interpreter.load(owner, name) for name in list(owner.values)}


@library.model("builtins.dir")
def _dir(interpreter: Interpreter, call: Arguments) -> Value:
    owner = first(call)
    if not isinstance(_vars(interpreter, call), dict):
        return OPAQUE
    cls = owner.cls if isinstance(owner, Instance) else owner
    holders = [owner, *(base for base in getattr(cls, "ancestry", ()) if isinstance(base, Class))]
    names = {name for holder in holders for name in holder.values}
    return sorted(names) if all(isinstance(name, str) for name in names) else OPAQUE


@library.model("inspect.getmembers")
def _getmembers(interpreter: Interpreter, call: Arguments) -> Value:
    names, predicate = _dir(interpreter, call), call.get(1, "predicate")
    if not isinstance(names, list):
        return OPAQUE
    members = [(name, interpreter.attribute(first(call), name)) for name in names]
    if predicate is None:
        return members
    # What a library defines is none of the project's tools.
    return [it for it in members if interpreter.truth(interpreter.call(predicate, call.replaced([it[1]])))]


@library.model("importlib.import_module")
def _import_module(interpreter: Interpreter, call: Arguments) -> Value:
    name, package = call.get(0, "name"), call.get(1, "package")
    if isinstance(name, str) and name.startswith("."):
        dots = len(name) - len(name.lstrip("."))
        parts = package.split(".") if isinstance(package, str) else []
        name = ".".join([*parts[: len(parts) - dots + 1], name[dots:]]).rstrip(".") if parts else OPAQUE
    if not isinstance(name, str):
        interpreter.lost_an_import = True
        return OPAQUE
    return import_by_name(interpreter, name, call)


@library.model("builtins.__import__")
def _dunder_import(interpreter: Interpreter, call: Arguments) -> Value:
    module = _import_module(interpreter, call.replaced([first(call)]))
    if call.get(3, "fromlist") or not isinstance(first(call), str):
        return module
    return interpreter.imported(first(call).partition(".")[0], call.file)


@library.model("importlib.util.spec_from_file_location")
def _file_spec(interpreter: Interpreter, call: Arguments) -> Value:
    name = name_in_tree(call.get(1, "location"))
    file = interpreter.layout.tree.find(name) if name else None
    if file is None:
        interpreter.lost_an_import = True
        return OPAQUE
    spec = Instance(interpreter.machine.clock, External("importlib.machinery.ModuleSpec"))
    spec.state = interpreter.module_of(file)
    spec.values["loader"] = spec
    return spec


@library.model("importlib.util.module_from_spec")
def _module_from_spec(interpreter: Interpreter, call: Arguments) -> Value:
    module = getattr(first(call), "state", None)
    return module if isinstance(module, Module) else OPAQUE


class _ModuleInfo(tuple[Value, str, bool]):
    """A named tuple, as `pkgutil` gives."""

    field_names = ("module_finder", "name", "ispkg")


def _scan(interpreter: Interpreter, folder: str, prefix: str, deep: bool) -> Iterator[_ModuleInfo]:
    for entry in interpreter.layout.names_in(folder):
        is_package = entry.endswith("/")
        name = entry.removesuffix("/").removesuffix(".py")
        place = interpreter.layout.child(folder, name)
        if name != "__init__" and place and place.file:
            yield _ModuleInfo((OPAQUE, prefix + name, is_package))
            if is_package and deep:
                yield from _scan(interpreter, folder + entry, f"{prefix}{name}.", deep)


def _modules(deep: bool, interpreter: Interpreter, call: Arguments) -> Value:
    folders = [folder_in_tree(path) for path in interpreter.elements(call.get(0, "path", ABSENT))]
    prefix = call.get(1, "prefix", "")
    if None in folders or not isinstance(prefix, str):
        return OPAQUE
    return [info for folder in folders for info in _scan(interpreter, folder or "", prefix, deep)]


library.models |= {
    "pkgutil.iter_modules": partial(_modules, False),
    "pkgutil.walk_packages": partial(_modules, True),
}
