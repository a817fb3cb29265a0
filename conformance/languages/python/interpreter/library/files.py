"""Paths, and the project's own files: descriptions and tool lists are sometimes kept in them."""

import posixpath
import re
from fnmatch import fnmatchcase
from functools import partial
from pathlib import PurePosixPath

from conformance.languages.python.interpreter.core import Interpreter
from conformance.languages.python.interpreter.imports import VIRTUAL_ROOT
from conformance.languages.python.interpreter.library.builtin import first
from conformance.languages.python.interpreter.objects import Library, Model
from conformance.languages.python.interpreter.operators import as_text, safely
from conformance.languages.python.interpreter.values import (
    OPAQUE,
    Arguments,
    External,
    Instance,
    Module,
    Value,
)

library = Library()

PATH = "pathlib.Path"
library.aliases |= {"pathlib.PurePath": PATH, "pathlib.PosixPath": PATH}
library.aliases["importlib_resources"] = "importlib.resources"
_MAX_PATH = 4096
_MAX_FOLDERS = 500  # that one search may list
_OPEN_FILE = "builtins.open"


def _path(interpreter: Interpreter, location: Value) -> Instance:
    path = Instance(interpreter.machine.clock, External(PATH))
    path.state = location if isinstance(location, PurePosixPath) else None
    return path


def name_in_tree(path: Value) -> str | None:
    """The name, relative to the tree's root, of a path that was built from `__file__`."""
    text = as_text(path) if isinstance(path, str | Instance) else None
    normal = posixpath.normpath(text) + "/" if isinstance(text, str) else ""
    return normal.removeprefix(VIRTUAL_ROOT).rstrip("/") if normal.startswith(VIRTUAL_ROOT) else None


def folder_in_tree(path: Value) -> str | None:
    name = name_in_tree(path)
    return name and f"{name}/"


@library.model(PATH, f"{PATH}.joinpath", f"{PATH}.resolve", f"{PATH}.absolute", f"{PATH}.expanduser")
def _join(interpreter: Interpreter, call: Arguments) -> Value:
    parts = list(map(as_text, call.positional))
    fits = sum(len(part) for part in parts if isinstance(part, str)) <= _MAX_PATH
    return _path(interpreter, safely(PurePosixPath, *parts) if fits else None)


@library.model(f"{PATH}.home", f"{PATH}.cwd")
def _elsewhere(interpreter: Interpreter, call: Arguments) -> Value:
    return _path(interpreter, None)


def _derived(name: str, interpreter: Interpreter, call: Arguments) -> Value:
    location = getattr(first(call), "state", None)
    if not isinstance(location, PurePosixPath):
        return _path(interpreter, None)
    return _path(interpreter, safely(getattr(location, name), *map(as_text, call.positional[1:])))


def _part(name: str, interpreter: Interpreter, path: Instance) -> Value:
    if not isinstance(path.state, PurePosixPath):
        return _path(interpreter, None) if name == "parent" else OPAQUE
    if name == "parent":
        return _path(interpreter, path.state.parent)
    return (
        [_path(interpreter, it) for it in path.state.parents]
        if name == "parents"
        else getattr(path.state, name)
    )


for _name in ("with_name", "with_suffix", "relative_to"):
    library.models[f"{PATH}.{_name}"] = partial(_derived, _name)
for _name in ("parent", "parents", "name", "stem", "suffix", "parts"):
    library.properties[f"{PATH}.{_name}"] = partial(_part, _name)


def _on_text(function: Value, interpreter: Interpreter, call: Arguments) -> Value:
    return safely(function, *map(as_text, call.positional))


for _function in (posixpath.join, posixpath.dirname, posixpath.basename, posixpath.splitext):
    library.models[f"os.path.{_function.__name__}"] = partial(_on_text, _function)
for _name in ("abspath", "realpath", "normpath"):
    library.models[f"os.path.{_name}"] = partial(_on_text, posixpath.normpath)


@library.model("importlib.resources.files")
def _package_folder(interpreter: Interpreter, call: Arguments) -> Value:
    package = call.get(0, "package", call.get(None, "anchor")) or interpreter.module_of(call.file)
    package = interpreter.imported(package, call.file) if isinstance(package, str) else package
    location = PurePosixPath(VIRTUAL_ROOT + package.file.name) if isinstance(package, Module) else None
    return _path(interpreter, location and location.parent)


@library.model(f"{PATH}.read_text")
def _read(interpreter: Interpreter, call: Arguments) -> Value:
    return _text_at(interpreter, first(call))


def _text_at(interpreter: Interpreter, path: Value) -> Value:
    name = name_in_tree(path)
    file = interpreter.layout.tree.find(name) if name else None
    return file.text if file and not file.problem else OPAQUE


def _is_there(kinds: tuple[str, ...], interpreter: Interpreter, call: Arguments) -> Value:
    """What the project does not hold may be made later."""
    name = name_in_tree(first(call))
    if name and interpreter.layout.tree.find(name):
        return "file" in kinds
    return "folder" in kinds if name and interpreter.layout.entries_in(f"{name}/") else OPAQUE


