"""The versions that lock files pin, and npm's ranges."""

import re

from conformance.languages.typescript.documents import document, folders_above, table
from conformance.source.files import SourceFile

_VERSION = r"(\d+\.\d+\.\d+(?:-[\w.]+)?)"
_CLAUSE = re.compile(r"([<>]=?|[=^~]|)v?(\d{1,9}(?:\.\d{1,9}){0,2})(?:\.[xX*])*(-[\w.]+)?(?:\+[\w.]+)?")
_ANY = ("", "*", "x")


def locked(lock: SourceFile, member: str, member_name: str, package: str, declared: str) -> str | None:
    """`member` is the folder of the package that depends on it, from the lock file's folder."""
    if lock.name.endswith(".json"):
        values = document(lock)
        places = [("packages", f"{it}node_modules/{package}") for it in folders_above(f"{member}.")]
        versions = (table(values, *it).get("version") for it in (*places, ("dependencies", package)))
        return next((it for it in versions if isinstance(it, str)), None)
    name, text = re.escape(package), lock.text
    if lock.name.endswith("bun.lock"):
        patterns = [rf'"{it}{name}": \["{name}@{_VERSION}' for it in (re.escape(f"{member_name}/"), "")]
    elif lock.name.endswith("yarn.lock"):
        ranges = (rf"(?:npm:)?{re.escape(declared)}",) if declared else ()
        patterns = [
            rf'^(?:\S.*, )?"?{name}@{it}"?(?:,.*)?:\n +version:? "?{_VERSION}' for it in (*ranges, "[^,\n]*")
        ]
    else:
        own = re.search(rf"(?m)^  '?{re.escape(member.rstrip('/') or '.')}'?:\n((?:    .*\n)*)", text)
        entry = rf"^ +'?{name}'?:(?:\n +specifier: .*\n +version:)? {_VERSION}"
        if found := re.search(entry, own[1] if own else text, re.MULTILINE):
            return found[1]
        patterns = [rf"^  '?/?{name}[@/]{_VERSION}"]
    return next((found[1] for it in patterns if (found := re.search(it, text, re.MULTILINE))), None)


def lowest(declared: str) -> str | None:
    """The first version of a range's last alternative, which is the one that a fresh install takes."""
    found = re.match(r"[\s>=^~v]*(\d{1,9}(?:\.\d{1,9}){0,2})(-[\w.]+)?", declared.rpartition("||")[2])
    return found and ".".join((*found[1].split("."), "0", "0")[:3]) + (found[2] or "")


def comparisons(declared: str) -> str | None:
    """Alternatives give the one range that covers them all."""
    bounds = [_bounds(it.strip()) for it in declared.split("||")]
    if None in bounds:
        return None
    lows, highs = zip(*filter(None, bounds), strict=True)
    return ",".join(filter(None, (min(lows, key=_numbers), (all(highs) and max(highs, key=_numbers)) or "")))


def _numbers(comparison: str) -> list[int]:
    return [int(it) for it in re.findall(r"\d+", comparison)]


def _bounds(written: str) -> tuple[str, str] | None:
    if written in _ANY:
        return "", ""
    written = re.sub(r"(?<=[<>=^~])\s+", "", re.sub(r"^(\S+) +- +(\S+)$", r">=\1 <=\2", written))
    low = high = ""
    for clause in map(_CLAUSE.fullmatch, written.split()):
        if clause is None:
            return None
        operator, numbers, version = clause[1], _numbers(clause[2]), clause[2] + (clause[3] or "")
        if not operator.startswith("<"):
            low = f">={version}"
        if operator == "<":
            high = f"<{version}"
        elif operator in ("", "=", "<=") and len(numbers) == 3:
            high = f"<={version}"
        elif not operator.startswith(">"):
            first = next((index for index, it in enumerate(numbers) if it), len(numbers) - 1)
            *fixed, last = numbers[: {"^": first + 1, "~": 2}.get(operator, 3)]
            high = "<" + ".".join(map(str, (*fixed, last + 1)))
    return low, high
