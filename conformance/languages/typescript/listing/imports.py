"""What a server's files import before anything else runs: parts of the SDK, and modules of the project."""

import posixpath
import re
from collections.abc import Iterator

from conformance.languages.typescript import SDKS, TYPED
from conformance.languages.typescript.modules import Resolver
from conformance.languages.typescript.selection import is_bundle
from conformance.languages.typescript.syntax.evaluation import evaluated, is_plain_use, occurrences
from conformance.languages.typescript.syntax.parsing import (
    Node,
    children,
    parse,
    span_of,
    string_value,
    text_of,
)
from conformance.model.facts import Failure, SdkUse
from conformance.source.files import SourceFile

_TYPES_ONLY = re.compile(r"(?:import|export)\s+type\s")
_EXPORTED_VALUE = re.compile(r"(?m)^export (?:(?:async )?function|const|let|class) ([\w$]+)")
_SCRIPT = re.compile(r"\.\.?/(?:.*/)?(?:[\w-]+|[\w.-]+\.[cm]?[jt]sx?)")
# A build step may write these, so a checkout need not have them.
_MADE_BY_A_BUILD = re.compile(r"(?i)gen(?:erated)?\b|version|build|dist|\bout\b|\blib/|bundle|\.\./\.\./")
# Each of the SDK's classes, and the one module of version 1 that has it.
_SDK_MODULES = {
    "McpServer": "server/mcp",
    "ResourceTemplate": "server/mcp",
    "StdioServerTransport": "server/stdio",
}
_MODULES_WITHOUT = ("server/index", "server", "server/mcp", "server/stdio", "types")


def _imports(file: SourceFile) -> list[tuple[str, Node]]:
    return [
        (string_value(source), node)
        for node in children(parse(file).root)
        if node.type in ("import_statement", "export_statement")
        and (source := node.child_by_field_name("source"))
        and not _TYPES_ONLY.match(text_of(node))
    ]


def _names(statement: Node) -> list[Node]:
    lists = (it for clause in children(statement) for it in children(clause) if it.type == "named_imports")
    specifiers = (it for each in lists for it in children(each) if not text_of(it).startswith("type "))
    return [name for it in specifiers if (name := it.child_by_field_name("name"))]


def sdk_uses(files: list[SourceFile]) -> Iterator[SdkUse]:
    for file in files:
        for specifier, node in file.derived(_imports):
            if specifier.startswith(SDKS):
                module = specifier.removesuffix(".js")
                yield from (SdkUse(f"{module}.{text_of(it)}", span_of(file, node)) for it in _names(node))


def surely_loaded(resolver: Resolver, *starts: SourceFile) -> set[SourceFile]:
    """The files, and all that they load under no condition."""
    files, seen = list(starts), set(starts)
    for file in files:
        for specifier in _sure_specifiers(resolver, file):
            found = resolver.resolve(file, specifier)
            if isinstance(found, SourceFile) and found not in seen and not found.name.endswith(".json"):
                seen.add(found)
                files.append(found)
    return seen


def _sure_specifiers(resolver: Resolver, file: SourceFile) -> list[str]:
    if is_bundle(file) or parse(file).problem:
        return []
    found = [
        specifier for specifier, node in file.derived(_imports) if _is_kept(resolver, file, specifier, node)
    ]
    for node in evaluated(parse(file).root) if "require(" in file.text else ():
        if node.type == "call_expression" and text_of(node.child_by_field_name("function")) == "require":
            given = children(node.child_by_field_name("arguments"))
            found += (string_value(it) for it in given if it.type == "string")
    return found


def _is_kept(resolver: Resolver, file: SourceFile, specifier: str, statement: Node) -> bool:
    """The compiler drops an import whose names are used only as types."""
    clause = next((it for it in children(statement) if it.type in ("import_clause", "export_clause")), None)
    if clause is None or not file.name.endswith(TYPED):
        return True
    if clause.type == "export_clause":
        source = resolver.resolve(file, specifier)
        values = _EXPORTED_VALUE.findall(source.text) if isinstance(source, SourceFile) else []
        return any(text_of(it).partition(" as ")[0] in values for it in children(clause))
    names = re.findall(r"([\w$]+)\s*(?:[,}]|$)", text_of(clause))
    return any(_is_value(it) for name in names for it in occurrences(file, name))


def _is_value(name: Node) -> bool:
    holder = name.parent
    while holder and holder.type == "member_expression":
        holder = holder.parent
    return is_plain_use(name) and holder is not None and holder.type not in ("type_query", "export_statement")


def import_failures(resolver: Resolver, start: SourceFile) -> Iterator[Failure]:
    """In the file that builds the server, and in all that it imports."""
    files, seen = [start], {start}
    for file in files:
        for specifier, node in file.derived(_imports) if not parse(file).problem else ():
            found = resolver.resolve(file, specifier)
            if isinstance(found, SourceFile) and found not in seen and not found.name.endswith(".json"):
                seen.add(found)
                files.append(found)
            elif found is None and _is_needed(resolver, file, specifier, node):
                yield Failure(cause="missing-module", location=span_of(file, node), name=specifier)
            elif isinstance(found, str):
                yield from _misplaced(file, specifier, node)


def _is_needed(resolver: Resolver, file: SourceFile, specifier: str, statement: Node) -> bool:
    folder = file.name.rpartition("/")[0]
    if not _SCRIPT.fullmatch(specifier) or _MADE_BY_A_BUILD.search(specifier):
        return False
    if specifier.count("../") > (folder.count("/") + 1 if folder else 0):  # outside what was given to read
        return False
    if not file.name.endswith(TYPED):
        return True
    stem = re.sub(r"\.[cm]?js$", "", posixpath.normpath(posixpath.join(folder, specifier)))
    if any(resolver.tree.find(stem + it) for it in (".d.ts", ".d.mts", ".d.cts", "/index.d.ts")):
        return False
    # The compiler drops an import whose names are only types.
    clause = next((it for it in children(statement) if it.type == "import_clause"), None)
    names = re.findall(r"[\w$]+", text_of(clause))
    is_value = any(re.search(rf"(?<![\w$.]){re.escape(it)}\s*[(.]", file.text) for it in names)
    return is_value or (clause is None and statement.type == "import_statement")


def _misplaced(file: SourceFile, specifier: str, statement: Node) -> Iterator[Failure]:
    module = specifier.removesuffix(".js").removeprefix(f"{SDKS[0]}/")
    for name in _names(statement) if specifier.startswith(SDKS[0]) and module in _MODULES_WITHOUT else ():
        word = text_of(name)
        if _SDK_MODULES.get(word, module) != module and re.search(rf"\bnew {word}\b", file.text):
            yield Failure(cause="sdk-name", location=span_of(file, name), name=word, owner=specifier)
