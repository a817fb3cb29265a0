"""Which calls reach standard output, where frameworks send their banner and log unless told otherwise."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from conformance.languages.java.flow.dead_code import dead_branches
from conformance.languages.java.flow.mentions import identifiers, nodes_spelling
from conformance.languages.java.flow.writers import stream_uses
from conformance.languages.java.frameworks.framework import Sources
from conformance.languages.java.symbols.names import Names, Type
from conformance.languages.java.syntax.declarations import Class, JavaFile, Method, dotted
from conformance.languages.library import library_of
from conformance.languages.printing import StdoutUse
from conformance.model.code import Call
from conformance.model.patterns import matches
from conformance.source.files import SourceFile

_LOGGING = library_of("java").logging
_SPRING_LAUNCHES = tuple(
    f"org.springframework.boot.{it}.run" for it in ("SpringApplication", "builder.SpringApplicationBuilder")
)
_MICRONAUT_LAUNCHES = ("io.micronaut.runtime.Micronaut.run", "io.micronaut.runtime.Micronaut.build")
_STDIO, _BANNER_MODE = "spring.ai.mcp.server.stdio", "spring.main.banner-mode"
_NO_BANNER = {"off", "false", "log"}  # YAML reads `off` as false
_OTHER_BANNER_SOURCES = re.compile(r"banner\.txt|config|bootstrap\.\w+")
_CONFIGURATION = re.compile(r"(?:logback|log4j2)(?:-spring)?\.\w+")
_CONSOLE = re.compile(r"ConsoleAppender|<Console\b|type=.Console|base\.xml|console-appender\.xml", re.I)
_STANDARD_ERROR = re.compile(r"System[._]err", re.I)


def lombok_logger(names: Names, scope: Class) -> Type | None:
    """The type of the `log` field that Lombok writes."""
    marks = (mark for each in scope.enclosing() for mark in names.annotated(each, each))
    return next((Type(_LOGGING.annotations[mark]) for mark in marks if mark in _LOGGING.annotations), None)


class Console:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._project = sources.project

    def marked(self, calls: Sequence[Call], method: Method | None) -> Iterator[Call]:
        """One function's calls, with what they do to standard output."""
        has_branches = any(it.conditional for it in calls)
        dead = list(dead_branches(self._sources, method)) if method and has_branches else []
        uses = stream_uses(calls)
        for call in calls:
            use = (uses and uses.get(call)) or self._use_of(call.callee) or self._use_of_launch(call.callee)
            if any(it.contains(call.location) for it in dead):
                yield replace(call, contained=("prints", "shares-output"))
            elif use == "written":
                yield replace(call, effects=("prints",))
            else:
                yield replace(call, possible_effects=("prints",)) if use else call

    def _use_of_launch(self, callee: str) -> StdoutUse:
        """The framework itself prints a banner, and logs its start."""
        if callee in _SPRING_LAUNCHES:
            # Launch options often silence the log, and those are not seen.
            return self._spring_banner() or ("perhaps" if self._spring_logs_its_start() else "")
        if callee in _MICRONAUT_LAUNCHES:
            hides_banner = any(
                it.text_of("name") == "banner" and [each.kind for each in it.inside("arguments")] == ["false"]
                for it in nodes_spelling(self._sources.files, "banner")
            )
            files = self._project.resources(_CONFIGURATION)
            logs = not _spares_stdout(files) if files else self._project.build_mentions("logback-classic")
            return "perhaps" if logs or not hides_banner else ""
        return ""

    def _spring_banner(self) -> StdoutUse:
        project, files = self._project, self._sources.files
        modes = {*project.values_under(_BANNER_MODE), (project.text(_BANNER_MODE) or "off").lower()}
        if project.sets(_BANNER_MODE) and modes <= _NO_BANNER:
            is_always = project.text(_BANNER_MODE) is not None
            return "" if is_always or project.setting(_STDIO, "false") != "true" else "perhaps"
        in_code = {it.text for word in ("anner", "OFF") for it in nodes_spelling(files, word)}
        if in_code & {"setBannerMode", "bannerMode"} and "OFF" in in_code:
            return ""
        may_differ = (
            (project.sets(_BANNER_MODE) and project.setting(_BANNER_MODE, "console") != "console")
            or any("anner" in it for it in in_code)
            or project.build_mentions("banner")
            or project.sets("spring.config.import")
            or project.configures("spring.banner")
            or project.resources(_OTHER_BANNER_SOURCES)
            or any(identifiers(files, "PropertySource"))
        )
        return "perhaps" if may_differ else "written"

    def _spring_logs_its_start(self) -> bool:
        levels = set(self._project.values_under("logging.level."))
        is_hidden = self._project.sets("logging.level.root") and levels <= {"warn", "error", "fatal", "off"}
        return bool(self._use) and not is_hidden and self._project.setting(_STDIO, "false") == "true"

    def _use_of(self, callee: str) -> StdoutUse:
        logger, _, level = callee.rpartition(".")
        is_level = level in _LOGGING.levels or level in _LOGGING.verbose_levels
        if not (is_level and matches(logger, _LOGGING.loggers) and self._use):
            return ""
        levels = set(self._project.values_under("logging.level."))
        if level in _LOGGING.verbose_levels:
            return "" if levels <= {"off", *_LOGGING.levels} else "perhaps"
        if levels == {"off"} and self._project.setting("logging.level.root", "info") == "off":
            return ""
        return self._use if levels <= {"all", "trace", "debug", "info"} else "perhaps"

    @cached_property
    def _use(self) -> StdoutUse:
        project = self._project
        if project.setting(_STDIO, "false") == "false":
            return ""
        if files := project.resources(_CONFIGURATION):
            return "" if _spares_stdout(files) else "perhaps"
        if any(project.setting(key, "unset") == silent for key, silent in _LOGGING.silencers.items()):
            return ""
        may_differ = (
            any(
                project.setting(key, "unset") != "unset" for key in _LOGGING.silencers if "pattern" not in key
            )
            or not isinstance(project.setting("logging.pattern.console", "unset"), str)
            or any(map(project.sets, _LOGGING.other_settings))
            or any(map(project.build_mentions, _LOGGING.backends))
            or _configures_logging(self._sources.files)
        )
        return "perhaps" if may_differ else "written"


def _spares_stdout(configurations: list[SourceFile]) -> bool:
    texts = [re.sub(r"(?s)<!--.*?-->", "", file.text) for file in configurations]
    return all(file.name.endswith(".xml") for file in configurations) and all(
        len(_CONSOLE.findall(text)) <= len(_STANDARD_ERROR.findall(text)) for text in texts
    )


def _configures_logging(files: list[JavaFile]) -> bool:
    """By a setting's name in a string, through Spring's logging system, or through Logback itself."""
    return (
        any(it.text.startswith(('"logging.', '"--logging.')) for it in nodes_spelling(files, "logging."))
        or "LoggingSystem" in identifiers(files, "LoggingSystem")
        or any(
            len(node.children) == 2 and dotted(node) == "ch.qos.logback"
            for node in nodes_spelling(files, "ch.qos.logback")
        )
    )
