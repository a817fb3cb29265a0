"""Makes seeded slips in the Java samples, asks the real build whether each server still starts, and compares.

The slips know nothing of the rules: one loses a statement, an import or an annotation, or misspells a word.
"""

import argparse
import json
import random
import shutil
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from pathlib import Path

from conformance.languages.java.syntax.parsing import parse_text

SAMPLES = Path(__file__).parent.parent / "sample_servers"
JARS = {"catalogue_quarkus": "target/quarkus-app/quarkus-run.jar", "catalogue_spring": "target/catalogue.jar"}
LOSABLE = (
    "_statement",
    "local_variable_declaration",
    "field_declaration",
    "import_declaration",
    "annotation",
)
CLIENT = {
    "protocolVersion": "2025-03-26",
    "capabilities": {},
    "clientInfo": {"name": "slips", "version": "1"},
}
INITIALIZE = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": CLIENT}


def slip(project: Path, chance: random.Random) -> str:
    """Changes one file, and says how."""
    paths = sorted(project.glob("src/main/java/**/*.java"))
    (path,) = chance.choices(paths, [each.stat().st_size for each in paths])
    text = path.read_text()
    nodes = list(parse_text(text, text).walk())
    if chance.random() < 0.25 and (losable := [each for each in nodes if each.kind.endswith(LOSABLE)]):
        node, new = chance.choice(losable), ""
    else:
        node = chance.choice([each for each in nodes if each.kind.endswith("identifier") and each.text[2:]])
        word, at = node.text, chance.randrange(1, len(node.text))
        new = chance.choice([word[:at] + word[at + 1 :], word[:at] + word[at] + word[at:]])
    path.write_text(text[: node.start] + new + text[node.end :])
    line, old = text.count("\n", 0, node.start) + 1, " ".join(text[node.start : node.end].split())
    return f"{path.name}:{line} {old[:50]} -> {new or '(lost)'}"


def succeeds(project: Path, *command: str) -> bool:
    return subprocess.run(command, cwd=project, capture_output=True, check=False).returncode == 0


def starts(project: Path, class_path: str, *maven: str) -> bool:
    """javac goes first, since it is much cheaper than Maven."""
    sources = map(str, project.glob("src/main/java/**/*.java"))
    javac = ("javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-d", "target/javac", "-cp", class_path)
    if not succeeds(project, *javac, *sources) or not succeeds(project, "mvn", *maven, "package"):
        return False
    command = ["java", "-XX:TieredStopAtLevel=1", "-jar", JARS[project.name]]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=project, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as server:
        assert server.stdin
        assert server.stdout
        limit = threading.Timer(120, server.kill)
        limit.start()
        server.stdin.write(json.dumps(INITIALIZE).encode() + b"\n")
        server.stdin.flush()
        answered = any(b'"serverInfo"' in line for line in server.stdout)
        limit.cancel()
        server.kill()
    return answered


def checked(project: Path) -> tuple[bool, bool]:
    """Whether `check` exits non-zero, and whether it says that the server cannot start."""
    program = str(Path(sys.executable).with_name("mcp-conformance"))
    command = [program, "check", str(project), "--no-config", "--format", "json"]
    done = subprocess.run(command, capture_output=True, check=False)
    rules = {each["rule"] for each in json.loads(done.stdout)["findings"]}
    return done.returncode != 0, bool(rules & {"server-starts", "source-parses"})


def copy_of(name: str, folder: Path) -> Path:
    return shutil.copytree(SAMPLES / name, folder / name, ignore=shutil.ignore_patterns("target"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--slips", type=int, default=16, help="for each sample")
    parser.add_argument("--offline", action="store_true", help="Maven's repository already has everything")
    options = parser.parse_args()
    maven = ["-B", "-q", "-DskipTests", *(["-o"] if options.offline else [])]
    chance, counts = random.Random(options.seed), Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        for name in JARS:
            intact = copy_of(name, Path(scratch))
            listed = succeeds(intact, "mvn", *maven, "dependency:build-classpath", "-Dmdep.outputFile=jars")
            if not listed or not starts(intact, class_path := (intact / "jars").read_text(), *maven):
                sys.exit(f"{name} does not start even without a slip")
            for number in range(options.slips):
                project = copy_of(name, Path(scratch, str(number)))
                change = slip(project, chance)
                fails, called_dead = checked(project)
                if starts(project, class_path, *maven):
                    outcome = "accused" if called_dead else "live"
                else:
                    outcome = "caught" if fails else "missed"
                counts[outcome] += 1
                print(f"{outcome:8}{name} {change}", flush=True)
    dead, live = counts["caught"] + counts["missed"], counts["live"] + counts["accused"]
    print(f"{counts['caught']} of {dead} dead servers exit non-zero")
    print(f"{counts['accused']} of {live} live servers are called dead")
    return int(counts["caught"] < 0.8 * dead or counts["accused"] > 0)


if __name__ == "__main__":
    sys.exit(main())
