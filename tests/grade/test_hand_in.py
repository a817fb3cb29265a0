import json
import shlex
import sys

import pytest
from click.testing import CliRunner

from conformance.checking.settings import load_settings
from conformance.cli import main
from conformance.grade.examining import examine
from conformance.grade.kept_reports import kept_reports
from conformance.mutation.outside.mapping import load_mapping
from tests.grade.classroom import JAVA, POM, QUARKUS, java_project, python_project, under, write

GOOD, CAMEL = python_project(), python_project("camel")
OTHER = {
    "requirements.txt": "fastmcp",
    "app.py": "import fastmcp\napp = fastmcp.FastMCP('x')\n@app.tool\ndef add(a: int): return a + 1\n",
}
RIGHT, WRONG = "tools_nommes_en_snake_case", "separe_metier_et_adaptateur"
SCORERS = ["--run-scorers", f"{shlex.quote(sys.executable)} -I -S score.py {{}}", "--reference", "reference"]
OPERATORS = ("tool-name-camel-case", "tool-name-capitalised", "dependency-removed", "uri-in-constant")
TAUGHT = [word for each in OPERATORS for word in ("--scorer-operator", each)]


def scorer(red_when):
    return f"import re, sys\ntext = open(sys.argv[1] + '/server.py').read()\nsys.exit(bool({red_when}))"


KEY = scorer("re.search('findService|getOwner', text)")


def junit(*red, started=""):
    cases = "".join(
        f'<testcase classname="T" name="{name}">{"<failure/>" * (name in red)}</testcase>'
        for name in (RIGHT, WRONG)
    )
    return f'<testsuite timestamp="{started}">{cases}</testsuite>'


def marked(folder, files, patterns=(), scorer_folder=None):
    settings = load_settings("workshop")
    found = examine(patterns, write(folder, files), settings, scorer_folder)
    return found.report and found.report.servers[0].location.path.partition("/")[0]


