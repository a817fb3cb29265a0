"""The modules that a project gives and imports. The text is only searched, so prose may add to them."""

import re
import sys
from collections.abc import Iterator

from conformance.languages.record import Links
from conformance.source.files import SourceFile

# It starts with a fixed word, which makes the search quick: `from` is looked for afterwards.
_IMPORT = re.compile(r"""import(?:_module\(\s*f?["']([\w.]+)|[ \t]*\(([^)]*)|[ \t*]((?:.*\\\n)*[^\n;#]*))""")
_BEFORE = re.compile(r"(?:^|[:;])\s*(?:from\b\s*(\.*)\s*([\w.]*)[\s\\]*)?$")
_NAME = re.compile(r"(?:^|,)[\s\\]*([\w.]+)")
_ALWAYS_INSTALLED = sys.stdlib_module_names | {"mcp", "fastmcp"}


def links(folder: str, files: list[SourceFile]) -> Links:
    sources = [file for file in files if file.name.endswith(".py")]
    packages = {it.name.removesuffix("__init__.py") for it in sources if it.name.endswith("/__init__.py")}
    packages -= {folder, f"{folder}src/"}  # these are searched all the same
    used = {name for file in sources for name in _imported_by(file)}
    return Links(
        gives={name for file in sources for name in _names_of(file, packages)},
        uses={name for name in used if name.partition(".")[0] not in _ALWAYS_INSTALLED},
    )


def _names_of(file: SourceFile, packages: set[str]) -> Iterator[str]:
    """Its dotted names and those of its packages, from each folder that may be on the search path."""
    steps = file.name.removesuffix(".py").split("/")
    for start in range(len(steps)):
        if "/".join([*steps[:start], ""]) not in packages:
            yield from (".".join(steps[start:end]) for end in range(start + 1, len(steps) + 1))


def _imported_by(file: SourceFile) -> Iterator[str]:
    text = file.text
    for found in _IMPORT.finditer(text):
        if found[1]:
            yield found[1].rstrip(".")
            continue
        start = text.rfind("\n", 0, found.start()) + 1
        while text.endswith("\\\n", 0, start):
            start = text.rfind("\n", 0, start - 1) + 1
        if before := _BEFORE.search(text[start : found.start()]):
            dots, module = before.groups("")
            steps = [*(file.name.split("/")[: -len(dots)] if dots else ()), *filter(None, [module])]
            yield ".".join(steps)
            names = _NAME.findall(re.sub("#.*", "", found[2]) if found[2] else found[3] or "")
            yield from (".".join([*steps, name]) for name in names)
