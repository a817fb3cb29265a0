"""Hostile inputs, through the real command under a 2 GB cap."""

import ctypes
import json
import os
import pty
import resource
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.shop import HEAD, JAVA, SERVER, TOOL, fill

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits and capabilities")

CHAIN = "TEXT = " + " + ".join(['"a"'] * 10_000) + "\n"
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
FORK = "from conformance.cli import main; main()"
SPAWN = "from conformance.workers import pool; pool.can_fork = lambda: False; " + FORK
PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH = 24, 1, 2
PRCTL = getattr(ctypes.CDLL(None), "prctl", None)


def confine():
    resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if os.geteuid() == 0:  # root gives up its right to read every file
        for capability in (CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH):
            PRCTL(PR_CAPBSET_DROP, capability, 0, 0, 0)


@pytest.fixture
def project(tmp_path):
    return fill(tmp_path / "shop", {"server.py": SERVER, "requirements.txt": "mcp>=1.2,<2\n"})


def start(folder, *arguments, code=FORK, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    command = [sys.executable, "-P", "-c", code, *arguments]
    return subprocess.Popen(command, cwd=folder, text=True, preexec_fn=confine, process_group=0, **streams)


def run(folder, *arguments, code=FORK):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with start(folder, *arguments, code=code) as process:
        try:
            out, err = process.communicate(timeout=60)
        finally:
            process.kill()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    # Processor time, workers included: the clock of a busy machine says nothing about the product.
    assert after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime < 10
    assert "Traceback" not in err
    assert "internal fault" not in err
    return process.returncode, out, err


def findings(document):
    if isinstance(document, dict) and "rule" in document and "found" in document:
        yield document
    elif isinstance(document, dict | list):
        for inner in document.values() if isinstance(document, dict) else document:
            yield from findings(inner)


def unread(folder, code=FORK):
    """The cause given for each file that was not read. The rest must still have been checked."""
    status, out, err = run(folder, "check", ".", "--format", "json", code=code)
    assert not err
    document = json.loads(out)
    assert document["servers"]
    found = {
        it["location"]["path"]: it["found"] for it in findings(document) if it["rule"] == "source-parses"
    }
    assert status == 1 or not found
    return found


BROKEN = {
    "concatenation": ("bad.py", lambda: CHAIN, "nested"),
    "concatenation-3.12": ("bad.py", lambda: "type Name = str\n" + CHAIN, ""),
    "20-megabytes": ("bad.py", lambda: "x = 1\n" * 3_500_000, "max-file-size is 5,000,000"),
    "nul": ("bad.py", lambda: "x = 1\0\0\n", "NUL byte"),
    "generics": ("Bad.java", lambda: "class Bad { " + "a<" * 30_000, "nested too deeply"),
}


@pytest.mark.parametrize(("name", "text", "cause"), BROKEN.values(), ids=BROKEN)
def test_a_hostile_file_is_a_finding(project, name, text, cause):
    found = unread(fill(project, {name: text()}))
    assert list(found) == [name]
    assert cause in found[name]


UNDECIDED = {
    "doubled": {
        "server.py": HEAD
        + 'A0 = "ab"\n'
        + "".join(f"A{n + 1} = A{n} + A{n}\n" for n in range(60))
        + TOOL.format("A60")
    },
    "doubled-java": {
        "Shop.java": JAVA.format(
            'static final String A0 = "ab";'
            + "".join(f"static final String A{n + 1} = A{n} + A{n};" for n in range(60)),
            "A60",
        )
    },
    "circular": {
        "server.py": "from a import A\n" + HEAD + TOOL.format("A"),
        "a.py": "from b import B\nA = B\n",
        "b.py": "from a import A\nB = A\n",
    },
    "circular-java": {"Shop.java": JAVA.format("static final String A = Shop.B, B = Shop.A;", "A")},
    "large-data": {
        "server.py": "from pathlib import Path\n"
        + HEAD
        + TOOL.format('(Path(__file__).parent / "a.txt").read_text()'),
        "a.txt": "Find one item. " * 100,
        "mcp-conformance.toml": "format-version = 1\nmax-file-size = 1000\n",
    },
}


@pytest.mark.parametrize("files", UNDECIDED.values(), ids=UNDECIDED)
def test_a_value_out_of_reach_is_unknown(project, files):
    _, out, _ = run(fill(project, files), "check", ".", "--format", "json")
    assert {it["status"] for it in findings(json.loads(out)) if "descri" in it["rule"]} == {"unknown"}


@pytest.mark.parametrize("profile", ["default", "recommended"])
def test_a_heavy_library_beside_the_server(project, profile):
    """Like a highlighter: its script loads many modules, whose classes each build a table."""
    base = (
        "import re\nclass Meta(type):\n    def __init__(cls, *rest):\n        cls.table = []\n"
        "        for n in range(3000):\n            if re.compile(str(n)).groups:\n"
        "                cls.table += [(n, cls), [n]]\n"
    )
    lexer = "from lexers.base import Meta\nclass Lexer(metaclass=Meta): pass\n" + "# remark\n" * 5000
    script = "".join(f"import lexers.lexer{n}\n" for n in range(60))
    files = {f"lexers/lexer{n}.py": lexer for n in range(60)}
    fill(project, files | {"lexers/base.py": base, "lexers/__main__.py": script + "serve = True\n"})
    status, out, _ = run(project, "check", ".", "--profile", profile, "--format", "json")
    assert (status, json.loads(out)["verdict"]) == (0, "pass")


def test_entity_expansion(tmp_path):
    pom = f'<!DOCTYPE project [<!ENTITY e0 "ha">{ENTITIES}]><project><name>&e12;</name></project>'
    assert list(unread(fill(tmp_path, {"pom.xml": pom, "Shop.java": JAVA.format("", '"Find."')}))) == [
        "pom.xml"
    ]


def test_link_loops_and_pipes(project):
    (project / "loop.py").symlink_to("loop.py")
    (project / "again").symlink_to(".")
    (project / "sub").mkdir()
    os.mkfifo(project / "sub/server.py")
    assert unread(project) == {
        "loop.py": "Too many levels of symbolic links",
        "sub/server.py": "not a regular file",
    }
    assert run(project, "check", "sub/server.py")[0] == 1


def test_unreadable_file_and_folder(project):
    fill(project, {"secret.py": "", "closed/tools.py": ""})
    for name in ("secret.py", "closed"):
        (project / name).chmod(0)
    try:
        assert unread(project) == {"secret.py": "Permission denied", "closed": "Permission denied"}
    finally:
        (project / "closed").chmod(0o700)


def test_links_out_are_told_and_left_alone(project, tmp_path):
    files = {
        "tools.py": SERVER.replace("shop", "private"),
        "package/__init__.py": "",
        "plain/a.py": "",
        "data/a": "",
    }
    outside = fill(tmp_path / "outside", files)
    for name in ("tools.py", "package", "plain", "data"):
        (project / name).symlink_to(outside / name)
    fill(project, {"server.py": "import plain.a\n" + SERVER})
    assert unread(project) == dict.fromkeys(
        ["tools.py", "package", "plain"], "a link that leads out of the project"
    )
    assert "private" not in run(project, "inspect", ".")[1]
    scorer = (
        f"{sys.executable} -c 'import os, sys; sys.exit(os.path.exists(sys.argv[1] + \"/tools.py\"))' {{}}"
    )
    status, _, err = run(project, "mutate", ".", "--sample", "2", "--scorer", scorer)
    assert status != 2
    assert "tools.py:1:1: not mutated" in err
    assert {name: (outside / name).read_text() for name in files} == files


def test_size_and_count_are_settable(project):
    config = "format-version = 1\nmax-file-size = 500\nmax-files = 2\n"
    fill(project, {"mcp-conformance.toml": config, "t.py": "#" * 501, "u.py": "", "v.py": ""})
    assert unread(project) == {
        "t.py": "501 bytes, and max-file-size is 500",
        "u.py": "4 source files, and max-files is 2: reading stopped here",
    }


@pytest.mark.parametrize("code", [FORK, SPAWN], ids=["fork", "spawn"])
def test_every_command_outlives_a_parser(project, code):
    fill(project, {"bad.py": "type Name = str\nx = " + "-" * 50_000 + "1\n"})
    assert list(unread(project, code)) == ["bad.py"]
    status, out, err = run(project, "inspect", ".", code=code)
    assert (status, "find_item" in out, "bad.py" in out + err) == (1, True, True)
    assert "defects caught" in run(project, "mutate", ".", "--sample", "2", code=code)[1]


def test_output_does_not_depend_on_jobs(tmp_path):
    for number in range(5):
        fill(tmp_path, {f"s{number}/server.py": SERVER + "# more\n" * number})
    arguments = ["check", "s3", "s0", "s4", "s1", "s2", "s0", "--format", "json", "--jobs"]
    alone = run(tmp_path, *arguments, "1")
    assert len(json.loads(alone[1])["servers"]) == 5
    assert alone == run(tmp_path, *arguments, "3") == run(tmp_path, *arguments, "2", code=SPAWN)
    assert run(tmp_path, *arguments, "0") == (2, "", "error: the number of jobs must be at least 1, not 0\n")


def many_projects(folder, count=20):
    for number in range(count):
        fill(folder / f"shop{number}", {"server.py": SERVER, "requirements.txt": "mcp>=1.2,<2\n"})
    return folder


def test_a_folder_of_many_projects_is_shared_out(tmp_path):
    many_projects(tmp_path / "all")
    (tmp_path / "all/shop3/chain.py").write_text(CHAIN + "type Name = str\n")
    arguments = ["check", "all", "--format", "json", "--jobs"]
    alone = run(tmp_path, *arguments, "1")
    report = json.loads(alone[1])
    assert len(report["servers"]) == 20
    failed = [each["location"]["path"] for each in report["findings"] if each["status"] == "fail"]
    assert failed == ["all/shop3/chain.py"]
    assert alone == run(tmp_path, *arguments, "3") == run(tmp_path, *arguments, "2", code=SPAWN)


@pytest.mark.parametrize("name", ["mcp-conformance.toml", "accepted.json"])
def test_settings_that_are_a_pipe_are_refused(project, name):
    os.mkfifo(project / name)
    status, _, error = run(project, "check", ".", "--baseline", "accepted.json")
    assert status == 2
    assert f"{name}: not a regular file" in error


def test_a_configuration_is_followed_through_a_link_only_within_its_repository(project):
    (project.parent / "team.toml").write_text('profile = "minimal"\n')
    (project / "mcp-conformance.toml").symlink_to("../team.toml")
    arguments = ["check", ".", "--format", "json"]
    status, _, error = run(project, *arguments)
    assert status == 2
    assert "a link that leads out of the project; name it with --config" in error
    named = run(project, *arguments, "--config", "mcp-conformance.toml")
    (project.parent / ".git").mkdir()
    assert named == run(project, *arguments)
    assert json.loads(named[1])["profile"] == "minimal"


@pytest.mark.parametrize(("paths", "end"), [(["shop0", "shop1"], b"2/2"), (["."], b"20/20")])
def test_progress_on_a_terminal(tmp_path, monkeypatch, paths, end):
    monkeypatch.setenv("TERM", "xterm")
    project = many_projects(tmp_path)
    ours, theirs = pty.openpty()
    shown = b""
    with start(project, "check", *paths, stderr=theirs, stdout=subprocess.DEVNULL):
        os.close(theirs)
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert end in shown


@pytest.mark.parametrize(
    "arguments",
    ["check .", "inspect .", "inspect . --format json", "mutate . --sample 1", "rules", "completion zsh"],
)
def test_a_closed_pipe_is_quiet(project, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    with start(project, *arguments.split(), stdout=writer) as process:
        os.close(writer)
        assert process.communicate(timeout=60)[1] == ""


@pytest.mark.parametrize("command", ["check", "inspect", "mutate"])
def test_ctrl_c_leaves_no_worker(project, command):
    slow = (
        "import time, conformance.languages as e; e.read = lambda _: (open('began', 'w'), time.sleep(60)); "
    )
    with start(project, command, ".", code=slow + FORK) as process:
        while process.poll() is None and not Path(project, "began").exists():
            time.sleep(0.01)
        os.killpg(process.pid, signal.SIGINT)
        assert process.communicate(timeout=30) == ("", "error: interrupted\n")
    assert process.returncode == 130
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
