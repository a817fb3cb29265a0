"""Decides which of the files that a walk found are the sources of a package that may hold a server."""

import re
from collections import defaultdict
from collections.abc import Iterator

from conformance.languages.typescript import PACKAGE, SDKS, SUFFIXES, TESTS, TYPED
from conformance.languages.typescript.documents import (
    DEPENDENCY_TABLES,
    document,
    folder_of,
    folders_above,
    is_package,
    strings,
    table,
)
from conformance.languages.typescript.syntax.unbundling import unbundled
from conformance.source.conventions import Found, Selected
from conformance.source.files import SourceFile

OUTPUT_FOLDERS = ("dist", "build", "lib")
DECLARATIONS = re.compile(r"\.d\.[cm]?ts$")

_TOOL_SETTINGS = re.compile(r"(?:^|/)[^/]*\.(?:config|setup)\.\w+$")
_IMPORTS_SDK = re.compile(rf"""["'](?:npm:)?(?:{"|".join(SDKS)})["'/@]""")
_IMPORTS_SERVER = re.compile(
    r"""["'](?:npm:)?(?:@modelcontextprotocol/(?:sdk(?:@[^/"']*)?/server|server)|fastmcp)\b"""
)
_LIKELY_ENTRY = re.compile(r"(?i)(?:[^/]+/)?[^/]*(?:server|mcp|index|main)[^/]*")
_LARGEST = 1_000_000  # characters
_LONG_LINE = 5_000
_NEAR_TOP = 1  # folders deep


def is_bundle(file: SourceFile) -> bool:
    """Minified, or too large to have been written by hand."""
    return not file.name.endswith(TYPED) and file.name.endswith(SUFFIXES) and file.derived(_is_bundle)


def _is_bundle(file: SourceFile) -> bool:
    own = unbundled(file)
    text = "\n".join(map(str.rstrip, own.split("\n"))) if own else file.text
    if len(text) > _LARGEST or (file.problem and file.problem.detail.count("max-file-size")):
        return True
    # One long text or an inline source map is not minified code.
    long = [it for it in text.split("\n") if len(it) > _LONG_LINE and not it.startswith("//")]
    is_dense = any(len(re.findall(r"[;}](?:var|let|const|return|function|if)\b", it)) > 20 for it in long)
    return is_dense or file.name.endswith(".min.js")


def _bundles_sdk(file: SourceFile) -> bool:
    """Bundling leaves no import of the SDK, but the names of the protocol's methods stay."""
    return "tools/list" in file.text and bool(is_bundle(file) or unbundled(file))


def select(found: Found) -> Selected:
    """A package that has nothing to do with an SDK is a front end or a tool, and is left out."""
    manifests = (it for it in found.names if it.rpartition("/")[2] == PACKAGE)
    packages = {it.removesuffix(PACKAGE): file for it in manifests if is_package(file := found.open(it))}
    sources: dict[str, list[str]] = defaultdict(list, {folder: [] for folder in packages})
    for name in filter(_is_source, found.names):
        sources[next((it for it in folders_above(name) if it in packages), "")].append(name)
    declaring = {folder for folder, file in packages.items() if _declares_sdk(file)}
    serving = set()
    for folder, own in sources.items():
        is_likely = found.is_alone or not declaring.isdisjoint(folders_above(folder + PACKAGE))
        if is_likely and folder in packages:
            own[:] = dict.fromkeys([*own, *_published(folder, own, packages[folder], found)])
        likely = (it for it in own if is_likely or _LIKELY_ENTRY.fullmatch(it, len(folder)))
        pattern = _IMPORTS_SDK if found.is_alone else _IMPORTS_SERVER
        importing = (
            file.name
            for file in map(found.open, likely)
            if pattern.search(file.text) or (found.is_alone and _bundles_sdk(file))
        )
        if folder not in packages and not found.is_alone:
            own[:] = list(importing)  # nothing else tells them from the scripts of a web page
            serving.update([folder] if own else [])
        elif (found.is_alone and own and folder in declaring) or any(importing):
            serving.add(folder)
    folders = _with_related(serving, packages)
    chosen = [it for each in folders for it in _without_copies(each, sources[each])]
    bundles = {it for it in chosen if is_bundle(found.open(it))}
    above = {it for each in folders for it in folders_above(each + PACKAGE)}
    others = [it for it in found.names if not it.endswith(SUFFIXES) and folder_of(it) in above]
    return Selected(sorted({*chosen, *others} - bundles), sorted(bundles))


def _with_related(serving: set[str], packages: dict[str, SourceFile]) -> set[str]:
    """With the packages of the workspace that build on them, and then all that any of these need."""
    named = {str(document(file).get("name")): folder for folder, file in packages.items()}
    needs = [
        (folder, named[name])
        for folder, file in packages.items()
        for key in DEPENDENCY_TABLES
        for name in table(document(file), key).keys() & named.keys()
    ]
    folders = set(serving)
    for links in ([(needed, user) for user, needed in needs], needs):
        while more := {end for start, end in links if start in folders} - folders:
            folders |= more
    return folders


def _is_source(name: str) -> bool:
    return name.endswith(SUFFIXES) and not DECLARATIONS.search(name) and not re.search(TESTS, name)


def _declares_sdk(manifest: SourceFile) -> bool:
    if not (values := document(manifest)):
        return bool(_IMPORTS_SDK.search(manifest.text))
    return any(sdk in table(values, key) for key in DEPENDENCY_TABLES for sdk in SDKS)


def _published(folder: str, sources: list[str], manifest: SourceFile, found: Found) -> Iterator[str]:
    """The built code of a package that comes without its sources."""
    written = [it for it in sources if not _TOOL_SETTINGS.search(it)]
    if any(it.startswith(f"{folder}src/") for it in written):
        return
    typed = [it.removeprefix(folder) for it in written if it.endswith(TYPED)]
    if any(not it.startswith(("scripts/", "examples/")) for it in typed):
        return
    values = document(manifest)
    mentions = [*strings([values.get(key) for key in ("bin", "main", "module", "exports")])]
    mentions += (found.open(it).text for it in written if it.count("/", len(folder)) <= _NEAR_TOP)
    for output in OUTPUT_FOLDERS:
        if not written or any(re.search(rf"""(?:^|[/"']){output}[/"']""", it) for it in mentions):
            yield from filter(_is_source, found.below(folder + output))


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
