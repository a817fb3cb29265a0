"""Writes the tables of what each release of the Python SDKs has: make sdk-tables.

It installs the first release of each major version and the last of each minor one, and asks each with
sdk_probe.py. The answers are kept in a cache, so a later run installs only what is new.
"""

import ast
import hashlib
import importlib
import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import mypy
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

PROBE = Path(__file__).with_name("sdk_probe.py")
TABLES = Path(__file__).parents[1] / "conformance/languages/python/startup/tables"
CACHE = Path.home() / ".cache/mcp-conformance-sdks" / hashlib.sha256(PROBE.read_bytes()).hexdigest()[:12]
OLDEST = {"mcp": "1.0", "fastmcp": "2.0", "pydantic": "2.5"}
EXTRAS = {"mcp": "[cli]"}
# Often declared beside an SDK. Only the modules that they bring are recorded.
COMPANIONS = ("aiohttp", "beautifulsoup4", "httpx", "python-dotenv", "pyyaml", "requests", "uvicorn")
STANDARD_MODULES = """
abc argparse asyncio base64 collections collections.abc contextlib csv dataclasses datetime decimal enum
functools hashlib itertools json logging math os os.path pathlib random re shutil sqlite3 statistics
subprocess sys tempfile textwrap threading time typing urllib.parse uuid
"""

Answer = dict[str, Any]


def releases_of(name: str) -> list[Version]:
    command = [sys.executable, "-m", "pip", "index", "versions", name]
    listed = subprocess.check_output(command, text=True).partition("Available versions:")[2].splitlines()[0]
    return sorted(it for it in map(Version, listed.split(",")) if it >= Version(OLDEST[name]))


def worth_reading(releases: list[Version]) -> list[Version]:
    last_of_minor = {it.release[:2]: it for it in releases}
    first_of_major = {it.major: it for it in reversed(releases)}
    return sorted({*last_of_minor.values(), *first_of_major.values()})


def ask(requirement: str, package: str = "") -> Answer | None:
    """None for a release that cannot be imported."""
    kept = CACHE / f"{requirement}.json"
    # An old release may not work with today's pydantic.
    for constraints in ([], ["pydantic<2.12"]):
        if kept.exists():
            break
        folder = str(CACHE / "installed")  # one for all, so that what they share is compiled once
        install = [
            sys.executable,
            "-m",
            "uv",
            "pip",
            "install",
            "-q",
            "--exact",
            "--upgrade",
            "--target",
            folder,
        ]
        if subprocess.run([*install, requirement, *constraints], check=False).returncode:
            break
        probe = subprocess.run(
            [sys.executable, "-S", PROBE, package],
            env={"PYTHONPATH": folder, "HOME": str(CACHE)},
            capture_output=True,
            check=False,
        )
        if probe.returncode == 0:
            kept.write_bytes(probe.stdout)
    print(requirement, "read" if kept.exists() else "cannot be imported", file=sys.stderr)
    return json.loads(kept.read_bytes()) if kept.exists() else None


def packed(answers: list[Answer]) -> dict[str, dict[str, str]]:
    """For each owner, its facts grouped by the releases in which they hold."""
    masks: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for position, answer in enumerate(answers):
        for owner, facts in answer["owners"].items():
            for fact in facts if set(facts) != {"*", "(*"} else ():
                masks[owner][fact] |= 1 << position
    return {
        owner: {
            f"{mask:x}": " ".join(sorted(it for it in facts if facts[it] == mask))
            for mask in sorted(set(facts.values()))
        }
        for owner, facts in sorted(masks.items())
    }


def mcp_range(answer: Answer) -> str:
    wanted = map(Requirement, answer["requires"])
    return next((str(it.specifier) for it in wanted if it.name == "mcp"), "")


def supplies(answers: list[Answer]) -> dict[str, str]:
    distributions = {canonicalize_name(it) for answer in answers for it in answer["distributions"]}
    modules = {it for answer in answers for it in answer["modules"] if it.isidentifier()}
    return {"distributions": " ".join(sorted(distributions)), "modules": " ".join(sorted(modules))}


def standard_names(module: str) -> list[str]:
    """Those of this Python, and those that typeshed gives for every version and platform."""
    typeshed = Path(mypy.__file__).parent / "typeshed/stdlib"
    sources = {"os.path": ["posixpath", "ntpath"], "collections.abc": ["_collections_abc"]}.get(module, [])
    stems = [typeshed / it.replace(".", "/") for it in (module, *sources)]
    stubs = [it for stem in stems for it in (stem.with_suffix(".pyi"), *stem.glob("*.pyi")) if it.exists()]
    names = {*dir(importlib.import_module(module)), *(it.stem for it in stubs)}
    pending: list[ast.AST] = [node for it in stubs for node in ast.parse(it.read_text()).body]
    for node in pending:
        if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        else:
            pending += ast.iter_child_nodes(node)
    return sorted(it for it in names if re.fullmatch(r"[A-Za-z]\w*", it))


def write(name: str, table: dict[str, Any]) -> None:
    (TABLES / f"{name}.json").write_text(json.dumps(table, indent=0, separators=(",", ":")) + "\n")


def main() -> None:
    CACHE.mkdir(parents=True, exist_ok=True)
    TABLES.mkdir(parents=True, exist_ok=True)
    supplied = {name: supplies([answer]) for name in COMPANIONS if (answer := ask(name))}
    for name in OLDEST:
        releases = releases_of(name)
        asked = {str(it): ask(f"{name}{EXTRAS.get(name, '')}=={it}", name) for it in worth_reading(releases)}
        read = {version: answer for version, answer in asked.items() if answer}
        supplied[name] = supplies(list(read.values()))
        table = {
            "releases": " ".join(map(str, releases)),
            "read": {version: mcp_range(answer) for version, answer in read.items()},
            "owners": packed(list(read.values())),
        }
        write(name, table)
    write("supplies", supplied)
    write("standard", {module: " ".join(standard_names(module)) for module in STANDARD_MODULES.split()})


if __name__ == "__main__":
    main()
