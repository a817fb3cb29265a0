"""Decides which of the files that a walk found are the sources of a package that may hold a server."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from conformance.languages.typescript.documents import (
    DEPENDENCY_TABLES,
    PACKAGE,
    document,
    folders_above,
    is_package,
    strings,
    table,
)
from conformance.source.files import SourceFile

TYPED = (".ts", ".tsx", ".mts", ".cts")
SUFFIXES = (*TYPED, ".js", ".jsx", ".mjs", ".cjs")
SDKS = ("@modelcontextprotocol/sdk", "@modelcontextprotocol/server", "fastmcp")
OUTPUT_FOLDERS = ("dist", "build", "lib")
DECLARATIONS = re.compile(r"\.d\.[cm]?ts$")
TESTS = re.compile(
    r"(?:(?:^|/)(?:__(?:tests?|mocks|fixtures)__|e2e)/.*|[.-](?:test|spec|test-d)|(?:^|/)tests?)\.[cm]?[jt]sx?$"
)

_TOOL_SETTINGS = re.compile(r"(?:^|/)[^/]*\.(?:config|setup)\.\w+$")
_IMPORTS_SDK = re.compile(rf"""["'](?:npm:)?(?:{"|".join(SDKS)})["'/@]""")
_LARGEST = 1_000_000  # characters
_LONG_LINE = 5_000
_NEAR_TOP = 1  # folders deep


def is_bundle(file: SourceFile) -> bool:
    """Minified, or too large to have been written by hand."""
    return not file.name.endswith(TYPED) and file.name.endswith(SUFFIXES) and file.derived(_is_bundle)


def _is_bundle(file: SourceFile) -> bool:
    if len(file.text) > _LARGEST or (file.problem and file.problem.detail.count("max-file-size")):
        return True
    # One long text or an inline source map is not minified code.
    long = [it for it in file.text.split("\n") if len(it) > _LONG_LINE and not it.startswith("//")]
    is_dense = any(len(re.findall(r"[;}](?:var|let|const|return|function|if)\b", it)) > 20 for it in long)
    return is_dense or file.name.endswith(".min.js")


def select(
    names: list[str], opened: Callable[[str], SourceFile], below: Callable[[str], list[str]], is_alone: bool
) -> list[str]:
    """Beside another language, a package that uses no SDK is a front end or a tool, and is left out."""
    manifests = [it for it in names if it.rpartition("/")[2] == PACKAGE]
    packages = {it.removesuffix(PACKAGE): opened(it) for it in manifests if is_package(opened(it))}
    sources: dict[str, list[str]] = defaultdict(list, {folder: [] for folder in packages})
    for name in filter(_is_source, names):
        sources[next((it for it in folders_above(name) if it in packages), "")].append(name)
    declaring = {folder for folder, file in packages.items() if _declares_sdk(file)}
    chosen: list[str] = []
    for folder, own in sources.items():
        near = (it for it in own if it.count("/", len(folder)) <= _NEAR_TOP)
        if is_alone or folder in declaring or any(_IMPORTS_SDK.search(opened(it).text) for it in near):
            built = _published(folder, own, packages[folder], opened, below) if folder in packages else ()
            chosen += _without_copies(folder, list(dict.fromkeys([*own, *built])))
    return [*chosen, *(it for it in names if not it.endswith(SUFFIXES))] if chosen else []


def _is_source(name: str) -> bool:
    return name.endswith(SUFFIXES) and not DECLARATIONS.search(name) and not TESTS.search(name)


def _declares_sdk(manifest: SourceFile) -> bool:
    if not (values := document(manifest)):
        return bool(_IMPORTS_SDK.search(manifest.text))
    return any(sdk in table(values, key) for key in DEPENDENCY_TABLES for sdk in SDKS)


def _published(
    folder: str,
    sources: list[str],
    manifest: SourceFile,
    opened: Callable[[str], SourceFile],
    below: Callable[[str], list[str]],
) -> Iterator[str]:
    """The built code of a package that comes without its sources."""
    written = [it for it in sources if not _TOOL_SETTINGS.search(it)]
    if any(it.startswith(f"{folder}src/") for it in written):
        return
    typed = [it.removeprefix(folder) for it in written if it.endswith(TYPED)]
    if any(not it.startswith(("scripts/", "examples/")) for it in typed):
        return
    values = document(manifest)
    mentions = [*strings([values.get(key) for key in ("bin", "main", "module", "exports")])]
    mentions += (opened(it).text for it in written if it.count("/", len(folder)) <= _NEAR_TOP)
    for output in OUTPUT_FOLDERS:
        if not written or any(re.search(rf"""(?:^|[/"']){output}[/"']""", it) for it in mentions):
            yield from filter(_is_source, below(folder + output))


def _without_copies(folder: str, names: list[str]) -> list[str]:
    """Without what the compiler made of another of them, and the CommonJS twin of an ES module."""
    known = set(names)
    typed = {it.rpartition(".")[0] for it in names if it.endswith(TYPED)}

    def is_copy(name: str) -> bool:
        stem = name.rpartition(".")[0]
        top, _, rest = stem.removeprefix(folder).partition("/")
        if stem in typed or (top in OUTPUT_FOLDERS and f"{folder}src/{rest}" in typed):
            return True
        twins = {re.sub(r"/(?:cjs|commonjs)/", "/esm/", name), re.sub(r"\.cjs$", ".js", name)} - {name}
        return top in OUTPUT_FOLDERS and not known.isdisjoint(twins)

    return [it for it in names if it.endswith(TYPED) or not is_copy(it)]
