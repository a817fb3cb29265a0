"""Times whole processes, ours and the peers', and prints each ratio beside its target."""

import argparse
import json
import os
import platform
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from corpus import PACKED, PUBLISHED, packed, published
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
TYPESCRIPT_SAMPLE = SAMPLE.with_name("catalogue_typescript")
OPTIONS = ["--no-config", "--format", "json"]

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


def medians(*commands: Command, rounds: int, before: Callable[[], object] = lambda: None) -> list[Timing]:
    """The commands take turns, so that a busy moment weighs on all of them."""
    turns = []
    for _ in range(rounds):
        before()
        turns.append([run(command) for command in commands])
    return [
        Timing(
            statistics.median(it.seconds for it in runs),
            statistics.median(it.cpu_seconds for it in runs),
            runs[-1].output,
        )
        for runs in zip(*turns, strict=True)
    ]


def check(*paths: Path, profile: str = "default") -> Command:
    return [installed_product(), "check", *paths, *OPTIONS, "--profile", profile, "--no-cache"]


def mutate(server: Path, *options: str) -> Command:
    return [installed_product(), "mutate", server, *OPTIONS, *options]


def ast_grep(*paths: Path) -> Command:
    config = RULES / "ast-grep" / "sgconfig.yml"
    return [peer("ast-grep"), "scan", "--config", config, "--json=compact", *paths]


def mutants(timing: Timing) -> int:
    return len(json.loads(timing.output)["mutants"])


def row(case: str, ours: object, other: str, figure: str, target: str, met: bool) -> str:
    verdict = f"{target} | {'yes' if met else 'no'}" if target else " | "
    return f"| {case} | {ours} | {other} | {figure} | {verdict} |"


def compared(case: str, ours: Timing, name: str, other: Timing, at_most: float | None = None) -> str:
    ratio = ours.seconds / other.seconds
    target, met = (f"at most {at_most}", ratio <= at_most) if at_most else ("", False)
    return row(case, ours, f"{name}: {other}", f"{ratio:.2f} of its time", target, met)


def against_checks(name: str, server: Path, at_least: int | None = None) -> str:
    (once,) = medians(check(server), rounds=5)
    ours = run(mutate(server))
    ratio = once.seconds * mutants(ours) / ours.seconds
    target, met = (f"at least {at_least}", ratio >= at_least) if at_least else ("", False)
    case = f"`mutate` {name}, {mutants(ours):,} mutants"
    return row(case, ours, f"one cold `check`: {once}", f"{ratio:.1f} times faster", target, met)


def monorepo(servers: list[Path], folder: Path) -> list[Path]:
    """Copies of the servers, below one folder."""
    return [shutil.copytree(server, folder / "servers" / str(rank)) for rank, server in enumerate(servers)]


