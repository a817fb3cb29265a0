"""Which servers `@McpServer` binds a method to. Since release 1.11, its class adds to its own bindings."""

import re

from conformance.languages.java.frameworks.features import Feature
from conformance.languages.java.syntax.declarations import Declared
from conformance.model.facts import Name, Unknown

DEFAULT_SERVER = "<default>"
ANNOTATIONS = ("io.quarkiverse.mcp.server.McpServer", "org.mcpjava.server.McpServer")
SWITCH = "quarkus.mcp.server.support-multi-server-bindings"
_CONTAINERS = (
    "io.quarkiverse.mcp.server.McpServers",
    *(f"{annotation}.McpServers" for annotation in ANNOTATIONS),
)


def has_one_binding(version: str) -> bool:
    """Whether the release binds a method to one server, and has all servers share their names."""
    return bool(re.fullmatch(r"1\.(?:\d|10)\..*", version))


class Bindings:
    def __init__(self, feature: Feature, version: str) -> None:
        self._own = _written(feature, feature.method)
        self._inherited = _written(feature, feature.owner)
        self._project = feature.sources.project
        self._version = version

    @property
    def _switch(self) -> Name:
        """Empty when nothing sets it."""
        project = self._project
        if has_one_binding(self._version):
            return "false"
        value = project.setting(SWITCH, "")
        is_hidden = not value and (project.sets(SWITCH) or project.build_mentions(SWITCH))
        return Unknown(SWITCH) if is_hidden else value

    @property
    def _needs_a_choice(self) -> bool:
        """The method's binding used to replace the class's, so later releases do not merge them unasked."""
        return len(self._own) == len(self._inherited) == 1 and self._own != self._inherited

    def servers(self) -> dict[str, bool]:
        """Each with whether it is certain. The default server is ""."""
        certain = dict.fromkeys(_labels(self._own or self._inherited or [""]), True)
        if not (self._own and self._inherited):
            return certain
        switch = self._switch
        if switch == "false" or (switch == "" and self._needs_a_choice):
            return certain
        return dict.fromkeys(_labels(self._inherited), not isinstance(switch, Unknown)) | certain

    def is_refused(self) -> bool:
        bindings = (*self._own, *self._inherited)
        if len(bindings) < 2 or not self._version[:1].isdigit() or has_one_binding(self._version):
            return False
        if self._switch == "false":
            return len(self._own or self._inherited) > 1
        is_known = not any(isinstance(each, Unknown) for each in bindings)
        return self._switch == "" and self._needs_a_choice and is_known


def _written(feature: Feature, declared: Declared) -> list[Name]:
    values = (
        feature.read(node).text("value")
        for name, written in feature.names.annotations(declared, feature.owner)
        if name in (*ANNOTATIONS, *_CONTAINERS)
        for node in written.walk()
        if node.kind in ("annotation", "marker_annotation") and (node is not written or name in ANNOTATIONS)
    )
    return [each if each and each != DEFAULT_SERVER else "" for each in values]


def _labels(names: list[Name]) -> list[str]:
    return [each.source if isinstance(each, Unknown) else each for each in names]
