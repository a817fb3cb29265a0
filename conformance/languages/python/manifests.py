"""What a Python project declares: dependencies, locked versions and commands."""

import ast
import contextlib
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from conformance.languages.python import MANIFESTS
from conformance.model.facts import Dependency, Problem
from conformance.model.regexes import regex
from conformance.model.spans import Span
from conformance.source.files import SourceFile
from conformance.source.tree import Tree
from conformance.source.yaml_values import UnreadableYaml, Value, yaml_documents

_REQUIREMENT = regex(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*\(?([<>=!~][^;)#\\]*)?")
_SCRIPT_BLOCK = regex(r"^# /// script\n((?:#.*\n)+?)# ///$", re.MULTILINE)
_COMMAND = regex(r"([\w.]+)\s*:\s*([\w.]+)")
_REQUIREMENTS_FILE = regex(r"(?!.*(?:dev|test|doc|lint)).*requirements.*\.(?:txt|in)")
_INCLUDE = regex(r"^(?:-r|--requirement)[ =]*(\S+)", re.MULTILINE)
_ADDRESS = regex(r"\s*(?:-e +)?[\w+]+://\S*/([\w-]+)")
_DEVELOPMENT_GROUP = regex("dev|test|doc|lint|typ")
_CONDA_LISTS = (("dependencies",), ("dependencies", "pip"))


class EntryPoint(Struct, frozen=True):
    group: str
    name: str
    target: str  # `module` or `module:attribute`


class Manifest(Struct, kw_only=True):
    location: Span | None = None
    dependencies: list[Dependency] = field(default_factory=list)
    locked: dict[str, str] = field(default_factory=dict)
    commands: list[tuple[str, str]] = field(default_factory=list)  # (module, function)
    entry_points: list[EntryPoint] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    includes: list[str] = field(default_factory=list)  # other requirements files, by their names in the tree
    complete: bool = True  # False when it may declare more than could be read


def project_folders(tree: Tree) -> list[str]:
    """Folders with a Python manifest, ending with a slash; the root, "", is always one."""
    folders = {""}
    for name in tree.files:
        folder, _, base = name.rpartition("/")
        if base == "METADATA" and folder.endswith(".dist-info"):
            folder = folder.rpartition("/")[0]
        elif base not in MANIFESTS or (base != "pyproject.toml" and f"{folder}/__init__.py" in tree.files):
            continue  # a package may well hold a list of requirements, or a module named setup
        folders.add(folder and f"{folder}/")
    return sorted(folders)


def read_manifest(tree: Tree, folder: str, sources: Iterable[SourceFile]) -> Manifest:
    """All the manifests of the project in `folder`, as one."""
    files = [file for name, file in tree.files.items() if name.startswith(folder)]
    parts = [file.derived(reader) for file in files if (reader := _reader(file.name.removeprefix(folder)))]
    if not any(part.dependencies for part in parts):
        parts += [
            file.derived(reader)
            for name, reader in _ENVIRONMENTS.items()
            if (file := tree.find(folder + name))
        ]
    parts += _included(tree, parts)
    parts += [file.derived(_script) for file in sources if "# /// script" in file.text]
    return Manifest(
        location=min((it.location for it in parts if it.location), key=_pyproject_first, default=None),
        dependencies=[dependency for part in parts for dependency in part.dependencies],
        locked={name: version for part in parts for name, version in part.locked.items()},
        commands=[command for part in parts for command in part.commands],
        entry_points=list(dict.fromkeys(it for part in parts for it in part.entry_points)),
        problems=[problem for part in parts for problem in part.problems],
        complete=all(part.complete for part in parts),
    )


def _included(tree: Tree, parts: list[Manifest]) -> list[Manifest]:
    found: list[Manifest] = []
    names = list(dict.fromkeys(name for part in parts for name in part.includes))
    for name in names:  # it grows
        file = None if name.startswith(("/", "..")) else tree.find(name)
        part = file.derived(_requirements) if file else Manifest(complete=False)
        if not any(part is known for known in parts):
            found.append(part)
            names += [it for it in part.includes if it not in names]
    return found


def _pyproject_first(location: Span) -> bool:
    return not location.path.endswith("pyproject.toml")


def _reader(name: str) -> Callable[[SourceFile], Manifest] | None:
    if re.fullmatch(r"[^/]*\.dist-info/(?:METADATA|entry_points\.txt)", name):
        return _metadata
    if "/" not in name and _REQUIREMENTS_FILE.fullmatch(name):
        return _requirements
    if name in ("uv.lock", "poetry.lock", "pdm.lock"):
        return _lock
    return {"pyproject.toml": _toml, "Pipfile": _toml, "setup.py": _setup_py, "setup.cfg": _setup_cfg}.get(
        name
    )


def _normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _dependency(requirement: str, location: Span) -> Iterator[Dependency]:
    if egg := re.search(r"#egg=([\w.-]+)", requirement):
        requirement = egg[1]
    elif address := _ADDRESS.match(requirement):  # a repository usually has its package's name
        requirement = address[1]
    if match := _REQUIREMENT.match(requirement):
        version = (match[2] or "").partition(" --")[0].strip()
        yield Dependency(name=_normalised(match[1]), version=version, location=location)


def _unreadable(file: SourceFile, problem: Problem) -> Manifest:
    return Manifest(location=Span(file.path), problems=[problem], complete=False)


def _lines(file: SourceFile, pattern: str, start: int = 0, end: int | None = None) -> list[Dependency]:
    matches = re.compile(pattern, re.MULTILINE).finditer(file.text, start, end or len(file.text))
    return [found for match in matches for found in _dependency(match[1], file.span(*match.span()))]


def _requirements(file: SourceFile) -> Manifest:
    if file.problem:
        return _unreadable(file, file.problem)
    folder = posixpath.dirname(file.name)
    return Manifest(
        location=Span(file.path),
        dependencies=_lines(file, r"^[ \t]*((?:\w|-e .*#egg=)(?:.*\\\n)*.*)"),
        includes=[posixpath.normpath(posixpath.join(folder, it)) for it in _INCLUDE.findall(file.text)],
        complete=not any(_ADDRESS.match(it) and "#egg=" not in it for it in file.text.splitlines()),
    )


def _conda(file: SourceFile) -> Manifest:
    if file.problem:
        return _unreadable(file, file.problem)
    try:
        listed = [it for document in yaml_documents(file.text) for it in document if it.keys in _CONDA_LISTS]
    except UnreadableYaml:
        return Manifest(location=Span(file.path), complete=False)
    return Manifest(
        location=Span(file.path) if listed else None,
        dependencies=[dependency for it in listed for dependency in _conda_dependency(file, it)],
        complete=not any(it.text.startswith(("-r", "-e")) or "://" in it.text for it in listed),
    )


def _conda_dependency(file: SourceFile, item: Value) -> Iterator[Dependency]:
    """With its line in a block, and its comma in brackets, so that deleting it leaves a valid list."""
    start = file.text.rfind("\n", 0, item.start) + 1
    is_alone = file.text[start : item.start].strip() == "-"
    rest = re.compile(".*" if is_alone else r"(?:\s*,)?").match(file.text, item.end)
    location = file.span(start if is_alone else item.start, rest.end() if rest else item.end)
    for it in _dependency(item.text.rpartition("::")[2], location):
        # Conda's `=2.3` is pip's `==2.3.*`.
        yield replace(it, version=re.sub(r"^=([\d.]*\d).*", r"==\1.*", it.version))


def _metadata(file: SourceFile) -> Manifest:
    if file.name.endswith("METADATA"):
        headers_end = file.text.find("\n\n") + 1
        return Manifest(
            location=Span(file.path), dependencies=_lines(file, r"^Requires-Dist:(.*)\n?", 0, headers_end)
        )
    section = file.text.partition("[console_scripts]")[2].partition("\n[")[0]
    return Manifest(commands=_COMMAND.findall(section), entry_points=_entry_points(_sections(file.text)))


def _sections(text: str) -> dict[str, dict[str, str]]:
    import configparser

    parser = configparser.ConfigParser(delimiters=("=",), interpolation=None, strict=False)
    parser.optionxform = str  # type: ignore[assignment,method-assign]  # names keep their case
    try:
        parser.read_string(text)
    except (configparser.Error, AttributeError):  # the latter for a continued line that has no key
        return {}
    return {name: dict(parser[name]) for name in parser.sections()}


def _entry_points(groups: dict[str, Any]) -> list[EntryPoint]:
    """A group is a table, a list of `name = target` lines, or such lines as one text."""
    found = []
    for group, given in groups.items():
        lines = given.splitlines() if isinstance(given, str) else given if isinstance(given, list) else []
        pairs = given.items() if isinstance(given, dict) else (str(it).partition("=")[::2] for it in lines)
        found += [
            EntryPoint(group, str(name).strip(), target.partition("[")[0].replace(" ", ""))
            for name, target in pairs
            if isinstance(target, str) and target
        ]
    return found


def _lock(file: SourceFile) -> Manifest:
    # Lock files run to megabytes, and their tools always write these two lines together.
    packages = re.findall(r'\nname = "([^"]+)"\nversion = "([^"]+)"', file.text)
    return Manifest(locked={_normalised(name): version for name, version in packages})


def _quoted(
    file: SourceFile, requirements: Iterable[object], *, in_comment: bool = False
) -> Iterator[Dependency]:
    """Each with its quotes and comma, so that deleting it leaves a valid list."""
    taken: set[int] = set()
    for requirement in requirements:
        if not isinstance(requirement, str):
            continue
        location = Span(file.path)
        for match in re.finditer(rf"""(["']){re.escape(requirement)}\1(?:\s*,)?""", file.text):
            before = file.text[file.text.rfind("\n", 0, match.start()) + 1 : match.start()]
            in_other_key = re.match(r"\s*(?:name|keywords|description)\s*=", before)
            if match.start() not in taken and not in_other_key and in_comment == ("#" in before):
                taken.add(match.start())
                location = file.span(*match.span())
                break
        yield from _dependency(requirement, location)


def _table(table: object, *way: str) -> dict[str, Any]:
    for key in way:
        table = table.get(key) if isinstance(table, dict) else None
    return table if isinstance(table, dict) else {}


def _toml(file: SourceFile) -> Manifest:
    if file.problem:
        return _unreadable(file, file.problem)
    try:
        document = tomllib.loads(file.text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = int(found[1]) if (found := re.search(r"at line (\d+)", str(error))) else 1
        return _unreadable(file, Problem("syntax", str(error), Span(file.path, line, 1, line, 1)))
    project, poetry = _table(document, "project"), _table(document, "tool", "poetry")
    lists = [project.get("dependencies"), *_table(project, "optional-dependencies").values()]
    dependencies = list(_quoted(file, (it for items in lists if isinstance(items, list) for it in items)))
    for name, wanted in _ranges_by_name(document).items():
        line_match = re.search(rf"""^["']?{re.escape(name)}["']?\s*=.*""", file.text, re.MULTILINE)
        location = file.span(*line_match.span()) if line_match else Span(file.path)
        version = _poetry_range(wanted.get("version") if isinstance(wanted, dict) else wanted)
        dependencies += _dependency(f"{name}{version}", location)
    scripts = (_table(project, "scripts") | _table(poetry, "scripts")).values()
    return Manifest(
        location=Span(file.path),
        dependencies=dependencies,
        commands=[command for script in scripts for command in _COMMAND.findall(str(script))],
        entry_points=_entry_points(_table(project, "entry-points") | _table(poetry, "plugins")),
        complete="dependencies" not in str(project.get("dynamic")),
    )


def _ranges_by_name(document: dict[str, Any]) -> dict[str, Any]:
    """Poetry, Pipenv and Pixi list dependencies as a table."""
    poetry, pixi = _table(document, "tool", "poetry"), _table(document, "tool", "pixi") or document
    groups = (it for name, it in _table(poetry, "group").items() if not _DEVELOPMENT_GROUP.search(name))
    tables = [_table(it, "dependencies") for it in (*groups, pixi, poetry)]
    tables += [_table(pixi, "pypi-dependencies"), _table(document, "packages")]
    return {name: wanted for table in tables for name, wanted in table.items()}


def _poetry_range(wanted: object) -> str:
    if not isinstance(wanted, str) or wanted == "*":
        return ""
    if match := re.fullmatch(r"([\^~])\s*(\d+)(?:\.(\d+))?.*", wanted):
        major, minor = int(match[2]), match[3]
        within_minor = minor is not None and (match[1] == "~" or major == 0)
        return f">={wanted[1:].strip()},<{f'{major}.{int(minor) + 1}' if within_minor else major + 1}"
    return f"=={wanted}" if wanted[:1].isdigit() else wanted


def _script(file: SourceFile) -> Manifest:
    block = _SCRIPT_BLOCK.search(file.text)
    try:
        listed = tomllib.loads(re.sub(r"(?m)^# ?", "", block[1])).get("dependencies") if block else None
    except (tomllib.TOMLDecodeError, RecursionError):
        return Manifest(location=Span(file.path), complete=False)
    if not isinstance(listed, list):
        return Manifest()
    return Manifest(location=Span(file.path), dependencies=list(_quoted(file, listed, in_comment=True)))


def _setup_py(file: SourceFile) -> Manifest:
    try:
        nodes = list(ast.walk(ast.parse(file.text)))
        given = [it.value for it in nodes if isinstance(it, ast.keyword) and it.arg == "install_requires"]
        listed = [it for value in given for it in ast.literal_eval(_assigned(value, nodes))]
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return Manifest(location=Span(file.path), complete=False)
    commands = re.findall(r"""["'][\w.-]+\s*=\s*([\w.]+):([\w.]+)["']""", file.text)
    groups = {}
    for node in nodes:
        if isinstance(node, ast.keyword) and node.arg == "entry_points":
            with contextlib.suppress(ValueError, TypeError, RecursionError):
                groups = _table(ast.literal_eval(_assigned(node.value, nodes)))
    return Manifest(
        location=Span(file.path),
        dependencies=list(_quoted(file, listed)),
        commands=commands,
        entry_points=_entry_points(groups),
    )


def _assigned(value: ast.expr, nodes: list[ast.AST]) -> ast.expr:
    """What a name was given, if nothing else in the file mentions it."""
    if isinstance(value, ast.Name) and sum(getattr(it, "id", None) == value.id for it in nodes) == 2:
        for node in nodes:
            if isinstance(node, ast.Assign) and getattr(node.targets[0], "id", None) == value.id:
                return node.value
    return value


def _setup_cfg(file: SourceFile) -> Manifest:
    block = re.search(r"^install_requires\s*=(.*(?:\n+[ \t]+.*)*)", file.text, re.MULTILINE)
    points = _entry_points(_sections(file.text).get("options.entry_points", {}))
    if block is None:
        return Manifest(entry_points=points)
    dependencies = _lines(file, r"(?:^|(?<==))[ \t]+(\w.*)", *block.span(1))
    return Manifest(
        location=Span(file.path),
        dependencies=dependencies,
        entry_points=points,
        complete="file:" not in block[1],
    )


# Often a description of the author's machine, so they count only where nothing else declares anything.
_ENVIRONMENTS = {"environment.yml": _conda, "environment.yaml": _conda, "pixi.toml": _toml}
