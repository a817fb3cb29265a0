"""Reads `mutmut results --all true`, and prints the share of mutants killed in each package."""

import sys
from collections import Counter, defaultdict


def main() -> None:
    packages: dict[str, Counter[str]] = defaultdict(Counter)
    for line in sys.stdin:
        name, _, status = line.strip().partition(": ")
        if name.startswith("conformance."):
            for package in (name.split(".")[1], "total"):
                packages[package][status] += 1
    if not packages:
        sys.exit("mutmut has no result")
    for package in sorted(packages, key=lambda package: (package == "total", package)):
        statuses = packages[package]
        killed = statuses.pop("killed", 0)
        tried = killed + statuses.total() - statuses["not checked"]
        share = f"{killed}/{tried} killed ({killed / tried:.1%})" if tried else "none tried"
        others = (f"{count} {status}" for status, count in statuses.most_common())
        print(f"{package}: {', '.join([share, *others])}")


if __name__ == "__main__":
    main()
