"""Reflection over the project's own classes and annotations, ServiceLoader, and class path scanners."""

from typing import Any

from msgspec import Struct

from conformance.languages.java.interpreter.beans import bean_of, beans_of, implementations, marked_beans
from conformance.languages.java.interpreter.objects import Objects
from conformance.languages.java.interpreter.values import (
    Call,
    Instance,
    Items,
    Mark,
    Member,
    Scope,
    Site,
    TypeName,
    Value,
)
from conformance.languages.java.syntax.declarations import Class, Declared, Method, dotted

_FINDS_MARK = {"getAnnotation", "getDeclaredAnnotation", "isAnnotationPresent"}
_OBJECT = "java.lang.Object"
_PROVIDER = "java.util.ServiceLoader.Provider"
_MODIFIERS = {"isStatic": "static", "isPublic": "public", "isAbstract": "abstract", "isPrivate": "private"}
_JAVA_TYPES = {"getType", "getReturnType"}


def answer(run: Objects, call: Call) -> Value | None:
    data, site = call.receiver.data, call.site
    if isinstance(data, Mark):
        return _attribute(run, data, call.name)
    if isinstance(data, Member):
        return _marked(run, call, data.declared, data.owner) or _member(run, call, data)
    if isinstance(data, TypeName) and data.literal:
        return _class(run, call, data)
    if isinstance(data, Instance) and data.type == _PROVIDER:
        return data.get(call.name)
    match call.name, call.given:
        case "load", [TypeName(name), *_] if call.type == "java.util.ServiceLoader":
            return _services(run, call, name)
        case "forName", [str(name), *_] if name.replace("$", ".") in run.names.classes:
            return site.of(TypeName(name.replace("$", "."), True))
        case "findAnnotation" | "findMergedAnnotation", [Member(owner, declared), TypeName()]:
            return _marked(
                run, Call(site, "getAnnotation", call.receiver, call.arguments[1:]), declared, owner
            )
        case "getTargetClass" | "ultimateTargetClass" | "getUserClass", [Instance(type=name)]:
            return site.of(TypeName(name, True))
        case name, [Member(_, declared)] if name in _MODIFIERS:
            return site.of(_MODIFIERS[name] in declared.keywords)
        case "getBean" | "getInstance" | "make", [TypeName(name), *_] if name in run.names.classes:
            return bean_of(run, name, site)
        case "getBeansOfType", [TypeName(name)] if name in run.names.classes:
            return run.table(site, ((site.of(it.data.type), it) for it in beans_of(run, name, site)))
        case "getBeansWithAnnotation" | "getTypesAnnotatedWith", [TypeName(name)] if (
            name in run.names.classes
        ):
            marked = [
                it.qualified for it in run.names.classes.values() if name in run.names.annotated(it, it)
            ]
            if call.name == "getBeansWithAnnotation":
                return run.table(site, ((site.of(it), bean_of(run, it, site)) for it in marked))
            return run.items(site, (Value(TypeName(it, True), site, maybe=True) for it in marked))
        case "getBeanDefinitionNames", []:
            return run.items(site, (site.of(_BeanName(it.qualified)) for it in marked_beans(run)), "array")
        case "getBean", [_BeanName(name), *_]:
            return bean_of(run, name, site)
        case "getType", [_BeanName(name), *_]:
            return site.of(TypeName(name, True))
        case "getUserClass", [TypeName()]:
            return call.arguments[0]
        case "findAnnotation" | "findMergedAnnotation", [TypeName(name), TypeName()] if (
            name in run.names.classes
        ):
            owner = run.names.classes[name]
            return _marked(run, Call(site, "getAnnotation", call.receiver, call.arguments[1:]), owner, owner)
        case "doWithMethods" | "getAllDeclaredMethods" | "getUniqueDeclaredMethods", [TypeName(name), *rest]:
            lineage = run.names.lineage(run.names.classes[name])
            methods = run.items(site, (site.of(Member(each, it)) for each in lineage for it in each.methods))
            for function in call.arguments[2:] if rest else ():
                methods = run.library(Call(site, "filter", methods, [function]))
            return run.library(Call(site, "forEach", methods, call.arguments[1:2])) if rest else methods
        case "lookup" | "lookupAll" | "getInstances", [TypeName(name)] if _asks_for_extensions(
            run, call, name
        ):
            made = (bean_of(run, it.qualified, site) for it in implementations(run, name))
            return run.items(site, (Value(it.data, it.site, maybe=True) for it in made))
        case "getSubTypesOf" | "getClassesImplementing", [TypeName(name)] if name in run.names.classes:
            # Which packages are scanned is not worked out.
            found = implementations(run, name)
            return run.items(site, (Value(TypeName(it.qualified, True), site, maybe=True) for it in found))
    return None


