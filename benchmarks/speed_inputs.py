"""What the speed benchmarks run on: pinned peers and generated servers."""

import subprocess
import sys
from functools import cache
from pathlib import Path

from corpus import CACHE

PEERS = {"mcp-server-lint": "0.35.7", "ast-grep-cli": "0.51.3"}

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
