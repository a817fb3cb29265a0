"""Which methods run without a handler calling them: the container's callbacks, and the server's `main`."""

from collections.abc import Iterator
from functools import cached_property

from conformance.languages.java.flow.mentions import builds_stdio_transport, calls_static, identifiers
from conformance.languages.java.frameworks.framework import Sources
from conformance.languages.java.syntax.declarations import Class, Method

_EE = ("jakarta", "javax")
_STARTUP = "io.quarkus.runtime.Startup"
_RUN_UNASKED = {
    _STARTUP,
    "io.quarkus.scheduler.Scheduled",
    "org.springframework.scheduling.annotation.Scheduled",
}
_RUN_WHEN_BUILT = {
    "org.springframework.beans.factory.annotation.Autowired",
    *(f"{ee}.{name}" for ee in _EE for name in ("inject.Inject", "annotation.PostConstruct")),
}
_OBSERVES = {f"{ee}.enterprise.event.Observes" for ee in _EE}
_START_EVENTS = {"io.quarkus.runtime.StartupEvent", "jakarta.enterprise.event.Startup"}
_INITIALIZED = {f"{ee}.enterprise.context.Initialized" for ee in _EE}
_BEAN = "org.springframework.context.annotation.Bean"
_RUNNERS = {f"org.springframework.boot.{name}Runner" for name in ("CommandLine", "Application")}
_SPRING_CALLBACKS = {
    "afterPropertiesSet": {"org.springframework.beans.factory.InitializingBean"},
    "run": _RUNNERS,
}
_SPRING_LISTENER = "org.springframework.context.event.EventListener"
_SPRING_START_EVENTS = {"ApplicationReadyEvent", "ApplicationStartedEvent", "ContextRefreshedEvent"}
_SPRING_STEREOTYPES = (
    "org.springframework.stereotype.",
    "org.springframework.context.annotation.Configuration",
    "org.springframework.boot.autoconfigure.SpringBootApplication",
    "org.springframework.web.bind.annotation.RestController",
)
_MAY_NOT_RUN = ("Conditional", "Profile", "IfBuild", "UnlessBuild", "Lazy", "Vetoed")

PRODUCES = {_BEAN, *(f"{ee}.enterprise.inject.Produces" for ee in _EE)}


class Startup:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._names = sources.names

    @cached_property
    def mains(self) -> list[Method]:
        mains = [method for owner in self._sources.classes for method in owner.own_methods("main")]
        return [method for method in mains if self._starts_the_server(method, alone=len(mains) == 1)]

    def _starts_the_server(self, main: Method, *, alone: bool) -> bool:
        """Others are their author's trials, or separate commands."""
        file = [main.owner.file]
        is_launcher = any(identifiers(file, "SpringApplication")) or "Micronaut" in identifiers(
            file, "Micronaut"
        )
        if is_launcher or builds_stdio_transport(file):
            return True
        return alone and calls_static(self._sources.files, "McpServer", "sync")

    def marks(self, method: Method) -> set[str]:
        return set(self._names.annotated(method, method.owner))

    def initialises(self, method: Method) -> bool:
        """Whether it runs once its class is in use."""
        if method.node.kind != "method_declaration" or self.marks(method) & _RUN_WHEN_BUILT:
            return True
        return self._runs_unasked(method)

    def callbacks(self) -> Iterator[Method]:
        """Those that the container surely calls, even in a class that nothing uses."""
        for owner in self._sources.classes:
            eager = self.is_eager(owner)
            for method in owner.methods:
                if self._runs(method, eager=eager):
                    yield method

    def bean_methods(self) -> Iterator[Method]:
        for owner in filter(self.is_eager, self._sources.classes):
            yield from (
                each for each in owner.methods if _BEAN in self.marks(each) and self._is_certain(each)
            )

    def is_eager(self, owner: Class) -> bool:
        """Whether the container builds it at the start."""
        marks = self._names.annotated(owner, owner)
        eager = any(mark == _STARTUP or mark.startswith(_SPRING_STEREOTYPES) for mark in marks)
        return eager and not any(map(_is_condition, marks))

    def surely_runs(self, method: Method) -> bool:
        return self._runs(method, eager=self.is_eager(method.owner))

    def _runs(self, method: Method, *, eager: bool) -> bool:
        if eager:
            return self.initialises(method) and self._is_certain(method)
        # Spring calls back its beans only.
        return (
            not self._is_spring_callback(method) and self._runs_unasked(method) and self._is_certain(method)
        )

    def _is_certain(self, method: Method) -> bool:
        marks = (*self.marks(method), *self._names.annotated(method.owner, method.owner))
        return not method.owner.abstract and not any(map(_is_condition, marks))

    def _is_spring_callback(self, method: Method) -> bool:
        interfaces = _SPRING_CALLBACKS.get(method.name)
        return bool(interfaces and interfaces.intersection(self._names.library_supertypes(method.owner)))

    def _runs_unasked(self, method: Method) -> bool:
        names, owner = self._names, method.owner
        marks = names.annotated(method, owner) if method.annotations else {}
        if marks.keys() & _RUN_UNASKED:
            return True
        if _BEAN in marks:
            return names.type(method.node.get("type"), owner).name in _RUNNERS
        if self._is_spring_callback(method):
            return True
        if listener := marks.get(_SPRING_LISTENER):
            return any(
                node.text in _SPRING_START_EVENTS
                for part in (listener, *(each.node for each in method.parameters))
                for node in part.walk()
            )
        for parameter in method.parameters:
            observed = names.annotated(parameter, owner).keys()
            if observed & _OBSERVES:
                return bool(observed & _INITIALIZED) or names.type_of(parameter, owner).name in _START_EVENTS
        return False


def _is_condition(mark: str) -> bool:
    return mark.rpartition(".")[2].startswith(_MAY_NOT_RUN)
