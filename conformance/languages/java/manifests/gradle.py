"""Reads the dependencies that Gradle scripts spell out, in Groovy or Kotlin, without running them."""

import posixpath
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from conformance.model.facts import Dependency, Unknown
from conformance.model.spans import Span
from conformance.source.files import SourceFile
from conformance.source.tree import Tree

SCRIPTS = ("build.gradle", "build.gradle.kts")
_SETTINGS = ("settings.gradle", "settings.gradle.kts")
_TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z))|\"\"\".*?\"\"\"|'''.*?'''"""
    r"""|"(?:\$\{[^}\n]{0,200}\}|\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|[\w.]+|\n|\S""",
    re.DOTALL,
)
_CONFIGURATIONS = {"implementation", "api", "compile", "compileOnly", "compileOnlyApi", "runtimeOnly"}
_GIVES_NOTHING = re.compile(
    r"test\w*|\w*Test\w*|annotationProcessor|kapt|ksp|developmentOnly|classpath|constraints|errorprone|rewrite"
)
_PUBLIC_PLUGINS = re.compile(
    r"java|java-library|application|groovy|idea|eclipse|jacoco|checkstyle|pmd|war|maven-publish|signing|base"
    r"|jvm|plugin\.\w+|(?:org\.(?:springframework|jetbrains|graalvm|gradle|sonarqube)|io\.(?:spring|quarkus|freefair)"
    r"|com\.(?:github\.johnrengelman|gradleup|diffplug|google\.cloud))(?:\.[\w.-]+)?"
)
_VARIABLE = re.compile(r"\$\{([^}]*)\}|\$([\w.]+)")


class _Statement(Struct, frozen=True):
    words: list[str]  # without parentheses, and without its block
    within: tuple[str, ...]  # the headers of the blocks round it
    span: Span  # with its block


def _statements(file: SourceFile) -> list[_Statement]:
    found = []
    opened: list[tuple[list[str], int, int]] = []
    words: list[str] = []
    start = end = depth = 0
    for token in (*(each for each in _TOKEN.finditer(file.text) if not each["comment"]), None):
        text = token[0] if token else ";"
        if text == "\n" and (depth or words[-1:] in ([","], ["+"], ["="])):
            continue
        if text in ("\n", ";", "}"):
            if words:
                headers = tuple(" ".join(header) for header, _, _ in opened)
                found.append(_Statement(words, headers, file.span(start, end)))
            words, depth = [], 0
            if token and text == "}" and opened:
                (words, start, depth), end = opened.pop(), token.end()
        elif text == "{" and len(opened) < 50:
            opened.append((words, start, depth))
            words, depth = [], 0
        elif token:
            start, end = start if words else token.start(), token.end()
            depth = max(0, depth + (text in "([") - (text in ")]"))
            if text not in "()":
                words.append(text)
    return found


def _is_text(word: str) -> bool:
    return len(word) > 1 and word[0] in "\"'"


