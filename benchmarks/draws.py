"""Compares what is read from randomly drawn Python servers with what each listed when it ran.

It prints each tool that is not exact, then the table of docs/reference/reading.md.
Arguments choose draws by name. The exit status is 1 if a tool is invented.
"""

import hashlib
import json
import sys
import tomllib
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from corpus import published

from conformance.languages.fallbacks import OTHER_LANGUAGES, read_whole
from conformance.model.protocol import UNKNOWN, Json, tool_shape
from conformance.source.walk import Skips

DRAWS = Path(__file__).parent / "expected" / "python-draws.toml"
SCHEMAS = {"input": "inputSchema", "output": "outputSchema"}
COLUMNS = {
    "servers": "Servers",
    "served": "Tools served",
    "named": "Named",
    "invented": "Invented",
    "input": "Input schemas equal",
    "output": "Output schemas equal",
}


def untitled(schema: Any, *, holds_names: bool = False) -> Any:
    """A property that is called `title` stays, and so does data."""
    if isinstance(schema, list):
        return [untitled(each) for each in schema]
    if not isinstance(schema, dict):
        return int(schema) if isinstance(schema, float) and schema.is_integer() else schema
    if holds_names:
        return {name: untitled(each) for name, each in schema.items()}
    return {
        key: untitled(each, holds_names=key in ("properties", "$defs", "default", "const"))
        for key, each in schema.items()
        if key != "title"
    }


def fingerprint(schema: Json | None) -> str | None:
    text = json.dumps(untitled(schema), sort_keys=True)
    return None if schema is None else hashlib.sha256(text.encode()).hexdigest()[:12]


def compare(package: str, listing: dict[str, Any], root: Path) -> Counter[str]:
    shapes = defaultdict(list)
    _, reading = read_whole(root, Skips(), [OTHER_LANGUAGES])
    for server in reading.servers:
        for tool in server.tools:
            if tool.listed and isinstance(tool.name, str):
                shapes[tool.name].append(tool_shape(tool))
    count = Counter(servers=1, served=len(listing["tools"]))
    for name in sorted(shapes.keys() - {*listing["tools"], *listing.get("declared-tools", [])}):
        count["invented"] += 1
        print(f"invented: {package}: {name}")
    for name, served in listing["tools"].items():
        if name not in shapes:
            print(f"not named: {package}: {name}")
            continue
        count["named"] += 1
        doubts = [path for shape in shapes[name] for path in shape.get("_meta", {}).get(UNKNOWN, [])]
        for measure, key in SCHEMAS.items():
            is_unknown = any(
                it.startswith((key, "arguments") if measure == "input" else key) for it in doubts
            )
            if not is_unknown and all(fingerprint(it.get(key)) == served.get(measure) for it in shapes[name]):
                count[measure] += 1
            else:
                print(f"{'unknown' if is_unknown else 'wrong'} {measure} schema: {package}: {name}")
    return count


def main(draws: Path = DRAWS, download: Callable[[str, str], Path] = published) -> int:
    counts = {
        draw: sum(
            (compare(name, it, download(name, it["version"])) for name, it in listings.items()),
            Counter[str](),
        )
        for draw, listings in tomllib.loads(draws.read_text("utf-8")).items()
        if draw in sys.argv[1:] or not sys.argv[1:]
    }
    print("\n| Draw |", " | ".join(COLUMNS.values()), "|\n|" + "---|" * (len(COLUMNS) + 1))
    for draw, count in counts.items():
        print(f"| {draw} |", " | ".join(str(count[column]) for column in COLUMNS), "|")
    return int(any(count["invented"] for count in counts.values()))


if __name__ == "__main__":
    sys.exit(main())
