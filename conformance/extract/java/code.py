"""The units and functions that a server's adapters reach."""

from collections import defaultdict, deque
from collections.abc import Iterator

from msgspec.structs import replace

from conformance.extract.java.bodies import Body
from conformance.extract.java.calls import INITIALISER, Calls, Site, Target
from conformance.extract.java.declarations import Class, Method
from conformance.extract.java.framework import Declaration, Sources
from conformance.extract.java.loggers import Console
from conformance.model.code import Call, Code, Function, Unit

_EE = ("jakarta", "javax")
_RUN_AT_START = {"io.quarkus.runtime.Startup", *(f"{ee}.annotation.PostConstruct" for ee in _EE)}
_OBSERVES = {f"{ee}.enterprise.event.Observes" for ee in _EE}
_START_EVENTS = {"io.quarkus.runtime.StartupEvent", "jakarta.enterprise.event.Startup"}
_INITIALIZED = {f"{ee}.enterprise.context.Initialized" for ee in _EE}
_INJECT = {"org.springframework.beans.factory.annotation.Autowired", *(f"{ee}.inject.Inject" for ee in _EE)}
_PRODUCES = {
    "org.springframework.context.annotation.Bean",
    *(f"{ee}.enterprise.inject.Produces" for ee in _EE),
}
_SPRING_CALLBACKS = {
    "afterPropertiesSet": {"org.springframework.beans.factory.InitializingBean"},
    "run": {f"org.springframework.boot.{name}Runner" for name in ("CommandLine", "Application")},
}
_SPRING_LISTENER = "org.springframework.context.event.EventListener"
_SPRING_START_EVENTS = {"ApplicationReadyEvent", "ApplicationStartedEvent", "ContextRefreshedEvent"}
_METHODLESS = {"java.io.Serializable", "java.lang.Cloneable"}


def read_code(sources: Sources, declared: list[Declaration]) -> Code:
    graph, adapters = _Graph(sources), {each.adapter for each in declared}
    code = graph.reached_from([Target.of(each.method) for each in declared], adapters)
    return replace(code, whole=_Whole(graph, sources, adapters))


class _Whole:
    """The code of the whole module, which few checks need."""

    def __init__(self, graph: "_Graph", sources: Sources, adapters: set[Class]) -> None:
        self._graph = graph
        self._sources = sources
        self._adapters = adapters

    def __iter__(self) -> Iterator[Code]:
        starts = [
            target
            for owner in self._sources.classes
            for target in (Target(owner, INITIALISER), *map(Target.of, owner.methods))
        ]
        yield self._graph.reached_from(starts, self._adapters)


class _Graph:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._names = sources.names
        self._console = Console(sources)
        self._producers: dict[str, list[Method]] = defaultdict(list)
        for owner in self._names.classes.values():
            for method in owner.methods:
                if self._marks(method) & _PRODUCES:
                    self._producers[self._names.type(method.node.get("type"), owner).name].append(method)

    def reached_from(self, starts: list[Target], adapters: set[Class]) -> Code:
        units: dict[str, Unit] = {}
        functions: dict[str, Function] = {}
        pending = deque(starts)
        while pending:
            target = pending.popleft()
            owner = target.owner
            if owner.qualified not in units:
                location = owner.file.span(owner.identifier)
                units[owner.qualified] = Unit(name=owner.name, location=location, adapter=owner in adapters)
                pending += self._initialisers(owner)
            if target.key not in functions:
                calls = self._calls(target)
                pending += calls.targets
                functions[target.key] = Function(
                    name=self._shown(target),
                    unit=owner.qualified,
                    location=owner.file.span((target.method or owner).identifier),
                    calls=tuple(map(self._marked, calls.found)),
                    initialiser=self._initialises(target.method)
                    if target.method
                    else target.name == INITIALISER,
                )
        return Code(units, functions)

    def _marked(self, call: Call) -> Call:
        use = self._console.use(call.callee)
        return replace(call, stdout=use) if use else call

    @staticmethod
    def _shown(target: Target) -> str:
        if target.method in target.owner.constructors:
            return f"new {target.owner.name}"
        return target.owner.name if target.name == INITIALISER else f"{target.owner.name}.{target.name}"

    def _marks(self, method: Method) -> set[str]:
        return set(self._names.annotated(method, method.owner))

    def _initialisers(self, owner: Class) -> list[Target]:
        written = [each for each in (*owner.constructors, *owner.methods) if self._initialises(each)]
        return [Target(owner, INITIALISER), *map(Target.of, written)]

    def _initialises(self, method: Method) -> bool:
        if method.node.kind != "method_declaration" or self._marks(method) & (_RUN_AT_START | _INJECT):
            return True
        if _SPRING_CALLBACKS.get(method.name, set()).intersection(
            self._names.library_supertypes(method.owner)
        ):
            return True
        if listener := self._names.annotated(method, method.owner).get(_SPRING_LISTENER):
            return any(
                node.text in _SPRING_START_EVENTS
                for part in (listener, *(each.node for each in method.parameters))
                for node in part.walk()
            )
        for parameter in method.parameters:
            marks = self._names.annotated(parameter, method.owner).keys()
            if marks & _OBSERVES:
                return (
                    bool(marks & _INITIALIZED)
                    or self._names.type_of(parameter, method.owner).name in _START_EVENTS
                )
        return False

    def _calls(self, target: Target) -> Calls:
        owner, method = target.owner, target.method
        body = Body(self._sources, owner, method)
        site = Site(target.name, owner.file.span((method or owner).identifier))
        if method and method.body:
            body.evaluate(method.body)
        elif method or target.inherited:
            self._implemented_by_library(target, body.calls, site)
        elif target.name == INITIALISER:
            for node in owner.initialisers:
                body.evaluate(node)
            for parent in self._names.lineage(owner)[1:]:
                # An interface's constants load when read, not when a class implements it.
                for each in self._initialisers(parent) if parent.kind != "interface" else ():
                    body.calls.reach(each, site)
            for produced in self._names.lineage(owner):
                for producer in self._producers.get(produced.qualified, ()):
                    body.calls.reach(Target.of(producer), site)
        return body.calls

    def _implemented_by_library(self, target: Target, calls: Calls, site: Site) -> None:
        providers = [name for name in self._names.library_supertypes(target.owner) if name not in _METHODLESS]
        if target.method:
            marks = self._names.annotated(target.owner, target.owner)
            providers += [name for name in marks if name and name not in self._names.classes]
        for provider in providers:
            if provider:
                calls.record("external", f"{provider}.{target.name}", site)
            else:
                calls.record("unresolved", target.name, site)
