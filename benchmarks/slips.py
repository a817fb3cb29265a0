"""Makes slips of the pen in small servers, starts each on the real SDK, and compares that with `check`.

Usage: python benchmarks/slips.py [SEED [SLIPS_PER_SERVER]]. The slips know nothing of the rules.
"""

import ast
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from conformance.checking import check_sources, load_settings
from conformance.languages import open_tree, read

SERVERS = Path(__file__).with_name("slip_servers")
STARTER = Path(__file__).with_name("slip_starter.py")
CACHE = Path.home() / ".cache/mcp-conformance-slips"
TARGET = 0.8

Slip = tuple[str, int, str]  # its kind, its line, and the file's new text


def misspelt(word: str, chance: random.Random) -> str:
    at = chance.randrange(len(word))
    swapped = word[:at] + word[at + 1 : at + 2] + word[at] + word[at + 2 :]
    options = (word[:at] + word[at + 1 :], word[:at] + word[at] + word[at:], swapped)
    return chance.choice([it for it in options if it and it != word])


def word_of(node: ast.AST) -> tuple[str, str] | None:
    match node:
        case ast.Name(word):
            return "name", word
        case ast.Attribute(_, word):
            return "attribute", word
        case ast.keyword(str(word)):
            return "keyword", word
        case ast.alias(word):
            return "import", word.rpartition(".")[2]
        case ast.ImportFrom(str(word)):
            return "module", word.rpartition(".")[2]
    return None


def slips_in(text: str, chance: random.Random) -> Iterator[Slip]:
    starts = [0, *(it.end() for it in re.finditer("\n", text))]
    for node in ast.walk(ast.parse(text)):
        if not hasattr(node, "lineno"):
            continue
        start, end = (
            starts[node.lineno - 1] + node.col_offset,
            starts[node.end_lineno - 1] + node.end_col_offset,
        )
        if isinstance(node, ast.stmt) and not hasattr(node, "body"):
            yield "lost statement", node.lineno, f"{text[:start]}pass{text[end:]}"
        if found := word_of(node):
            kind, word = found
            at = end - len(word) if kind == "attribute" else text.index(word, start)
            yield kind, node.lineno, text[:at] + misspelt(word, chance) + text[at + len(word) :]


def python_for(server: Path) -> Path:
    wanted = tomllib.loads((server / "pyproject.toml").read_text())["project"]["dependencies"]
    folder, uv = CACHE / server.name, [sys.executable, "-m", "uv", "-q"]
    subprocess.run([*uv, "venv", "--allow-existing", "--python", sys.executable, folder], check=True)
    subprocess.run([*uv, "pip", "install", "--python", folder, *wanted], check=True)
    return folder / "bin/python"


def trial(server: Path, seed: int, count: int, scratch: Path) -> Iterator[tuple[str, bool, bool, bool]]:
    """For each slip: where it is, whether the server lists, whether `check` fails it, and calls it dead."""
    chance = random.Random(f"{seed} {server.name}")
    every = [(file, it) for file in sorted(server.rglob("*.py")) for it in slips_in(file.read_text(), chance)]
    folders = {}
    for number, (file, (kind, line, text)) in enumerate(chance.sample(every, min(count, len(every)))):
        folder = shutil.copytree(server, scratch / f"{server.name}-{number}")
        (folder / file.relative_to(server)).write_text(text)
        folders[folder] = f"{file.relative_to(SERVERS)}:{line}: {kind}: {text.splitlines()[line - 1].strip()}"
    command = [python_for(server), "-B", STARTER, server, *folders]
    environment = {"HOME": str(scratch), "FASTMCP_CHECK_FOR_UPDATES": "off"}
    original, *lives = json.loads(subprocess.check_output(command, env=environment, input=b""))
    if not original or judged(server) != (False, False):
        sys.exit(f"{server.name} must list and pass before any slip")
    for (folder, place), is_live in zip(folders.items(), lives, strict=True):
        yield place, is_live, *judged(folder)


def judged(folder: Path) -> tuple[bool, bool]:
    tree = open_tree(folder)
    reading = read(tree)
    report = check_sources(tree, load_settings(), reading=reading)
    return report.exit_status != 0, any(it.rule == "server-starts" for it in report.findings)


def main(seed: int = 0, count: int = 60) -> int:
    totals: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for server in sorted(SERVERS.iterdir()):
            for place, is_live, fails, is_called_dead in trial(server, seed, count, Path(scratch)):
                totals.update({"live": is_live, "accused": is_live and is_called_dead, "dead": not is_live})
                totals.update({"failed": not is_live and fails, "named": not is_live and is_called_dead})
                if is_called_dead if is_live else not fails:
                    print("accused" if is_live else "missed ", place)
    share = totals["failed"] / totals["dead"]
    print(f"{totals['dead']} dead: {totals['failed']} fail ({share:.0%}), {totals['named']} by server-starts")
    print(f"{totals['live']} live: {totals['accused']} called dead")
    return int(share < TARGET or totals["accused"] > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