class _BeanName(Struct, frozen=True):
    """Stands for the name of the bean of that class."""

    owner: str


def _asks_for_extensions(run: Objects, call: Call, name: str) -> bool:
    is_registry = call.type.endswith((".ExtensionList", ".ClassSearcher")) or call.name == "lookupAll"
    return is_registry and name in run.names.classes


def provided(run: Objects, call: Call) -> Value | None:
    """`ServiceLoader.stream()` gives providers, where its iterator gives the services."""
    if call.name != "stream" or getattr(call.receiver.data, "kind", "") != "services":
        return None
    providers = []
    for each in run.elements(call.receiver):
        made = Instance(_PROVIDER, run.clock)
        run.set_field(made, "get", each)
        providers.append(Value(made, each.site, each.maybe))
    return run.items(call.site, providers, "stream")


def _spread(given: list[Value]) -> list[Value]:
    only = given[0].data if len(given) == 1 else None
    return only.values if isinstance(only, Items) and only.kind == "array" else given


def _services(run: Objects, call: Call, name: str) -> Value | None:
    listing = run.resource(f"META-INF/services/{name}")
    if listing is None:
        found = implementations(run, name)
        names = [
            it.qualified
            for it in found
            if any(m.endswith(".AutoService") for m in run.names.annotated(it, it))
        ]
        if not names:
            return None
    else:
        names = [
            it for line in listing.splitlines() if (it := line.partition("#")[0].strip().replace("$", "."))
        ]
    owners = map(run.names.classes.get, dict.fromkeys(names))
    made = [run.construct(each, [], call.site) if each else call.site.opaque() for each in owners]
    return run.items(call.site, made, "services")


def _marked(run: Objects, call: Call, declared: Declared, owner: Class) -> Value | None:
    if call.name not in _FINDS_MARK or not isinstance(wanted := call.given[0], TypeName):
        return None
    node, kind = run.names.annotated(declared, owner).get(wanted.name), run.names.classes.get(wanted.name)
    if kind and not any(it.text == "RUNTIME" for each in kind.annotations for it in each.walk()):
        node = None  # the class file does not keep it for reflection
    return call.site.of(
        node is not None if call.name == "isAnnotationPresent" else node and Mark(owner, node)
    )


def _attribute(run: Objects, mark: Mark, name: str) -> Value | None:
    kind = run.names.classes.get(run.names.resolve(dotted(mark.node.get("name")), mark.owner))
    elements = (each for each in (kind.node.inside("body") if kind else ()) if each.text_of("name") == name)
    element = next(elements, None)
    written = {
        it.text_of("key") or "value": it.get("value") if it.get("key") else it
        for it in mark.node.inside("arguments")
    }
    if node := written.get(name):
        scope = Scope(mark.owner)
    elif kind and element and (node := element.get("value")):
        scope = Scope(kind)
    else:
        return None
    is_listed = node.kind == "element_value_array_initializer"
    site = Site(node, scope)
    values = [
        Site(each, scope).of(Mark(scope.owner, each))
        if each.kind.endswith("annotation")
        else run.evaluate(each, scope)
        for each in (node.children if is_listed else [node])
    ]
    is_array = is_listed or (element and element.of_kind("array_type"))
    return run.items(site, values, "array") if is_array else values[0]


