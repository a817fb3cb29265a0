"""Compares JSON reports of `mutate` about one server, on the mutants that all of them tried."""

import json
import sys
from collections import Counter
from pathlib import Path


def outcomes(report: Path) -> dict[tuple[str, str, str], str]:
    mutants = json.loads(report.read_bytes())["mutants"]
    return {(mutant["kind"], mutant["operator"], mutant["diff"]): mutant["outcome"] for mutant in mutants}


def main(reports: list[Path]) -> None:
    results = {report.stem: outcomes(report) for report in reports}
    shared = sorted(set.intersection(*map(set, results.values())))
    kinds = Counter(kind for kind, _, _ in shared)
    sites = Counter(operator for _, operator, _ in shared)
    for name, result in results.items():
        tally = Counter(result[key] for key in shared)
        print(
            f"{name}: {tally['caught']}/{kinds['defect']} defects caught, "
            f"{tally['quiet']}/{kinds['harmless']} harmless quiet"
        )
        wrong = Counter((result[key], key[1]) for key in shared if result[key] not in ("caught", "quiet"))
        for (outcome, operator), count in sorted(wrong.items()):
            print(f"  {outcome} {operator} {count}/{sites[operator]}")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit("usage: compare_scorers.py REPORT.json...")
    main([Path(argument) for argument in sys.argv[1:]])