@pytest.fixture
def grade(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(files, *options):
        write(tmp_path, files | under("reference", GOOD))
        words = ["grade", "class", "--output", "out", "--format", "json", "--jobs", "1", *options]
        result = CliRunner().invoke(main, words)
        if result.exit_code == 2:
            return result.stderr
        return {each["name"]: each for each in json.loads(result.stdout)["submissions"]}

    return run


def kinds(submission):
    return {flag["kind"] for flag in submission["flags"]}


@pytest.mark.parametrize("project", [python_project, java_project])
@pytest.mark.parametrize(
    ("servers", "original"),
    [
        ({"b": (), "a": ("camel",)}, "b"),
        ({"b": ("undescribed",), "a": ("undescribed", "camel"), "c": ("undescribed", "undeclared")}, "b"),
        ({"serveur-final": (), "mutant": ()}, "serveur-final"),
        ({"a": ("camel",), "b": ("undescribed",)}, None),  # two tries
        ({"serveur": ("camel",), "mutation": ()}, None),  # names and content disagree
    ],
)
def test_the_original_is_the_one_that_the_others_only_spoil(tmp_path, project, servers, original):
    files = {}
    for name, defects in servers.items():
        files |= under(name, project(*defects))
    assert marked(tmp_path, files) == original


@pytest.mark.parametrize("other", [OTHER, java_project("camel")])
def test_a_different_server_is_no_copy_whatever_its_folder_is_called(tmp_path, other):
    assert marked(tmp_path, under("serveur", GOOD) | under("mutation", other)) is None


def test_two_servers_of_one_file_are_no_copies(tmp_path):
    text = OTHER["app.py"] + "second = fastmcp.FastMCP('y')\n@second.tool\ndef Sub(a: int): return a\n"
    assert marked(tmp_path, OTHER | {"app.py": text}) is None


def test_the_trainers_pattern_wins(tmp_path):
    assert marked(tmp_path, under("a", GOOD) | under("b", CAMEL), ["b"]) == "b"


def test_what_mutate_kept_is_set_aside_even_if_broken(tmp_path):
    kept = {"trial.json": "{}"} | under("mutant", GOOD | {"server.py": "import fastmcp\ndef ("})
    assert marked(tmp_path, under("tp", GOOD) | under("preuves/0001-cut", kept)) == "tp"


def test_a_scorer_project_is_no_rival(tmp_path):
    suite = {"pom.xml": POM.format(QUARKUS), f"{JAVA}Sources.java": "package shop;\nclass Sources {}"}
    files = under("tp", java_project()) | under("eval", suite)
    assert marked(tmp_path, files) == "tp"
    files |= under("eval/sample", OTHER)
    assert (marked(tmp_path, files), marked(tmp_path, files, scorer_folder="ev*")) == (None, "tp")


def test_a_server_in_its_scorers_folder_is_not_dropped_for_its_mutant(tmp_path):
    assert marked(tmp_path, under("tp", GOOD) | under("copy", CAMEL), scorer_folder="tp") == "tp"


@pytest.mark.parametrize(
    ("reports", "state"),
    [
        ([junit(RIGHT), junit()], "red-then-green"),
        ([junit(started="2026-01-02"), junit(RIGHT, started="2026-01-01")], "red-then-green"),
        ([junit(started="2026-01-01"), junit(RIGHT, started="2026-01-02")], "never-green"),
        ([junit(RIGHT), junit(WRONG)], "never-green"),
        ([junit(RIGHT), "<testsuite/>"], "never-green"),
        ([junit(WRONG), junit()], "wrong-test"),
        ([junit()], "never-red"),
        (["<project/>", "<"], "no-report"),
    ],
)
def test_what_kept_reports_show(tmp_path, reports, state):
    write(tmp_path, {f"{rank}.xml": text for rank, text in enumerate(reports)})
    assert kept_reports(tmp_path, ["tool-name-snake-case"], load_mapping("workshop"), "en").state == state


def test_the_mutation_may_be_one_that_mutate_kept(tmp_path):
    def state(files):
        kept = kept_reports(write(tmp_path, files), [], load_mapping("workshop"), "en")
        return kept and kept.state

    assert state({"restored/a.xml": junit(), "other/trial.json": "[]"}) is None
    assert state({"mutated/a.xml": junit(WRONG)}) == "no-mutation"
    assert state({"trial.json": '{"rule": "adapter-delegates"}'}) == "red-then-green"


def test_the_whole_hand_in(grade, tmp_path):
    reports = {"rouge/TEST-T.xml": junit(RIGHT), "vert/TEST-T.xml": junit()}
    al = grade(under("class/al", under("un", CAMEL) | under("deux", GOOD) | reports))["al"]
    assert (al["score"], kinds(al)) == (10, {"mutated-copy"})
    kept = al["kept_reports"]
    assert (kept["test"], kept["red"], kept["green"]) == (RIGHT, *reports)
    assert kept["message"] in (tmp_path / "out/feedback/al.html").read_text("utf-8")


def test_scorers_start_in_their_folder_and_are_marked_against_the_key(grade):
    files = {"key/score.py": KEY, "class/alone/score.py": KEY, "class/pdf/report.pdf": ""}
    files |= under("class/both", under("serveur", GOOD) | {"tp3-eval/score.py": KEY})
    files |= under("class/half", GOOD | {"score.py": scorer("'getOwner' in text")})
    graded = grade(files, *SCORERS, *TAUGHT, "--scorer-folder", "tp3*", "--scorer-key", "key", "--gradescope")
    scores = {name: each["score"] for name, each in graded.items()}
    assert scores == {"alone": 3, "both": 10, "half": 8.5, "pdf": None}
    assert kinds(graded["alone"]) == {"scorer-alone"}


@pytest.mark.parametrize(
    ("key", "options", "cause"),
    [
        ("", ["--scorer-key", "key", *TAUGHT], "catches no defect"),
        (scorer(f"text != {GOOD['server.py']!r}"), ["--scorer-key", "key", *TAUGHT], "accepts no harmless"),
        (KEY, ["--scorer-key", "key", "--scorer-sample", "1"], "enlarge it"),
        ("raise SystemExit(1)", ["--scorer-key", "key", *TAUGHT], "the answer key could not be tried"),
        ("", ["--scorer-key", "missing"], "no such folder"),
        ("", TAUGHT[:2], "no harmless edit"),
        ("", ["--scorer-folder", "."], "no pattern"),
    ],
)
def test_the_trainers_mistakes_are_refused(grade, key, options, cause):
    assert cause in grade({"key/score.py": key, "class/al/score.py": KEY}, *SCORERS, *options)


def edited(files, *pairs):
    for old, new in pairs:
        assert any(old in text for text in files.values())
        files = {name.replace(old, new): text.replace(old, new) for name, text in files.items()}
    return files


@pytest.mark.parametrize(
    ("project", "pairs", "same"),
    [
        (python_project, [("store", "depot"), ("def record", "# Mine.\ndef  card")], True),
        (
            python_project,
            [("'data.json'", '("data.json")'), ("return open", '"Reads."\n    return open')],
            True,
        ),
        (python_project, [(".read()", ".readline()")], False),
        (python_project, [("Look one", "Look a")], False),
        (java_project, [("Store", "Aisle"), ("shop;", "fr.tp;"), ("owner(", "/* mine */\n who(")], True),
        (java_project, [("String name", "String key"), ("find(name)", "find(key)"), ("()", "( )")], True),
        (java_project, [("readString", "readAllLines")], False),
        (java_project, [("data.json", "services.json")], False),
    ],
)
def test_only_names_comments_and_layout_may_differ_in_a_copy(tmp_path, project, pairs, same):
    one, other = (
        examine((), write(tmp_path / name, files), load_settings("workshop")).fingerprint
        for name, files in (("one", project()), ("other", edited(project(), *pairs)))
    )
    assert one.matches(other) is same


def test_copies_are_flagged_for_the_trainer_alone(grade, tmp_path):
    files = under("class/al", GOOD) | under("class/bobby", edited(GOOD, ("store", "depot")))
    graded = grade(files | under("class/cy", python_project("reads-file")))
    assert [kinds(each) for each in graded.values()] == [{"copy"}, {"copy"}, set()]
    assert graded["al"]["score"] == graded["bobby"]["score"] == 10
    assert graded["al"]["flags"][0]["message"].endswith("bobby")
    assert "bobby" not in (tmp_path / "out/feedback/al.html").read_text("utf-8")
