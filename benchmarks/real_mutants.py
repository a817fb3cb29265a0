"""Runs `mutate` on the published servers of corpus.py, and adds up the outcomes.

Usage: real_mutants.py [OPTION OF MUTATE]...
"""

import json
import subprocess
import sys
from collections import Counter

from corpus import PUBLISHED, published


def outcomes(name: str, options: list[str]) -> Counter[tuple[str, str]]:
    command = [sys.executable, "-m", "conformance", "mutate", published(name), "--no-config", *options]
    done = subprocess.run([*command, "--format", "json"], stdout=subprocess.PIPE)
    if done.returncode not in (0, 1):
        sys.exit(f"mutate could not run on {name}")
    return Counter((mutant["kind"], mutant["outcome"]) for mutant in json.loads(done.stdout)["mutants"])


def summary(counts: Counter[tuple[str, str]]) -> str:
    kinds = Counter(kind for kind, _ in counts.elements())
    return (
        f"{counts['defect', 'caught']:,} of {kinds['defect']:,} defects caught, "
        f"{counts['harmless', 'quiet']:,} of {kinds['harmless']:,} harmless changes quiet"
    )


def main(options: list[str]) -> int:
    total: Counter[tuple[str, str]] = Counter()
    for name in PUBLISHED:
        counts = outcomes(name, options)
        print(f"{name}: {summary(counts)}", flush=True)
        total += counts
    print(f"In all: {summary(total)}")
    return int(any(outcome not in ("caught", "quiet") for _, outcome in total))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
