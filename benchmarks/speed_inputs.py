"""What the speed benchmarks run on: pinned peers, pinned published servers and generated ones."""

import subprocess
import sys
import tempfile
import zipfile
from functools import cache
from pathlib import Path

CACHE = Path.home() / ".cache"
PEERS = {"mcp-server-lint": "0.35.7", "ast-grep-cli": "0.51.3", "semgrep": "1.190.0"}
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

_PYTHON_TOOL = '''
def label_{n}(query: str) -> str:
    return query.strip() + "{n}"


@mcp.tool
def find_item_{n}(query: Annotated[str, "Words to look for on the shelf"]) -> str:
    """Finds the items of shelf {n} that match some words."""
    return label_{n}(query)
'''
_PYTHON_MANIFEST = '[project]\nname = "shelves"\nversion = "1"\ndependencies = ["fastmcp>=4"]\n'
_JAVA_TOOL = """
    @Tool(name = "find_item_{n}", description = "Finds the items of shelf {n} that match some words.")
    public String findItem{n}(@ToolArg(description = "Words to look for on the shelf") String query) {{
        return label{n}(query);
    }}

    private String label{n}(String query) {{
        return query.strip() + "{n}";
    }}
"""
_JAVA_IMPORTS = "import io.quarkiverse.mcp.server.Tool;\nimport io.quarkiverse.mcp.server.ToolArg;\n"
_JAVA_MANIFEST = """<project><dependencies><dependency>
<groupId>io.quarkiverse.mcp</groupId><artifactId>quarkus-mcp-server-stdio</artifactId><version>1.7.0</version>
</dependency></dependencies></project>
"""


@cache
def installed_product() -> Path:
    """The checkout as users install it: an editable install starts more slowly, and the peers are not."""
    checkout, folder = Path(__file__).parent.parent, CACHE / "mcp-conformance-bench" / "product"
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "venv", "--allow-existing", "--python", sys.executable, folder], check=True)
    flags = ["--compile-bytecode", "--reinstall-package", "mcp-conformance", "--python", folder]
    pinned = ["--constraint", checkout / "requirements.lock"]
    subprocess.run([*uv, "pip", "install", *flags, *pinned, checkout], check=True)
    return folder / "bin" / "mcp-conformance"


def peer(command: str) -> Path:
    """The peers live in an environment of their own, which is made on first use."""
    pins = [f"{name}=={version}" for name, version in PEERS.items()]
    folder = CACHE / "mcp-conformance-bench" / "-".join(PEERS.values())
    if not (folder / "ready").exists():
        uv = [sys.executable, "-m", "uv", "--quiet"]
        subprocess.run([*uv, "venv", "--allow-existing", "--python", sys.executable, folder], check=True)
        subprocess.run([*uv, "pip", "install", "--python", folder / "bin" / "python", *pins], check=True)
        (folder / "ready").touch()
    return folder / "bin" / command


def published(name: str) -> Path:
    """The unpacked wheel, which is never installed or run."""
    folder = CACHE / "mcp-wheels" / f"{name}-{PUBLISHED[name]}"
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            flags = ["--quiet", "--no-deps", "--only-binary=:all:", "--ignore-requires-python"]
            pin = f"{name}=={PUBLISHED[name]}"
            subprocess.run([sys.executable, "-m", "pip", "download", *flags, "-d", scratch, pin], check=True)
            with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
                wheel.extractall(Path(scratch, "unpacked"))
            Path(scratch, "unpacked").rename(folder)
    return folder


def python_server(files: int, tools_per_file: int) -> dict[str, str]:
    imports = "".join(f"import shelf_{file}\n" for file in range(files))
    sources = {
        "pyproject.toml": _PYTHON_MANIFEST,
        "app.py": 'from fastmcp import FastMCP\n\nmcp = FastMCP("shelves")\n',
        "server.py": f'{imports}from app import mcp\n\nif __name__ == "__main__":\n    mcp.run()\n',
    }
    for file in range(files):
        tools = _tools(_PYTHON_TOOL, file, tools_per_file)
        sources[f"shelf_{file}.py"] = f"from typing import Annotated\n\nfrom app import mcp\n\n{tools}"
    return sources


def java_server(files: int, tools_per_file: int) -> dict[str, str]:
    sources = {"pom.xml": _JAVA_MANIFEST}
    for file in range(files):
        tools = _tools(_JAVA_TOOL, file, tools_per_file)
        text = f"package shop;\n\n{_JAVA_IMPORTS}\npublic class Shelf{file} {{{tools}}}\n"
        sources[f"src/main/java/shop/Shelf{file}.java"] = text
    return sources


def _tools(template: str, file: int, count: int) -> str:
    return "".join(template.format(n=file * count + rank) for rank in range(count))


def written(folder: Path, sources: dict[str, str]) -> Path:
    for name, text in sources.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder
