"""Grades two classes of 15 servers, and compares the marks with model-labelled ones.

Usage: python benchmarks/classes.py. A server that gets no mark counts as 0.
"""

import json
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from statistics import mean

CLASSES = Path(__file__).with_name("classes")
EXERCISE = ("--scale", "20", "--require-tool", "find_service", "--require-tool", "get_owner")


def graded(servers: Path) -> dict[str, float | None]:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "conformance", "grade", str(servers), *EXERCISE]
        run = subprocess.run([*command, "--output", f"{folder}/out", "--format", "json"], capture_output=True)
    if not run.stdout:
        sys.exit(run.stderr.decode())
    return {it["name"]: it["mark"] for it in json.loads(run.stdout)["submissions"]}


def compare(folder: Path) -> None:
    labels = tomllib.loads((folder / "marks.toml").read_text(encoding="utf-8"))
    given = graded(folder / "servers")
    marks = {name: given[name] or 0 for name in labels}
    gap = mean(abs(marks[name] - label["mark"]) for name, label in labels.items())
    working = [name for name, label in labels.items() if label["works"]]
    pairs = [
        (bad, good) for bad in labels for good in working if bad not in working and marks[bad] > marks[good]
    ]
    print(f"{folder.name}: mean gap {gap:.1f} out of 20, {len(pairs)} pairs in the wrong order")
    for bad, good in pairs:
        print(f"  {bad} ({marks[bad]:g}) cannot work, and outranks {good} ({marks[good]:g})")
    for name in labels:
        if given[name] is None:
            print(f"  {name} gets no mark")


if __name__ == "__main__":
    for each in sorted(CLASSES.iterdir()):
        compare(each)
