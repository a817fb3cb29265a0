"""Counts the tool names that are read from the Java servers of expected/java-draws.toml.

Name a draw to read only its servers. The exit status is 1 if a name is invented.
"""

import argparse
import sys
import tomllib
from typing import Any

from accuracy import EXPECTED, primitives
from corpus import checkout


def measure(draw: str, servers: dict[str, Any]) -> int:
    """Prints the draw's table, and returns the number of invented names."""
    print(f"\n| Server ({draw} draw) | Labelled | Named | Invented | Unknown tools |\n|---|---|---|---|---|")
    rows = []
    for repository, labels in servers.items():
        tools = primitives(checkout(repository, labels["commit"]) / labels["folder"])["tools"]
        read, labelled = {tool.name for tool in tools if tool.name}, set(labels["tools"])
        invented = read - labelled - set(labels.get("optional-tools", []))
        rows.append((len(labelled), len(read & labelled), len(invented), sum(not it.name for it in tools)))
        print("|", " | ".join(map(str, [repository, *rows[-1]])), "|", flush=True)
        for name in sorted(invented):
            print(f"invented: {repository}: {name}", file=sys.stderr)
    totals = [sum(column) for column in zip(*rows, strict=True)]
    print("|", " | ".join(map(str, ["Total", *totals])), "|")
    return totals[2]


def main() -> int:
    draws = tomllib.loads((EXPECTED / "java-draws.toml").read_text("utf-8"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("draw", nargs="?", choices=list(draws))
    chosen = parser.parse_args().draw
    return int(sum(measure(draw, servers) for draw, servers in draws.items() if chosen in (None, draw)) > 0)


if __name__ == "__main__":
    sys.exit(main())
