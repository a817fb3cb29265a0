"""Real servers at pinned versions. They are downloaded once into the user's cache, and only ever read."""

import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

CACHE = Path.home() / ".cache"
PUBLISHED = {
    "analytics-mcp": "0.8.0",
    "awslabs-bedrock-kb-retrieval-mcp-server": "1.1.2",
    "awslabs-cloudwatch-mcp-server": "0.3.2",
    "elevenlabs-mcp": "0.12.2",
    "excel-mcp-server": "2.2.2",
    "mcp-atlassian": "0.23.1",
    "mcp-clickhouse": "0.7.0",
    "mcp-neo4j-cypher": "0.6.0",
    "mcp-server-fetch": "2026.10.24",
    "mcp-server-git": "2026.10.19",
    "mcp-server-sqlite": "2025.4.25",
    "pagerduty-mcp": "1.1.0",
    "redis-mcp-server": "0.5.1",
    "wikipedia-mcp": "2.0.1",
}
PACKED = {
    "@antv/mcp-server-chart": "0.9.10",
    "@brightdata/mcp": "2.11.3",
    "@modelcontextprotocol/server-github": "2025.4.8",
    "@notionhq/notion-mcp-server": "2.5.2",
    "@upstash/context7-mcp": "4.1.1",
    "chrome-devtools-mcp": "1.11.0",
    "tavily-mcp": "0.2.22",
}
# Each repository with its commit, and the folders of its projects.
REPOSITORIES = {
    "quarkiverse/quarkus-mcp-servers": (
        "d2c1caad14f71ba3995394ff2ae1e2971bad7125",
        ["containers", "filesystem", "jdbc", "jfx", "jvminsight", "kubernetes", "wolfram"],
    ),
    "streamshub/streamshub-mcp": ("8b8d959d60efe02ebd1a07aaaaa892ed27b8832d", ["strimzi-mcp"]),
    "piomin/quarkus-mcp-server": ("2ee4132aaf8094f183ea4ebd6e4e7441127bc2d8", ["."]),
    "apache/solr-mcp": ("a84033b00cba6d0e8a9420bb4033499f48a75734", ["."]),
    "Ramzus/spring-ai-mcp-server-demo": (
        "c9cc636b3655d4fb27afc6cc6c16a1c2ba6e7ccb",
        ["mcp-servers/incident-mcp-server", "mcp-servers/oms-mcp-server"],
    ),
    "danvega/javaone-mcp": ("a146872516599de268f8a376f7ba3a01a9ad39fe", ["."]),
    "philippart-s/jarvis": ("4d8e1c9fd3e5db30d9a428619a8ade1f84c4ed17", ["."]),
}


def published(name: str, version: str | None = None) -> Path:
    """The unpacked wheel, which is never installed or run."""
    version = version or PUBLISHED[name]
    folder = CACHE / "mcp-wheels" / f"{name}-{version}"
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            flags = ["--quiet", "--no-deps", "--only-binary=:all:", "--ignore-requires-python"]
            pin = f"{name}=={version}"
            subprocess.run([sys.executable, "-m", "pip", "download", *flags, "-d", scratch, pin], check=True)
            with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
                wheel.extractall(Path(scratch, "unpacked"))
            Path(scratch, "unpacked").rename(folder)
    return folder


def packed(name: str, version: str) -> Path:
    """The unpacked npm package, which is never installed or run."""
    folder = CACHE / "mcp-npm" / f"{name.replace('/', '+')}@{version}"
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            pack = ["npm", "pack", "--silent", "--ignore-scripts", f"{name}@{version}"]
            subprocess.run(pack, cwd=scratch, check=True, stdout=subprocess.DEVNULL)
            with tarfile.open(next(Path(scratch).glob("*.tgz"))) as archive:
                archive.extractall(Path(scratch, "unpacked"), filter="data")
            Path(scratch, "unpacked").rename(folder)
    return folder / "package"


def checkout(repository: str, commit: str) -> Path:
    folder = CACHE / "mcp-repositories" / f"{repository.replace('/', '+')}-{commit[:8]}"
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            git = ["git", "-C", Path(scratch, "files")]
            subprocess.run(["git", "init", "--quiet", git[-1]], check=True)
            address = f"https://github.com/{repository}.git"
            subprocess.run([*git, "fetch", "--quiet", "--depth=1", address, commit], check=True)
            subprocess.run([*git, "checkout", "--quiet", "FETCH_HEAD"], check=True)
            Path(scratch, "files").rename(folder)
    return folder


def real_projects() -> dict[str, Path]:
    projects = {name: published(name) for name in PUBLISHED}
    for repository, (commit, folders) in REPOSITORIES.items():
        projects |= {
            f"{repository}/{each}".removesuffix("/."): checkout(repository, commit) / each for each in folders
        }
    return projects
