"""What a dependency container does: it makes one object of each class, and hands it what it asks for."""

import re
from collections.abc import Iterable

from conformance.languages.java.interpreter.objects import Objects
from conformance.languages.java.interpreter.values import Instance, Scope, Site, Value, flagged, merged
from conformance.languages.java.syntax.declarations import Class, Declared, Method, Variable, dotted

_BEANS = {
    *("Component", "Service", "Repository", "Controller", "RestController", "Configuration"),
    *("AutoConfiguration", "SpringBootApplication", "Singleton", "ApplicationScoped", "Dependent"),
    *("Factory", "Named", "Startup", "Prototype", "Context", "Extension", "Creatable"),
}
_FACTORIES = {"Bean", "Produces", "Provides", "Singleton"}
_INJECTS = {"Inject", "Autowired", "Resource", "Reference"}
_POST_PROCESSES = ("postProcessBeforeInitialization", "postProcessAfterInitialization")
_CONDITIONS = ("Conditional", "Profile", "Requires", "IfBuild", "UnlessBuild", "LookupIf")
_GROUPS = {"List", "Set", "Collection", "Iterable", "Instance", "ObjectProvider", "Stream"}
_DEFAULT = re.compile(r"\$\{[^:{}]+:([^{}]*)\}")


def marks(declared: Declared) -> set[str]:
    return {dotted(each.get("name")).rpartition(".")[2] for each in declared.annotations}


def is_bean(run: Objects, owner: Class) -> bool:
    own = (run.names.classes.get(name) for name in run.names.annotated(owner, owner))
    found = marks(owner).union(*(marks(each) for each in own if each))
    return owner.kind in ("class", "record") and not owner.abstract and bool(found & _BEANS)


def is_factory(method: Method) -> bool:
    return bool(method.annotations) and bool(marks(method) & _FACTORIES)


def hands_itself_over(run: Objects, owner: Class) -> bool:
    """Merely to make such a bean may fill a registry."""
    early = (
        method
        for each in run.names.lineage(owner)
        for method in (*each.constructors, *each.methods)
        if method in each.constructors or "PostConstruct" in marks(method)
    )
    return any(
        node.text_of("name").startswith(("register", "add")) for it in early for node in it.node.walk()
    )


def is_conditional(*declared: Declared) -> bool:
    return any(name.startswith(_CONDITIONS) for each in declared for name in marks(each))