for _name, _kinds in {"exists": ("file", "folder"), "is_file": ("file",), "is_dir": ("folder",)}.items():
    for _owner in (f"{PATH}.{_name}", f"os.path.{_name.replace('_', '')}"):
        library.models[_owner] = partial(_is_there, _kinds)


@library.model(_OPEN_FILE, f"{PATH}.open")
def _open(interpreter: Interpreter, call: Arguments) -> Value:
    opened = Instance(interpreter.machine.clock, External(_OPEN_FILE))
    opened.state = first(call)
    return opened


@library.model(f"{_OPEN_FILE}.read")
def _read_open(interpreter: Interpreter, call: Arguments) -> Value:
    return _read(interpreter, call.replaced([getattr(first(call), "state", None)]))


def text_of(interpreter: Interpreter, source: Value) -> Value:
    """What a parser gets from a text, from bytes or from an open file."""
    if isinstance(source, Instance) and source.is_a(_OPEN_FILE):
        return _text_at(interpreter, source.state)
    return safely(source.decode) if isinstance(source, bytes) else source


@library.model(f"{PATH}.read_bytes")
def _read_bytes(interpreter: Interpreter, call: Arguments) -> Value:
    text = _read(interpreter, call)
    return safely(text.encode) if isinstance(text, str) else OPAQUE


def _resource(reading: Model, interpreter: Interpreter, call: Arguments) -> Value:
    """The older functions, which take a package and a name in it."""
    folder = _package_folder(interpreter, call)
    return reading(
        interpreter, call.replaced([_join(interpreter, call.replaced([folder, call.get(1, "resource")]))])
    )


library.models["pkgutil.get_data"] = partial(_resource, _read_bytes)
for _name, _model in {
    "read_text": _read,
    "read_binary": _read_bytes,
    "open_text": _open,
    "open_binary": _open,
    "path": _join,
}.items():
    library.models[f"importlib.resources.{_name}"] = partial(_resource, _model)
library.models["importlib.resources.as_file"] = _join


def _matches(interpreter: Interpreter, folder: str, steps: list[str]) -> list[str] | None:
    """Names below the folder that fit a pattern; None if the search is too long."""
    found: set[str] = set()
    pending = [("", 0)]
    for way, position in pending:  # it grows
        entries = interpreter.layout.entries_in(folder + way)
        interpreter.machine.steps += 10 + len(entries)
        if len(pending) > _MAX_FOLDERS:
            return None
        step, is_last = steps[position], position == len(steps) - 1
        if step == "**" and not is_last:
            pending += [(way, position + 1), *((way + it, position) for it in entries if it.endswith("/"))]
            continue
        fitting = [way + it for it in entries if fnmatchcase(it.rstrip("/"), step)]
        if is_last:
            found.update(it.rstrip("/") for it in fitting)
        else:
            pending += [(it, position + 1) for it in fitting if it.endswith("/")]
    return sorted(found)


def _search(interpreter: Interpreter, start: Value, pattern: Value) -> list[str] | None:
    """None where the project holds no such data: it may be put there later."""
    folder = folder_in_tree(start)
    if folder is None or not isinstance(pattern, str) or len(pattern) > _MAX_PATH or pattern.endswith("**"):
        return None
    names = _matches(interpreter, folder, pattern.split("/"))
    return names if names or pattern.endswith(".py") else None


def _paths(interpreter: Interpreter, start: Value, pattern: Value) -> Value:
    names = _search(interpreter, start, pattern)
    return (
        OPAQUE if names is None else [_path(interpreter, PurePosixPath(as_text(start), it)) for it in names]
    )


@library.model(f"{PATH}.glob")
def _glob(interpreter: Interpreter, call: Arguments) -> Value:
    return _paths(interpreter, first(call), call.get(1, "pattern"))


@library.model(f"{PATH}.rglob")
def _glob_below(interpreter: Interpreter, call: Arguments) -> Value:
    return _paths(interpreter, first(call), safely("**/".__add__, call.get(1, "pattern")))


@library.model(f"{PATH}.iterdir")
def _iterdir(interpreter: Interpreter, call: Arguments) -> Value:
    return _paths(interpreter, first(call), "*")


@library.model("os.listdir")
def _listdir(interpreter: Interpreter, call: Arguments) -> Value:
    return _search(interpreter, first(call), "*") or OPAQUE


@library.model("glob.glob", "glob.iglob")
def _glob_text(interpreter: Interpreter, call: Arguments) -> Value:
    pattern = as_text(first(call))
    if not isinstance(pattern, str) or call.keywords.keys() - {"recursive"}:
        return OPAQUE
    start = re.split(r"[*?\[]", pattern)[0].rpartition("/")[0]
    rest = pattern[len(start) + 1 :]
    names = _search(interpreter, start, rest if call.keywords.get("recursive") else rest.replace("**", "*"))
    return OPAQUE if names is None else [f"{start}/{it}" for it in names if "/." not in f"/{it}"]
