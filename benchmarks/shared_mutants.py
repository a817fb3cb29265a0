"""Checks on published servers that each mutant's trial in a shared copy is the one that it has alone.

Usage: shared_mutants.py [--profile NAME] [NAME OF A PUBLISHED SERVER, OR PATH]...
"""

import argparse
import sys
import time
from pathlib import Path

from corpus import PUBLISHED, published

from conformance.checking import Settings, load_settings
from conformance.mutation.rule_scorer import RuleScorer
from conformance.mutation.run import mutate_path

SERVERS = ("mcp-server-git", "mcp-neo4j-cypher", "mcp-clickhouse")


def differences(name: str, settings: Settings) -> int:
    path = published(name) if name in PUBLISHED else Path(name)
    started = time.perf_counter()
    shared = mutate_path(path, settings, jobs=None).trials
    between = time.perf_counter()
    # A scorer that is handed in gets a copy for each mutant.
    alone = mutate_path(path, settings, scorer=RuleScorer(settings.without_waivers()), jobs=None).trials
    times = f"{between - started:.1f} s shared, {time.perf_counter() - between:.1f} s alone"
    differing = [(one, other) for one, other in zip(shared, alone, strict=True) if one != other]
    print(f"{name}: {len(differing)} of {len(alone):,} trials differ; {times}", flush=True)
    for one, other in differing:
        print(f"  {one.mutant.operator.id} on {one.mutant.label}:", end=" ")
        print(f"{one.outcome} {one.reacted} shared, {other.outcome} {other.reacted} alone")
    return len(differing)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("servers", nargs="*", default=SERVERS)
    parser.add_argument("--profile", default="default")
    options = parser.parse_args()
    settings = load_settings(options.profile)
    return int(sum(differences(name, settings) for name in options.servers) > 0)


if __name__ == "__main__":
    sys.exit(main())