def after_a_change(servers: list[Path], source: Path, scratch: Path, *, as_one: bool = False) -> list[Timing]:
    """Our cached run and ast-grep, on copies of the servers in which `source` changes before each round."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    copies = monorepo(servers, folder / "repository")
    paths = [folder / "repository"] if as_one else copies
    (changing,) = (
        copy / source.relative_to(server)
        for server, copy in zip(servers, copies, strict=True)
        if source.is_relative_to(server)
    )
    comment = b"\n# changed\n" if source.suffix == ".py" else b"\n// changed\n"
    cache = f"MCP_CONFORMANCE_CACHE_DIR={folder / 'cache'}"
    cached: Command = ["env", cache, installed_product(), "check", *paths, *OPTIONS]
    run(cached)
    if not (folder / "cache").is_dir():
        sys.exit("the first run kept nothing in the temporary cache folder")
    return medians(
        cached,
        ast_grep(*paths),
        rounds=5,
        before=lambda: changing.write_bytes(changing.read_bytes() + comment),
    )


def mutate_redis(scratch: Path) -> Iterator[str]:
    yield against_checks("redis-mcp-server", published("redis-mcp-server"), at_least=60)


def mutate_scale(scratch: Path) -> Iterator[str]:
    folders = [written(scratch / f"shelves_{tools}", python_server(1, tools)) for tools in (20, 200)]
    few, tenfold = medians(*map(mutate, folders), rounds=1)
    case = f"`mutate`, 200 tools, {mutants(tenfold):,} mutants"
    yield compared(case, tenfold, f"20 tools, {mutants(few):,} mutants", few, at_most=15)


def mutate_large(scratch: Path) -> Iterator[str]:
    ours = run(mutate(published("mcp-atlassian")))
    each = ours.seconds / mutants(ours)
    case = f"`mutate` mcp-atlassian, {mutants(ours):,} mutants"
    yield row(case, ours, "", f"{each:.3f} s each", "at most 0.03 s", each <= 0.03)


def many(scratch: Path) -> Iterator[str]:
    servers = [published(name) for name in PUBLISHED]
    stricter = check(*servers, profile="recommended")
    ours, theirs, recommended = medians(check(*servers), ast_grep(*servers), stricter, rounds=3)
    case = f"{len(servers)} published servers, cold"
    yield compared(case, ours, "ast-grep", theirs, at_most=4)
    yield compared(f"{case}, `recommended`", recommended, "`default`", ours, at_most=1.5)


def cached(scratch: Path) -> Iterator[str]:
    servers = [published(name) for name in PUBLISHED]
    source = published("mcp-server-fetch") / "mcp_server_fetch" / "server.py"
    ours, theirs = after_a_change(servers, source, scratch)
    yield compared(f"{len(servers)} published servers, one file changed", ours, "ast-grep", theirs, at_most=1)


def one_folder(scratch: Path) -> Iterator[str]:
    servers, folder = [published(name) for name in PUBLISHED], scratch / "repository"
    monorepo(servers, folder)
    case = f"The {len(servers)} in one folder"
    ours, theirs = medians(check(folder), ast_grep(folder), rounds=3)
    yield compared(f"{case}, cold", ours, "ast-grep", theirs)
    source = published("mcp-server-fetch") / "mcp_server_fetch" / "server.py"
    ours, theirs = after_a_change(servers, source, scratch, as_one=True)
    yield compared(f"{case}, one file changed", ours, "ast-grep", theirs)


def small(scratch: Path) -> Iterator[str]:
    doctor: Command = [peer("mcp-doctor"), SAMPLE, "--json"]
    run(doctor)  # compiles its bytecode
    ours, theirs = medians(check(SAMPLE), doctor, rounds=11)
    yield compared("One small server, cold", ours, "mcp-doctor", theirs, at_most=1)


def typescript(scratch: Path) -> Iterator[str]:
    ours, python = medians(check(TYPESCRIPT_SAMPLE), check(SAMPLE), rounds=5)
    yield compared("TypeScript, one small server, cold", ours, "the Python one", python)
    servers = {name: packed(name, version) for name, version in PACKED.items()}
    case = f"TypeScript, {len(servers)} published servers"
    ours, theirs = medians(check(*servers.values()), ast_grep(*servers.values()), rounds=3)
    yield compared(f"{case}, cold", ours, "ast-grep", theirs)
    source = servers["tavily-mcp"] / "build" / "index.js"
    ours, theirs = after_a_change(list(servers.values()), source, scratch)
    yield compared(f"{case}, one file changed", ours, "ast-grep", theirs)
    yield against_checks(TYPESCRIPT_SAMPLE.name, TYPESCRIPT_SAMPLE)


def scale(scratch: Path) -> Iterator[str]:
    shapes = {"files": ((100, 1), (1000, 1)), "tools in one file": ((1, 100), (1, 1000))}
    for language, server in (("Python", python_server), ("Java", java_server)):
        for what, sizes in shapes.items():
            folders = [written(Path(tempfile.mkdtemp(dir=scratch)), server(*size)) for size in sizes]
            few, tenfold = medians(*map(check, folders), rounds=3)
            yield compared(f"{language}, 1,000 {what}", tenfold, "100", few, at_most=12)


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
    "cached": cached,
    "monorepo": one_folder,
    "mutate": mutate_redis,
    "mutate-scale": mutate_scale,
    "mutate-large": mutate_large,
    "typescript": typescript,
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
        # The first runs leave the bytecode that an installation may lack.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        run(check(SAMPLE, TYPESCRIPT_SAMPLE))
        run(mutate(SAMPLE, "--sample", "2"))
        for name in chosen:
            for line in CASES[name](Path(scratch)):
                print(line, flush=True)


if __name__ == "__main__":
    main()
