"""Times whole processes, ours and the peers', and prints each ratio beside its target."""

import argparse
import json
import os
import platform
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from corpus import PUBLISHED, published
from speed_inputs import (
    PEERS,
    installed_product,
    java_server,
    peer,
    python_server,
    written,
)

ROOT = Path(__file__).resolve().parent.parent
RULES = ROOT / "benchmarks" / "peer-rules"
SAMPLE = ROOT / "sample_servers" / "catalogue_fastmcp"
OPTIONS = ["--profile", "workshop", "--no-config", "--format", "json"]
LARGE_SAMPLE = 100  # mutants of mcp-atlassian

Command = list[str | Path]


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float
    output: bytes

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.cpu_seconds:.2f})"


def run(command: Command) -> Timing:
    """A run that broke would look fast, so it ends the benchmark."""
    before, start = _cpu_of_children(), time.perf_counter()
    done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, check=False)
    timing = Timing(time.perf_counter() - start, _cpu_of_children() - before, done.stdout)
    if done.returncode not in (0, 1) or not done.stdout.lstrip().startswith((b"{", b"[")):
        sys.exit(f"{command[0]} gave no report (status {done.returncode}):\n{done.stderr.decode()}")
    return timing


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def medians(*commands: Command, rounds: int) -> list[Timing]:
    """The commands take turns, so that a busy moment weighs on all of them."""
    turns = [[run(command) for command in commands] for _ in range(rounds)]
    return [
        Timing(
            statistics.median(it.seconds for it in runs),
            statistics.median(it.cpu_seconds for it in runs),
            runs[-1].output,
        )
        for runs in zip(*turns, strict=True)
    ]


def check(*paths: Path) -> Command:
    return [installed_product(), "check", *paths, *OPTIONS]


def row(case: str, ours: object, other: str, figure: str, target: str, met: bool) -> str:
    return f"| {case} | {ours} | {other} | {figure} | {target} | {'yes' if met else 'no'} |"


def at_most(limit: int, case: str, ours: Timing, name: str, other: Timing) -> str:
    ratio = ours.seconds / other.seconds
    return row(case, ours, f"{name}: {other}", f"{ratio:.2f} of its time", f"at most {limit}", ratio <= limit)


def at_least(limit: int, case: str, ours: object, other: str, ratio: float) -> str:
    return row(case, ours, other, f"{ratio:.1f} times faster", f"at least {limit}", ratio >= limit)


def small(scratch: Path) -> Iterator[str]:
    doctor: Command = [peer("mcp-doctor"), SAMPLE, "--json"]
    quiet = ["--metrics", "off", "--disable-version-check", "--quiet", "--no-git-ignore"]
    semgrep: Command = [peer("semgrep"), "scan", *quiet, "--json", "--config", RULES / "semgrep", SAMPLE]
    medians(doctor, semgrep, rounds=1)  # compiles their bytecode
    ours, theirs = medians(check(SAMPLE), doctor, rounds=11)
    yield at_most(1, "One small server", ours, "mcp-doctor", theirs)
    usual, native = medians(semgrep, [*semgrep, "--experimental"], rounds=3)
    for name, slow in (("semgrep", usual), ("semgrep `--experimental`", native)):
        yield at_least(10, "One small server", ours, f"{name}: {slow}", slow.seconds / ours.seconds)


def many(scratch: Path) -> Iterator[str]:
    servers = [published(name) for name in PUBLISHED]
    config = RULES / "ast-grep" / "sgconfig.yml"
    ast_grep: Command = [peer("ast-grep"), "scan", "--config", config, "--json=compact", *servers]
    ours, theirs = medians(check(*servers), ast_grep, rounds=3)
    yield at_most(2, f"{len(servers)} published servers", ours, "ast-grep", theirs)


def _mutated(server: Path, *options: str) -> tuple[Timing, int]:
    timing = run([installed_product(), "mutate", server, *OPTIONS, *options])
    return timing, len(json.loads(timing.output)["mutants"])


def mutate(scratch: Path) -> Iterator[str]:
    for sample in (SAMPLE, SAMPLE.with_name("catalogue_quarkus")):
        (once,) = medians(check(sample), rounds=5)
        ours, count = _mutated(sample)
        ratio = once.seconds * count / ours.seconds
        yield at_least(20, f"`mutate` {sample.name}, {count} mutants", ours, f"one `check`: {once}", ratio)


def mutate_large(scratch: Path) -> Iterator[str]:
    ours, count = _mutated(published("mcp-atlassian"), "--sample", str(LARGE_SAMPLE), "--seed", "0")
    case = f"`mutate --sample {LARGE_SAMPLE} --seed 0` mcp-atlassian"
    yield row(case, ours, "", f"{count} mutants", "at most 60 s", ours.seconds <= 60)


def scale(scratch: Path) -> Iterator[str]:
    shapes = {"files": ((100, 1), (1000, 1)), "tools in one file": ((1, 100), (1, 1000))}
    for language, server in (("Python", python_server), ("Java", java_server)):
        for what, sizes in shapes.items():
            folders = [written(Path(tempfile.mkdtemp(dir=scratch)), server(*size)) for size in sizes]
            few, tenfold = medians(*map(check, folders), rounds=3)
            yield at_most(12, f"{language}, 1,000 {what}", tenfold, "100", few)


def thousand(scratch: Path) -> Iterator[str]:
    for language, server in (("Python", python_server), ("Java", java_server)):
        folder = Path(tempfile.mkdtemp(dir=scratch))
        for number in range(1000):
            written(folder / f"shop_{number}", server(2, 2))
        ours = run(check(folder))
        if len(json.loads(ours.output)["servers"]) != 1000:
            sys.exit(f"{language}: some of the 1,000 servers are not in the report")
        peak = _peak_megabytes(check(folder))
        case = f"{language}, 1,000 servers in one folder"
        yield row(case, ours, "", f"{peak} MB in the largest process", "under 300 MB", peak < 300)


def _peak_megabytes(command: Command) -> int:
    """Asked of a new interpreter, since the system only tells the peak of all children so far."""
    code = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak = int(subprocess.check_output([sys.executable, "-c", code, *command]))
    return peak * (1 if sys.platform == "darwin" else 1024) // 10**6


CASES = {
    "small": small,
    "many": many,
    "mutate": mutate,
    "mutate-large": mutate_large,
    "scale": scale,
    "thousand": thousand,
}


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    peers = ", ".join(f"{name} {version}" for name, version in PEERS.items())
    return (
        f"{model[1] if model else platform.machine()}, {cores} cores, load {os.getloadavg()[0]:.1f} "
        f"at the start; {platform.system()}, Python {platform.python_version()}; {peers}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"{', '.join(CASES)}; by default, all")
    chosen = parser.parse_args().cases or list(CASES)
    if unknown := [name for name in chosen if name not in CASES]:
        parser.error(f"unknown case '{unknown[0]}'; choose from {', '.join(CASES)}")
    print(hardware(), end="\n\n")
    print("| Case | Time (CPU) | Compared with | Result | Target | Met |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        # An installed package has its bytecode; a checkout may not.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(Path(scratch, "bytecode"))
        run(check(SAMPLE))
        _mutated(SAMPLE, "--sample", "2")
        _mutated(SAMPLE.with_name("catalogue_quarkus"), "--sample", "2")
        for name in chosen:
            for line in CASES[name](Path(scratch)):
                print(line, flush=True)


if __name__ == "__main__":
    main()
