"""Takes the libraries out of a bundle that is not minified, where a comment names the origin of each part."""

import re
from collections.abc import Iterator

from conformance.source.files import SourceFile

_SDK = "@modelcontextprotocol/sdk"
_SDK_PART = re.compile(rf"(?m)^// \S*node_modules/{_SDK}/dist/esm/server/")
_PART = re.compile(r"(?m)^(?=// \S+\.(?:[cm]?[jt]sx?|json)\r?$)")
_LIBRARY = re.compile(r"// \S*node_modules/((?:@[^/\s]+/)?[^/\s]+)/(\S+)")
_DECLARED = re.compile(r"(?m)^(?:var|let|const|class|(?:async )?function\*?) ([\w$]+(?:, [\w$]+)*)")
_NAMESPACE = re.compile(r"\w+_exports|exports_\w+")


def unbundled(file: SourceFile) -> str | None:
    """With imports in place of the libraries, and all else where it was. None unless it holds the SDK."""
    return file.derived(_unbundled)


def _unbundled(file: SourceFile) -> str | None:
    if f"node_modules/{_SDK}/" not in file.text or not _SDK_PART.search(file.text):
        return None
    parts = [(part, _LIBRARY.match(part)) for part in _PART.split(file.text)]
    if parts[-1][1]:  # the bundle's own exports would go with it
        return None
    used = {name for part, library in parts if not library for name in re.findall(r"[\w$]+", part)}
    kept = []
    for part, library in parts:
        if library:
            imports = "".join(_imports(part, library[1], library[2], used))
            breaks = "\n" * part.count("\n")
            room = len(part.encode()) - len(imports.encode()) - len(breaks)
            if room < 0:
                return None
            kept.append(imports + " " * room + breaks)
        else:
            kept.append(part)
    return "".join(kept)


def _imports(part: str, package: str, path: str, used: set[str]) -> Iterator[str]:
    module = package
    if package == _SDK:
        module += "/" + path.removeprefix("dist/esm/")
    elif package == "zod" and (version := re.search(r"\bv[34]\b(?:/mini)?", path)):
        module += "/" + version[0]
    for name in (it for names in _DECLARED.findall(part) for it in names.split(", ") if it in used):
        export = name.rstrip("0123456789")  # the bundler numbers names that clash
        if _NAMESPACE.fullmatch(export):
            yield f'import*as {name} from"{module}";'
        elif export.endswith("_default"):
            yield f'import {name} from"{module}";'
        else:
            yield f'import{{{export} as {name}}}from"{module}";'
