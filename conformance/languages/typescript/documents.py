"""Reads package.json and tsconfig.json, which may be broken or hold anything."""

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Any

from conformance.source.files import SourceFile

DEPENDENCY_TABLES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")

_STRING = r'("(?:\\.|[^"\\\n])*")'
_COMMENT = re.compile(_STRING + r"|//.*|(?s:/\*.*?(?:\*/|\Z))")
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*[}\]])")


def document(file: SourceFile | None) -> dict[str, Any]:
    """Comments and trailing commas are allowed. Empty for anything but an object."""
    return file.derived(_document) if file else {}


def _document(file: SourceFile) -> dict[str, Any]:
    try:
        try:
            value = json.loads(file.text)
        except ValueError:
            value = json.loads(_TRAILING_COMMA.sub(r"\1", _COMMENT.sub(r"\1", file.text)))
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def table(value: object, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def strings(value: object) -> Iterator[str]:
    """At any depth, in their order."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings(each)


def is_package(file: SourceFile | None) -> bool:
    """False for a package.json that only says which kind of modules its folder holds."""
    return file is not None and set(document(file)) != {"type"}


def folder_of(name: str) -> str:
    """With its slash; empty at the top."""
    return name[: name.rfind("/") + 1]


def folders_above(name: str) -> Iterator[str]:
    """From the nearest to the top."""
    while name:
        name = folder_of(name.removesuffix("/"))
        yield name


def joined(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))
