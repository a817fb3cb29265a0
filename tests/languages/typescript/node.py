"""Real SDKs under a real Node, for tests with the `download` marker."""

import fcntl
import hashlib
import json
import os
import subprocess
from functools import cache
from pathlib import Path

SDK_1 = {"@modelcontextprotocol/sdk": "1.32.2"}
ZOD_4 = {"zod": "4.6.7"}
STACKS = {
    "sdk1-zod3": {**SDK_1, "zod": "3.25.76", "zod-to-json-schema": "3.25.2"},
    "sdk1-zod4": {**SDK_1, **ZOD_4},
    "sdk2": {"@modelcontextprotocol/server": "2.6.0", **ZOD_4},
    "fastmcp": {"fastmcp": "4.20.16", **ZOD_4},
}
COMPILER = {"typescript": "7.1.2", "@types/node": "20.19.43"}
LISTER = Path(__file__).with_name("list_servers.mjs")


def manifest(packages):
    return json.dumps({"private": True, "type": "module", "dependencies": packages}, sort_keys=True)


def pinned(package_json):
    """The oldest version that a project admits of each package that it declares."""
    declared = package_json["dependencies"] | package_json["devDependencies"]
    return {name: version.removeprefix("^") for name, version in declared.items()}


def installed(packages):
    """The node_modules folder that holds these packages. They are installed once, and kept between runs."""
    return _installed(manifest(packages))


@cache
def _installed(text):
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = caches / "mcp-conformance-tests" / hashlib.sha256(text.encode()).hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "ready").exists():
            (folder / "package.json").write_text(text)
            quiet = ["--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"]
            subprocess.run(["npm", "install", *quiet], cwd=folder, check=True, timeout=600)
            (folder / "ready").touch()
    return folder / "node_modules"


def link(folder, packages):
    """Lets the code in a folder, and in those below it, import the packages."""
    (folder / "node_modules").symlink_to(installed(packages), target_is_directory=True)


def run(folder, *arguments, stdin=""):
    return subprocess.run(
        ["node", *map(str, arguments)], cwd=folder, input=stdin, capture_output=True, text=True, timeout=120
    )


def tsc(folder, *arguments):
    """The folder, or one above it, is linked to COMPILER among its packages."""
    modules = next(it / "node_modules" for it in (folder, *folder.parents) if (it / "node_modules").exists())
    return run(folder, modules / "typescript/bin/tsc", *arguments)


def listings(files):
    """What the `server` that each module exports lists, or its `error`. One process serves them all."""
    done = run(files[0].parent, LISTER, *files)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
