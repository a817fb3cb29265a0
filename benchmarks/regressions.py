"""Shows how the JSON of `check` and `inspect` differs between a revision and the working tree.

Usage: regressions.py REVISION [PROJECT]...
It runs on the samples and the real projects of corpus.py, or on those whose name holds one of the words.
The revision's results are kept, so only the first comparison with it runs both.
"""

import difflib
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from corpus import CACHE, real_projects

CHECKOUT = Path(__file__).parent.parent.resolve()
COMMANDS = ("check", "check --profile workshop", "inspect", "inspect --format mcp")


def exported(revision: str) -> Path:
    git = ["git", "-C", CHECKOUT]
    commit = subprocess.check_output([*git, "rev-parse", f"{revision}^{{commit}}"], text=True).strip()
    folder = CACHE / "mcp-conformance-bench" / "revisions" / commit
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            subprocess.run([*git, "archive", "--output", Path(scratch, "all.tar"), commit], check=True)
            with tarfile.open(Path(scratch, "all.tar")) as archive:
                archive.extractall(Path(scratch, "files"), filter="data")
            Path(scratch, "files").rename(folder)
    return folder


def result(product: Path, project: Path, command: str) -> dict[str, Any]:
    words = [*command.split(), ".", "--no-config", *([] if "--format" in command else ["--format", "json"])]
    # The cache starts empty: older revisions do not know --no-cache.
    with tempfile.TemporaryDirectory() as cache:
        done = subprocess.run(
            [sys.executable, "-P", "-m", "conformance", *words],
            cwd=project,
            env=os.environ | {"PYTHONPATH": str(product), "MCP_CONFORMANCE_CACHE_DIR": cache},
            capture_output=True,
            text=True,
        )
    return {"exit": done.returncode, "error": done.stderr, **json.loads(done.stdout or "{}")}


def kept_result(base: Path, name: str, project: Path, command: str) -> dict[str, Any]:
    kept = base / "results" / f"{name} {command}.json".replace("/", "+")
    if not kept.exists():
        kept.parent.mkdir(exist_ok=True)
        kept.write_text(json.dumps(result(base, project, command)), "utf-8")
    return json.loads(kept.read_text("utf-8"))


def lines(value: Any, path: str = "") -> Iterator[str]:
    """One for each finding or plain value. Items go by their names, so that an insertion moves no other."""
    if isinstance(value, dict) and "rule" not in value and value:
        for key, item in value.items():
            yield from lines(item, f"{path}.{key}")
    elif isinstance(value, list) and value:
        for item in value:
            label = item.get("name") or item.get("id") or "" if isinstance(item, dict) else ""
            yield from lines(item, f"{path}[{label}]")
    else:
        yield f"{path} = {json.dumps(value, ensure_ascii=False)}"


def differences(base: Path, run: tuple[str, Path, str]) -> list[str]:
    before, after = kept_result(base, *run), result(CHECKOUT, *run[1:])
    for document in (before, after):  # the order of findings is no part of a result
        document.get("findings", []).sort(key=lambda each: each["rule"])
    changed = difflib.unified_diff(list(lines(before)), list(lines(after)), n=0, lineterm="")
    return [line for line in changed if line[:2] in ("-.", "+.")]


def main(revision: str, *words: str) -> int:
    base = exported(revision)
    samples = {path.name: path for path in sorted((base / "sample_servers").iterdir()) if path.is_dir()}
    projects = samples | real_projects()
    chosen = [name for name in projects if not words or any(word in name for word in words)]
    runs = [(name, projects[name], command) for name in chosen for command in COMMANDS]
    differing = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for (name, _, command), found in zip(runs, pool.map(partial(differences, base), runs), strict=True):
            if found:
                differing += 1
                print(f"== {name}: {command}", *found, sep="\n")
    print(f"{differing} of {len(runs)} results differ from {revision}, on {len(chosen)} projects")
    return int(differing > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