def implementations(run: Objects, name: str) -> list[Class]:
    run.spend(len(run.names.classes) // 20)
    return [each for each in run.names.classes.values() if not each.abstract and run.is_a(each, name)]


def beans_of(run: Objects, name: str, site: Site) -> list[Value]:
    owners = [each for each in implementations(run, name) if is_bean(run, each)]
    found = [flagged(instance(run, each), is_conditional(each)) for each in owners]
    for method in (it for each in run.names.classes.values() if each.annotations for it in each.methods):
        if is_factory(method):
            made = run.names.type(method.node.get("type"), method.owner).name
            if made == name or (made in run.names.classes and run.is_a(run.names.classes[made], name)):
                found.append(flagged(call_back(run, method), is_conditional(method, method.owner)))
    return found


def marked_beans(run: Objects) -> list[Class]:
    """Those with an annotation or a supertype of the project's own: what a scan of all beans looks for."""
    return [
        owner
        for owner in run.names.classes.values()
        if owner.annotations and is_bean(run, owner)
        if any(
            name in run.names.classes
            for it in (owner, *owner.methods)
            for name in run.names.annotated(it, owner)
        )
        or len(run.names.lineage(owner)) > 1
    ]


def post_process(run: Objects, owner: Class) -> None:
    """Shows the beans to a Spring `BeanPostProcessor`."""
    for method in (each for each in owner.methods if each.name in _POST_PROCESSES):
        site, this = Site(method.identifier, Scope(owner)), instance(run, owner)
        for each in marked_beans(run) if isinstance(this.data, Instance) else ():
            with run.perhaps(is_conditional(each)):
                run.run(method, this, [instance(run, each), site.opaque()], site)


def bean_of(run: Objects, name: str, site: Site) -> Value:
    if name and (found := beans_of(run, name, site)):
        return merged(found, site)
    owner = run.names.classes.get(name)
    return (
        instance(run, owner)
        if owner
        and owner.kind == "class"
        and not owner.abstract
        and marks(owner) <= _BEANS
        and is_stateless(owner)
        else site.opaque(name)
    )


def is_stateless(owner: Class) -> bool:
    """Whoever makes it, its constructor leaves it the same: no setter is waiting to be called."""
    return all("final" in each.keywords or each.annotations or each.value for each in owner.fields.values())


def _injected(run: Objects, point: Variable, owner: Class) -> Value:
    site, wanted = Site(point.identifier, Scope(owner)), run.names.type_of(point, owner)
    for each in point.annotations:
        if dotted(each.get("name")).endswith("Value") and (given := each.inside("arguments")):
            found = _DEFAULT.fullmatch(str(run.constants.of(given[0], owner)))
            is_text = wanted.simple_name == "String"
            return Value(found[1], site, setting=True) if found and is_text else site.opaque()
    element = wanted.arguments[-1].name if wanted.arguments else ""
    if wanted.name == "[]" or wanted.simple_name in _GROUPS | {"Map"}:
        if not element or element.startswith("java.") or not (beans := beans_of(run, element, site)):
            return site.opaque(wanted.name)
        if wanted.simple_name == "ObjectProvider":
            return run.items(site, beans, "optional")
        if wanted.simple_name == "Map":
            return run.table(site, ((site.opaque(), each) for each in beans))
        return run.items(site, beans, "array" if wanted.name == "[]" else "list")
    return site.opaque(wanted.name) if wanted.name.startswith("java.") else bean_of(run, wanted.name, site)


def _arguments(run: Objects, points: Iterable[Variable], owner: Class) -> list[Value]:
    return [_injected(run, each, owner) for each in points]


def instance(run: Objects, owner: Class) -> Value:
    if owner not in run.singletons and owner in run.built and not is_bean(run, owner):
        return run.built[owner]  # the project made it, and handed it to the host
    if owner not in run.singletons:
        site = Site(owner.identifier, Scope(owner))
        run.singletons[owner] = site.opaque(owner.qualified)  # a cycle ends here
        with run.surely():
            run.bounded(owner.node, site, [], lambda: _make(run, owner, site))
    return run.singletons[owner]


def _make(run: Objects, owner: Class, site: Site) -> Value:
    chosen = max(
        owner.constructors, key=lambda it: (bool(marks(it) & _INJECTS), len(it.parameters)), default=None
    )
    points = chosen.parameters if chosen else next(filter(None, run.generated_parameters(owner)[:1]), [])
    this = run.singletons[owner] = run.construct(owner, _arguments(run, points, owner), site)
    lineage = run.names.lineage(owner)[::-1]
    for each in lineage:
        for field in each.fields.values():
            if marks(field) & {*_INJECTS, "Value"}:
                run.set_field(this.data, field.name, _injected(run, field, each))
            elif "ConfigurationProperties" in marks(each) and (usual := this.data.get(field.name)):
                run.set_field(this.data, field.name, _configured(usual))
    for method in (it for each in lineage for it in each.methods):
        if _is_set_up(method):
            with run.perhaps(is_conditional(owner)):
                run.run(method, this, _arguments(run, method.parameters, method.owner), site)
    return this


def _is_set_up(method: Method) -> bool:
    return bool(marks(method) & {*_INJECTS, "PostConstruct"}) or method.name == "afterPropertiesSet"


def _configured(usual: Value) -> Value:
    return (
        Value(usual.data, usual.site, setting=True)
        if isinstance(usual.data, str | int)
        else usual.site.opaque()
    )


def call_back(run: Objects, method: Method, owner: Class | None = None) -> Value:
    """Calls a method once, as a container or a host would."""
    owner = owner or method.owner
    if (method, owner) not in run.singletons:
        site = Site(method.identifier, Scope(owner, method))
        run.singletons[method, owner] = site.opaque()

        def work() -> Value:
            this = None if "static" in method.keywords else instance(run, owner)
            if _is_set_up(method):
                return site.opaque()  # it ran when the object was made
            if method in method.owner.constructors or (this and not isinstance(this.data, Instance)):
                return site.opaque()
            given = _arguments(run, method.parameters, method.owner)
            with run.perhaps(is_conditional(method, owner)):
                return run.run(method, this, given, site)

        run.singletons[method, owner] = run.bounded(method.identifier, site, [], work)
    return run.singletons[method, owner]