def _class(run: Objects, call: Call, data: TypeName) -> Value | None:
    site, owner = call.site, run.names.classes.get(data.name)
    match call.name, call.given:
        case "getSimpleName", [] if data.name and "$" not in data.name:
            return site.of(data.name.rpartition(".")[2])
        case "getName", [] if data.name:
            outermost = owner.enclosing()[-1].qualified if owner else data.name
            return site.of(outermost + data.name.removeprefix(outermost).replace(".", "$"))
        case "equals", [TypeName() as other]:
            return site.of(data == other)
        case "getSuperclass", [] if data.name == _OBJECT:
            return site.of(None)
        case "getDeclaredMethods" | "getDeclaredFields" | "getInterfaces", [] if data.name == _OBJECT:
            return run.items(site, [], "array")  # none of them is the project's
        case "cast", [_]:
            return call.arguments[0]
        case "isInstance", [Instance(owner=Class() as made)]:
            return site.of(run.is_a(made, data.name))
        case "isAssignableFrom", [TypeName(name)] if name in run.names.classes:
            return site.of(run.is_a(run.names.classes[name], data.name))
        case "isEnum" | "isInterface" | "isRecord", [] if owner or data.name.startswith("java.lang."):
            return site.of(owner is not None and owner.kind == call.name[2:].lower())
    return (_marked(run, call, owner, owner) or _declared(run, call, owner)) if owner else None


def _declared(run: Objects, call: Call, owner: Class) -> Value | None:
    site = call.site
    members: list[Any]
    match call.name:
        case "getDeclaredMethods":
            members = owner.methods
        case "getMethods":
            public: dict[tuple[str, int], Method] = {}
            for each in (it for parent in run.names.lineage(owner) for it in parent.methods):
                if "public" in each.keywords or each.owner.kind == "interface":
                    public.setdefault((each.name, len(each.parameters)), each)
            members = list(public.values())
        case "getDeclaredFields" | "getRecordComponents":
            members = list(owner.fields.values())
        case "getEnumConstants":
            return run.items(site, run.constants_of(owner), "array")
        case "getConstructor" | "getDeclaredConstructor" | "asSubclass":
            return call.receiver  # only `newInstance` is asked of it
        case "newInstance":
            return run.construct(owner, _spread(call.arguments), site)
        case "getModifiers":
            return site.of(Member(owner, owner))
        case "getInterfaces":
            parents = (run.names.classes.get(each.name) for each in run.names.supertypes(owner))
            found = (TypeName(it.qualified, True) for it in parents if it and it.kind == "interface")
            return run.items(site, map(site.of, found), "array")
        case "getSuperclass":
            parent = run.parent_of(owner)
            return site.of(TypeName(parent.qualified if parent else _OBJECT, True))
        case _:
            return None
    return run.items(site, (site.of(Member(getattr(it, "owner", owner), it)) for it in members), "array")


def _member(run: Objects, call: Call, member: Member) -> Value | None:
    declared, site = member.declared, call.site
    match call.name:
        case "getName":
            return Site(declared.identifier, Scope(member.owner)).of(declared.name)
        case "getModifiers":
            return call.receiver
        case "isSynthetic" | "isBridge":
            return site.of(False)
        case "getDeclaringClass":
            return site.of(TypeName(member.owner.qualified, True))
        case name if (
            name in _JAVA_TYPES and (type_ := run.names.type(declared.node.get("type"), member.owner)).name
        ):
            return site.of(TypeName(type_.name, True))
    if not isinstance(declared, Method):
        return None
    match call.name:
        case "getParameters":
            return run.items(site, (site.of(Member(member.owner, it)) for it in declared.parameters), "array")
        case "getParameterCount":
            return site.of(len(declared.parameters))
        case "invoke" if isinstance(call.given[0], Instance) or "static" in declared.keywords:
            return run.run(declared, call.arguments[0], _spread(call.arguments[1:]), site)
    return None
