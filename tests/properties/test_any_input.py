"""Whatever the files hold, there is a report; and what does not change a program does not change it."""

import ast
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from conformance.checking.engine import check_sources
from conformance.checking.settings import Flags, SettingsByPath
from conformance.languages import open_tree
from conformance.source.tree import Tree
from tests.properties.support import NAMES, SAMPLES, checked, sample

pytestmark = pytest.mark.filterwarnings("ignore:The recursion limit will not be reset")
quick = settings(
    max_examples=10, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
each_sample = pytest.mark.parametrize("name", NAMES)
SOURCES = (".py", ".java")


def checked_on_disk(files):
    with TemporaryDirectory() as folder:
        for name, content in files.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return checked(open_tree(folder))


def findings(report):
    """Without what a comment moves, or what depends on the folder's name."""
    return report.verdict, [
        (server.score, server.rules, [(it.rule, it.status, it.subject.label) for it in server.findings])
        for server in report.servers
    ]


@pytest.mark.parametrize(
    ("name", "file"),
    [
        *(("catalogue_fastmcp", it) for it in ("server.py", "pyproject.toml", "catalogue.json")),
        *(("catalogue_quarkus", it) for it in ("pom.xml", "src/main/resources/application.properties")),
        *((None, it) for it in ("A.java", "build.gradle", "build.gradle.kts", "gradle/libs.versions.toml")),
        *((None, it) for it in ("requirements.txt", "setup.py", "setup.cfg", "Pipfile", "uv.lock")),
    ],
)
@settings(quick, max_examples=5)
@given(noise=st.binary(max_size=60) | st.text(max_size=60).map(str.encode), place=st.integers(0, 2000))
def test_any_bytes_give_a_report(name, file, noise, place):
    small = {
        "server.py": "from fastmcp import FastMCP\napp = FastMCP()",
        "B.java": "class B { @io.quarkiverse.mcp.server.Tool void b() {} }",
    }
    files = sample(name) if name else small
    before = files.get(file, "").encode()
    report = checked_on_disk(files | {file: before[:place] + noise + before[place:]})
    assert report.servers or report.verdict == "fail"


def is_broken(name, kept, whole):
    if name.endswith(".java"):
        return "\npublic " in kept and "{" in kept.partition("\npublic ")[2] and kept.strip() != whole.strip()
    try:
        ast.parse(kept)
    except SyntaxError:
        return True
    return False


@each_sample
@quick
@given(random=st.randoms(use_true_random=True))
def test_a_file_cut_short_is_never_green(name, random):
    files = sample(name)
    file = random.choice([it for it in files if it.endswith(SOURCES)])
    kept = files[file][: random.randrange(len(files[file]))]
    report = checked(files | {file: kept})
    if is_broken(file, kept, files[file]):
        assert (report.verdict, report.rules["source-parses"]) == ("fail", "fail")


@each_sample
@settings(quick, max_examples=3)
@given(random=st.randoms(use_true_random=True))
def test_comments_change_nothing(name, random):
    remarks = ['@Tool(name = "x")', "@mcp.tool()", "print('é') \"", "System.out.println(1); }", "import os"]

    def commented(file, text):
        mark = "#" if file.endswith(".py") else "//"
        parts = text.split('"""')  # every second part is inside a string
        parts[::2] = [re.sub("\n", lambda _: f" {mark} {random.choice(remarks)}\n", it) for it in parts[::2]]
        return '"""'.join(parts)

    files = sample(name)
    changed = {file: commented(file, text) for file, text in files.items() if file.endswith(SOURCES)}
    assert findings(checked(files | changed)) == findings(checked(files))


@each_sample
@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_line_ends_change_nothing(name, end):
    files = sample(name)
    changed = {file: text.replace("\n", end) for file, text in files.items() if file.endswith(SOURCES)}
    assert findings(checked_on_disk(files | changed)) == findings(checked_on_disk(files))


@each_sample
@settings(quick, max_examples=3)
@given(random=st.randoms(use_true_random=True))
def test_the_order_of_files_changes_nothing(name, random):
    files = list(Tree.of(sample(name)).files.values())
    random.shuffle(files)
    assert findings(checked(Tree(None, files))) == findings(checked(sample(name)))


def test_the_number_of_jobs_changes_nothing():
    paths = [SAMPLES / name for name in NAMES]
    alone, together = (
        check_sources(paths, SettingsByPath(Flags(profile="workshop")), jobs=jobs) for jobs in (1, 3)
    )
    assert len(alone.servers) == len(NAMES)
    assert alone == together
