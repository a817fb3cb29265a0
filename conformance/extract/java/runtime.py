"""What a server needs when it runs: standard output to itself, and parts of an SDK."""

import re
from collections.abc import Iterator

from conformance.extract.java.bodies import Body
from conformance.extract.java.declarations import JavaFile
from conformance.extract.java.framework import Framework, Sources
from conformance.model.code import Call
from conformance.model.facts import SdkUse, Stdio

_STDIO_PROVIDER = re.compile(r"^[^/*\n]*\bnew\s+[\w.]*StdioServerTransport", re.MULTILINE)
_OTHER_PROVIDER = re.compile(r"\b(?:Http|WebFlux|WebMvc)\w*ServerTransport")
_SETTINGS = {
    "spring-ai": ("spring.ai.mcp.server.stdio", "false", "true"),
    "micronaut": ("micronaut.mcp.server.transport", "http", "stdio"),
}
_VERSIONED = re.compile(r"org\.(?:springaicommunity|springframework\.ai)\.mcp\.annotation\b")


def stdio_of(sources: Sources, framework: Framework) -> Stdio | None:
    if framework.name == "quarkus":  # it points System.out at nothing
        return None
    texts = [file.source.text for file in sources.files]
    if "StdioServerTransport" in "".join(texts) and any(map(_STDIO_PROVIDER.search, texts)):
        certain = not any(map(_OTHER_PROVIDER.search, texts))
    elif framework.name in _SETTINGS:
        key, default, stdio = _SETTINGS[framework.name]
        value = sources.project.setting(key, default)
        if isinstance(value, str) and value != stdio:
            return None
        certain = value == stdio
    elif framework.name == "helidon" or any(map(_OTHER_PROVIDER.search, texts)):
        return None
    else:
        certain = False
    certain = certain and not any("System.setOut(" in text for text in texts)
    return Stdio(certain=certain, early_calls=tuple(_calls_of_main(sources)))


def _calls_of_main(sources: Sources) -> Iterator[Call]:
    """Those outside any branch, which may be the help or an error's way out."""
    for owner in sources.classes:
        text = owner.file.source.text
        if "System.out" not in text or not ("SpringApplication" in text or _STDIO_PROVIDER.search(text)):
            continue
        for method in owner.methods:
            if method.name == "main" and method.body:
                body = Body(sources, owner, method)
                body.evaluate(method.body)
                kinds = ("if_statement", "switch_expression", "catch_clause", "lambda_expression")
                branches = [owner.file.span(it) for it in method.body.walk() if it.kind in kinds]
                for call in body.calls.found:
                    if not any(branch.contains(call.location) for branch in branches):
                        yield call


def sdk_uses(files: list[JavaFile]) -> Iterator[SdkUse]:
    for file in files:
        found = list(_VERSIONED.finditer(file.source.text))
        imported = [*file.imports.values(), *file.wildcards]
        for match in found:
            location = file.source.span(*match.span())
            if file.source.line(location.line).lstrip().startswith("import "):
                is_code = any(name.startswith(match[0]) for name in imported)
            else:
                nodes = (node for owner in file.types for node in owner.node.walk())
                is_code = any(node.start == match.start() and "identifier" in node.kind for node in nodes)
            if is_code:
                yield SdkUse(match[0], location)
