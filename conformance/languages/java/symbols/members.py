"""Chooses the methods that a call may run, and says what a library's method returns."""

from collections.abc import Sequence

from conformance.languages.java.symbols import library
from conformance.languages.java.symbols.names import Bindings, Names, Type
from conformance.languages.java.syntax.declarations import Class, Method

Arguments = Sequence[Type] | None  # None for a method reference, which fits any overload

STRING = Type("java.lang.String")
OBJECT_METHODS = {
    "getClass": Type("java.lang.Class"),
    "toString": STRING,
    "hashCode": Type("int"),
    "equals": Type("boolean"),
}
_BOXES = {"int": "Integer", "char": "Character"} | {
    name: name.title() for name in ("long", "short", "byte", "float", "double", "boolean")
}
_UNBOXED = {f"java.lang.{box}": name for name, box in _BOXES.items()}
_FINAL = {STRING.name, "[]", *_BOXES}


def methods_named(names: Names, owner: Class, name: str) -> list[Method]:
    """Declared or inherited, without those that are overridden."""
    if (known := names.overloads.get((owner, name))) is not None:
        return known
    found: dict[tuple[str, ...], Method] = {}
    for each in names.lineage(owner):
        for method in each.own_methods(name):
            bound = names.bindings(Type(owner.qualified), each) if each is not owner else {}
            signature = tuple(
                str(names.type_of(parameter, each, bound)) or each.file.quote(parameter.node)
                for parameter in method.parameters
            )
            if signature not in found or (found[signature].body is None and method.body):
                found[signature] = method
    return names.overloads.setdefault((owner, name), list(found.values()))


def applicable(names: Names, candidates: list[Method], arguments: Arguments) -> list[Method]:
    """The overloads that arity and argument types cannot rule out."""
    if arguments is None:
        return candidates
    by_arity = [
        method
        for method in candidates
        if len(method.parameters) == len(arguments)
        or (method.variadic and len(method.parameters) <= len(arguments) + 1)
    ]
    if len(by_arity) < 2:
        return by_arity
    pairs = {
        method: list(zip(arguments, _parameter_types(names, method, arguments), strict=False))
        for method in by_arity
    }
    exact = [
        method
        for method in by_arity
        if not method.variadic
        and all(given.name and str(given) == str(wanted) for given, wanted in pairs[method])
    ]
    possible = [method for method in by_arity if all(_may_fit(names, *pair) for pair in pairs[method])]
    return exact or possible or by_arity


def _parameter_types(names: Names, method: Method, arguments: Sequence[Type]) -> list[Type]:
    types = [names.type_of(each, method.owner, variables_of(names, method)) for each in method.parameters]
    if method.variadic and arguments and arguments[-1].name != "[]":
        types[-1] = types[-1].argument(0)
    return types


def _may_fit(names: Names, given: Type, wanted: Type) -> bool:
    have, want = (_UNBOXED.get(each.name, each.name) for each in (given, wanted))
    if not have or want in ("", "java.lang.Object", have):
        return True
    if have in names.classes:
        owner = names.classes[have]
        if want in names.classes:
            return names.classes[want] in names.lineage(owner)
        return want not in _FINAL
    if have in _BOXES and want in _BOXES:
        return "boolean" not in (have, want)
    if have in _FINAL:
        return want not in _FINAL and (want.startswith("java.lang.") or want == "java.io.Serializable")
    return want not in _FINAL and want not in names.classes


def variables_of(names: Names, method: Method) -> Bindings:
    """A generic method's own type variables, each standing for its bound."""
    variables = method.type_variables
    unbound = dict.fromkeys(variables, Type())
    return {name: names.type(bound, method.owner, unbound) for name, bound in variables.items()}


def implementations(names: Names, owner: Class, found: list[Method], arguments: Arguments) -> list[Method]:
    """What may run for methods found in `owner`: its own code, or that of its concrete subtypes."""
    if not names.subclasses(owner) or all(method.keywords & {"static", "private"} for method in found):
        return found
    heirs = [each for each in names.subclasses(owner) if not each.abstract]
    used = [each for each in heirs if names.may_be_built(each)]
    concrete = [
        method
        for each in (used or heirs if owner.abstract else used)
        for method in applicable(names, methods_named(names, each, found[0].name), arguments)
    ]
    return list(dict.fromkeys(concrete if owner.abstract else [*found, *concrete])) or found


def accessor_type(names: Names, owner: Class, name: str) -> Type | None:
    """The result of a method that the compiler or Lombok writes; None if there is no such method."""
    if owner.kind == "record" and name in owner.fields:
        return names.type_of(owner.fields[name], owner)
    if owner.kind == "enum":
        itself = Type(owner.qualified)
        return {
            "values": Type("[]", (itself,)),
            "valueOf": itself,
            "name": STRING,
            "ordinal": Type("int"),
        }.get(name)
    for each in names.lineage(owner):
        for field in each.fields.values():
            stem = field.name[0].upper() + field.name[1:]
            if name in (field.name, f"get{stem}", f"is{stem}", f"set{stem}", f"with{stem}"):
                marks = [*names.annotated(each, each), *names.annotated(field, each)]
                if any(mark.startswith("lombok.") for mark in marks):
                    return (
                        Type(owner.qualified)
                        if name in (f"set{stem}", f"with{stem}")
                        else names.type_of(field, each)
                    )
    if name in ("builder", "toBuilder") and any(
        mark.startswith("lombok.") for mark in names.annotated(owner, owner)
    ):
        return Type(f"{owner.qualified}.Builder")
    return None


def library_result(receiver: Type, name: str, arguments: Arguments) -> Type:
    result = library.result_of(receiver.name, name)
    if result is None and name in OBJECT_METHODS:
        return OBJECT_METHODS[name]
    result = result or library.result_of(receiver.name, "*")
    if result is None:
        return _builder_result(receiver, name)
    return _result(result, receiver, arguments or ())


def _builder_result(receiver: Type, name: str) -> Type:
    if name in ("builder", "newBuilder"):
        return Type(f"{receiver.name}.Builder")
    if receiver.name.endswith(".Builder"):
        return Type(receiver.name.removesuffix(".Builder")) if name == "build" else receiver
    return receiver if receiver.name.endswith("Builder") and not name.startswith(("build", "get")) else Type()


def _result(notation: str, receiver: Type, arguments: Sequence[Type]) -> Type:
    match notation:
        case "self":
            return receiver
        case "0" | "1":
            return receiver.argument(int(notation))
        case "given":
            return arguments[0] if arguments else Type()
        case "class":
            return next((each.argument(0) for each in arguments if each.name == "java.lang.Class"), Type())
        case "collected":
            made = arguments[0].argument(0) if len(arguments) == 1 else Type()
            return Type(made.name, receiver.arguments) if made.name.startswith("java.util.") else made
    if notation.endswith("[]"):
        return Type("[]", (Type(notation[:-2]),))
    name, _, inner = notation.removesuffix(">").partition("<")
    parts = [inner] if "<" in inner else inner.split(",")
    return Type(name, tuple(_result(each, receiver, arguments) for each in parts if each))
