"""Paths, and the project's own files: descriptions and tool lists are sometimes kept in them."""

import json
import posixpath
from fnmatch import fnmatchcase
from functools import partial
from pathlib import PurePosixPath

from conformance.languages.python.interpreter.core import Interpreter
from conformance.languages.python.interpreter.imports import VIRTUAL_ROOT
from conformance.languages.python.interpreter.library.builtin import first
from conformance.languages.python.interpreter.objects import Library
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
_MAX_PATH = 4096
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
    package = interpreter.imported(first(call), call.file) if isinstance(first(call), str) else first(call)
    location = PurePosixPath(VIRTUAL_ROOT + package.file.name) if isinstance(package, Module) else None
    return _path(interpreter, location and location.parent)


@library.model(f"{PATH}.read_text")
def _read(interpreter: Interpreter, call: Arguments) -> Value:
    name = name_in_tree(first(call))
    file = interpreter.layout.tree.find(name) if name else None
    return file.text if file and not file.problem else OPAQUE


@library.model(f"{PATH}.exists", f"{PATH}.is_file", "os.path.exists", "os.path.isfile")
def _exists(interpreter: Interpreter, call: Arguments) -> Value:
    name = name_in_tree(first(call))
    return True if name and interpreter.layout.tree.find(name) else OPAQUE


@library.model(_OPEN_FILE, f"{PATH}.open")
def _open(interpreter: Interpreter, call: Arguments) -> Value:
    opened = Instance(interpreter.machine.clock, External(_OPEN_FILE))
    opened.state = first(call)
    return opened


@library.model(f"{_OPEN_FILE}.read")
def _read_open(interpreter: Interpreter, call: Arguments) -> Value:
    return _read(interpreter, call.replaced([getattr(first(call), "state", None)]))


@library.model("json.load")
def _load_json(interpreter: Interpreter, call: Arguments) -> Value:
    return safely(json.loads, _read_open(interpreter, call))


@library.model(f"{PATH}.glob")
def _glob(interpreter: Interpreter, call: Arguments) -> Value:
    """Only scans for modules are followed: the tree does not list other files."""
    folder, pattern = folder_in_tree(first(call)), call.get(1, "pattern")
    if folder is None or not isinstance(pattern, str) or not pattern.endswith(".py") or "/" in pattern:
        return OPAQUE
    names = [name for name in interpreter.layout.names_in(folder) if fnmatchcase(name, pattern)]
    return [_path(interpreter, PurePosixPath(VIRTUAL_ROOT + folder + name)) for name in names]


@library.model("os.listdir")
def _listdir(interpreter: Interpreter, call: Arguments) -> Value:
    folder = folder_in_tree(first(call))
    names = [] if folder is None else [name.rstrip("/") for name in interpreter.layout.names_in(folder)]
    return names if any(name.endswith(".py") for name in names) else OPAQUE


@library.model(f"{PATH}.iterdir")
def _iterdir(interpreter: Interpreter, call: Arguments) -> Value:
    names = _listdir(interpreter, call)
    return (
        [_path(interpreter, PurePosixPath(as_text(first(call)), name)) for name in names]
        if isinstance(names, list)
        else OPAQUE
    )
