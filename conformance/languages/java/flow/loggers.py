"""Which log calls reach standard output, where Spring Boot sends them unless told otherwise."""

import re
from functools import cached_property
from typing import Literal

from msgspec.structs import replace

from conformance.languages.java.flow.mentions import identifiers, nodes_spelling
from conformance.languages.java.frameworks.framework import Sources
from conformance.languages.java.symbols.names import Names, Type
from conformance.languages.java.syntax.declarations import Class, JavaFile, dotted
from conformance.languages.library import library_of
from conformance.model.code import Call
from conformance.model.patterns import matches

_Use = Literal["", "written", "perhaps"]

_STREAMS, _LOGGING = library_of("java").streams, library_of("java").logging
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

    def marked(self, call: Call) -> Call:
        is_handed = any(it.type in _STREAMS.stdout for it in call.arguments)
        writes = is_handed and any(it.writes and matches(call.callee, it.names) for it in _STREAMS.takers)
        use = "written" if writes else self._use_of(call.callee)
        if use == "written":
            return replace(call, effects=("prints",))
        return replace(call, possible_effects=("prints",)) if use else call

    def _use_of(self, callee: str) -> _Use:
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
    def _use(self) -> _Use:
        project = self._project
        if project.setting("spring.ai.mcp.server.stdio", "false") == "false":
            return ""
        if files := project.resources(_CONFIGURATION):
            texts = [re.sub(r"(?s)<!--.*?-->", "", file.text) for file in files]
            if all(file.name.endswith(".xml") for file in files) and all(
                len(_CONSOLE.findall(text)) <= len(_STANDARD_ERROR.findall(text)) for text in texts
            ):
                return ""
            return "perhaps"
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