class Gradle:
    """The projects of a tree, each named by its folder."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def _file(self, folder: str, *names: str) -> SourceFile | None:
        return next(
            filter(None, (self._tree.files.get(posixpath.join(folder, name)) for name in names)), None
        )

    def _read(self, folder: str, *names: str) -> list[_Statement]:
        file = self._file(folder, *names)
        return file.derived(_statements) if file else []

    def _lineage(self, folder: str) -> list[str]:
        """The folder, then those above it, up to the root of its build."""
        found = [folder]
        while found[-1] and not self._file(found[-1], *_SETTINGS):
            found.append(posixpath.dirname(found[-1]))
        return found

    def script(self, folder: str) -> SourceFile | None:
        """A project with no script of its own is configured from above."""
        return next(filter(None, (self._file(each, *SCRIPTS) for each in self._lineage(folder))), None)

    def scripts(self, folder: str) -> list[SourceFile]:
        return [file for each in self._lineage(folder) if (file := self._file(each, *SCRIPTS))]

    def plugins(self, folder: str) -> list[str]:
        """Those that the scripts name; one that is not named by its id is given as it is written."""
        return [
            next((word[1:-1] for word in each.words if _is_text(word)), "".join(each.words).strip("`"))
            for file in self.scripts(folder)
            for each in file.derived(_statements)
            if each.within[-1:] == ("plugins",) or each.words[:1] == ["apply"]
        ]

    def name(self, folder: str) -> str | None:
        for statement in self._read(folder, *_SETTINGS):
            match statement.words:
                case ["rootProject.name", "=", name] if _is_text(name) and "$" not in name:
                    return name[1:-1]
        return None

    def declared(self, folder: str, wanted: re.Pattern[str]) -> tuple[Dependency, ...] | Unknown:
        """Every declaration that gives the project a wanted group:artifact; unknown if one may be hidden."""
        found: dict[Span, Dependency] = {}
        doubts, certain, folders = [], False, [folder]
        for current in folders:
            for statement, sure in self._applying(current):
                for given in self._provided(current, statement):
                    if isinstance(given, Unknown):
                        doubts.append(given)
                    elif isinstance(given, str):
                        folders += [] if given in folders else [given]
                    elif wanted.fullmatch(given.name):
                        found.setdefault(given.location, given)
                        certain = certain or sure
                        doubts.append(Unknown(" ".join(statement.within)))
        return tuple(found.values()) if certain or not doubts else doubts[0]

    def _applying(self, folder: str) -> Iterator[tuple[_Statement, bool]]:
        """The statements that may configure a project, and whether each surely does."""
        for above in self._lineage(folder):
            for statement in self._read(above, *SCRIPTS):
                blocks = [each for each in statement.within if each not in ("dependencies", "plugins")]
                first, *named = (blocks[0].split() if blocks else []) or [""]
                if first == "project" and named and _is_text(named[0]):
                    applies = self._folder(folder, named[0]) == folder
                elif first.startswith(("subprojects", "configure")) and first != "configurations":
                    applies = above != folder
                else:
                    applies = first == "allprojects" or (above == folder and first != "buildscript")
                if applies:
                    yield statement, len(blocks) == (first in ("project", "subprojects", "allprojects"))

    def _folder(self, start: str, path: str) -> str:
        return posixpath.join(self._lineage(start)[-1], path.strip("\"':").replace(":", "/")).rstrip("/")

    def _provided(self, folder: str, statement: _Statement) -> Iterator[Dependency | str | Unknown]:
        """Dependencies, the folders of projects that are depended on, and doubts."""
        first, *rest = statement.words
        first, doubt = first.strip("\"'"), Unknown(" ".join(statement.words)[:120])
        if statement.within[-1:] == ("plugins",) or first == "apply":
            if first == "alias" and rest:
                plugin = self._catalogued(folder, rest[0].replace(".plugins.", ".", 1), "plugins")
                rest = [f"'{plugin.get('id') if isinstance(plugin, dict) else plugin}'"]
            names = [word[1:-1] for word in rest if _is_text(word)] or ["".join(statement.words).strip("`")]
            if not _PUBLIC_PLUGINS.fullmatch(names[0].partition(":")[0]):
                yield doubt
            return
        if "dependencies" not in statement.within:
            if first.startswith(("dependencies.", "project.dependencies")):
                yield doubt
            return
        inner = statement.within[statement.within.index("dependencies") + 1 :]
        heads = [header.partition(" ")[0] for header in inner]
        if any(head in _CONFIGURATIONS or _GIVES_NOTHING.fullmatch(head) for head in heads):
            return
        if _GIVES_NOTHING.fullmatch(first) or first in ("def", "val", "if", "else"):
            return
        if first not in _CONFIGURATIONS or not rest:
            yield doubt
        elif rest[0] == "project" and (paths := list(filter(_is_text, rest))):
            project = self._folder(folder, paths[0])
            yield project if self._file(project, *SCRIPTS) else doubt
        elif rest[0] not in ("platform", "enforcedPlatform"):
            for coordinates in self._coordinates(folder, rest):
                group, artifact, version, *_ = *self._expand(folder, coordinates).split(":"), "", ""
                name = f"{group}:{artifact}"
                known = artifact and "$" not in name
                yield Dependency(name=name, version=version, location=statement.span) if known else doubt

    def _coordinates(self, folder: str, words: list[str]) -> list[str]:
        """Each as group:artifact:version; "" for one that is computed."""
        if words[0] in ("group", "name") and len(words) > 2:
            given = dict(zip(words[::4], words[2::4], strict=False))
            parts = (given.get(key, "''") for key in ("group", "name", "version"))
            return [":".join(part[1:-1] if _is_text(part) else f"${part}" for part in parts)]
        if words[1:2] == ["+"] and _is_text(words[0]) and words[0].count(":") == 2:
            return [words[0][1:-1]]
        if any(word != "," for word in words[1::2]):
            return [""]
        found = []
        for word in words[::2]:
            if _is_text(word):
                found.append(word[1:-1])
            elif ".bundles." in word:
                bundle = self._catalogued(folder, word.replace(".bundles.", ".", 1), "bundles")
                aliases = bundle if isinstance(bundle, list) else [""]
                found += [self._library(folder, f"{word.partition('.')[0]}.{each}") for each in aliases]
            else:
                found.append(self._library(folder, word) or f"${word}")
        return found

    def _library(self, folder: str, accessor: str) -> str:
        entry = self._catalogued(folder, accessor, "libraries")
        if not isinstance(entry, dict):
            return entry if isinstance(entry, str) else ""
        version = entry.get("version", "")
        if isinstance(version, dict):
            version = self._catalogued(
                folder, f"{accessor.partition('.')[0]}.{version.get('ref')}", "versions"
            )
        module = entry.get("module") or f"{entry.get('group', '')}:{entry.get('name', '')}"
        return f"{module}:{version if isinstance(version, str) else ''}"

    def _catalogued(self, folder: str, accessor: str, section: str) -> Any:
        catalogue, _, alias = re.sub("[-_]", ".", accessor).removesuffix(".get").partition(".")
        names = (f"gradle/{catalogue}.versions.toml",)
        file = next(filter(None, (self._file(each, *names) for each in self._lineage(folder))), None)
        entries = file.derived(_catalogue).get(section) if file else None
        pairs = entries.items() if isinstance(entries, dict) else ()
        return next((entry for key, entry in pairs if re.sub("[-_]", ".", key) == alias), None)

    def _expand(self, folder: str, text: str) -> str:
        if "$" not in text:
            return text
        values: dict[str, str] = {}
        for above in reversed(self._lineage(folder)):
            if properties := self._file(above, "gradle.properties"):
                values.update(re.findall(r"(?m)^[ \t]*([\w.]+)[ \t]*=[ \t]*(\S+)", properties.text))
            for statement in self._read(above, *SCRIPTS):
                match statement.words:
                    case [*_, name, "=", value] if _is_text(value):
                        values[name.removeprefix("ext.")] = value[1:-1]
        return _VARIABLE.sub(lambda found: values.get(found[1] or found[2], found[0]), text)


def _catalogue(file: SourceFile) -> dict[str, Any]:
    try:
        return tomllib.loads(file.text)
    except (tomllib.TOMLDecodeError, RecursionError):
        return {}  # every alias is then unknown
