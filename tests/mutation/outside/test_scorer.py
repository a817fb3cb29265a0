"""Real commands, scored one run at a time."""

import time
from pathlib import Path

import pytest

from conformance.model.errors import UsageError
from conformance.model.scorer import Alarm, ScorerError, ScorerTimeout
from conformance.mutation.outside import scorer as module
from conformance.mutation.outside.mapping import RuleMapping
from conformance.mutation.outside.scorer import Command, CommandScorer
from conformance.source.tree import Tree
from tests.mutation.running import is_running, junit, sarif

MAPPING = RuleMapping(rules={"name": ("Suite.names", "name-py"), "case": ("names",)})
GREEN = junit(names="", other="")
# The tree under test holds the script that the scorer runs, so each run can behave as it likes.
SHELL = "sh {}/run.sh {}"


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def doing(code):
    return Tree.of({"run.sh": code})


def writing(report, status=0):
    return doing(f"echo '{report}' > TEST-a.xml; exit {status}")


def after_baseline(baseline="", mapping=None, jobs=1, **options):
    scorer = CommandScorer(Command(SHELL, **options), ["name"], mapping, jobs)
    assert scorer.score(doing(baseline)).alarms == ()
    return scorer


def junit_scorer(mapping=MAPPING):
    return after_baseline(f"echo '{GREEN}' > TEST-a.xml", mapping, reports=("TEST-*.xml",))


def test_an_exit_status_is_all_that_a_bare_command_gives():
    scorer = after_baseline(mapping=MAPPING)
    scoring = scorer.score(doing("echo in $1; echo bad >&2; exit 3"))
    assert (scorer.evidence, scorer.description, scorer.rules) == ("exit_status", SHELL, ("name",))
    assert scoring.alarms == (Alarm(),)
    assert scoring.files == {"stdout.txt": b"in {}\n", "stderr.txt": b"bad\n", "exit-status.txt": b"3\n"}


def test_the_placeholder_works_inside_an_argument_and_no_shell_reads_it():
    scorer = CommandScorer(Command("printf '%s|' -Ddir={} '$HOME a' * '|' \\' #"), [])
    assert scorer.score(doing("")).files["stdout.txt"] == b"-Ddir={}|$HOME a|*|||'|#|"


def test_each_run_has_a_fresh_copy_that_is_then_removed():
    code = "test ! -e $1/mark && touch $1/mark && echo $1 >> seen"
    assert after_baseline(code).score(doing(code)).alarms == ()
    copies = set(Path("seen").read_text().split())
    assert [Path(copy).parent.exists() for copy in copies] == [False, False]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (Command("true"), "must hold {}"),
        (Command(""), "must hold {}"),
        (Command("true '{}"), "cannot be read: no closing quotation"),
        *(
            (Command(f"true {{}} {sign} x"), "no shell")
            for sign in ("|", "||", "&&", ";", ">", ">>", "<", "2>&1")
        ),
        *((Command("true {}", timeout=float(bad)), "positive number") for bad in ("0", "-1", "nan", "inf")),
    ],
)
def test_a_command_that_cannot_work_is_refused(command, cause):
    with pytest.raises(UsageError, match=cause):
        CommandScorer(command, [])


def test_a_missing_program_is_named():
    with pytest.raises(ScorerError, match=r"^cannot start '\./absent': No such file"):
        CommandScorer(Command("./absent {}"), []).score(doing(""))


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("echo first; echo ' last ' >&2; exit 1", "red baseline: .*; exit status 1: last$"),
        ("echo [ERROR] cause; echo [ERROR] advice; exit 1", r"exit status 1: \[ERROR\] cause$"),
        (f"echo {'x' * 400}; exit 1", ": x{300}$"),
        (r"printf '\377'; exit 1", "exit status 1: \ufffd$"),
        (f"echo '{sarif({'ruleId': 'b'}, {'ruleId': 'a'})}'", "red baseline: .*; a, b$"),
        ("kill -9 $$", "the scorer broke; ended by signal 9$"),
        ("exit 126", "the scorer broke; exit status 126$"),
        ("exit 127", "the scorer broke; exit status 127$"),
    ],
)
def test_the_baseline_must_be_green(code, cause):
    with pytest.raises(ScorerError, match=cause):
        after_baseline(code)


@pytest.mark.parametrize("status", [0, 1])
@pytest.mark.parametrize("tag", ["failure", "error"])
def test_a_report_says_which_tests_turned_red(tag, status):
    scorer = junit_scorer()
    report = junit(names=tag, other="", later="skipped")
    scoring = scorer.score(writing(report, status))
    assert scorer.evidence == "rule"
    assert scoring.alarms == (Alarm(rule="name", test="names"), Alarm(rule="case", test="names"))
    assert scoring.passed == {Alarm(test="other")}
    assert scoring.files["reports/TEST-a.xml"] == f"{report}\n".encode()


def test_with_no_mapping_tests_are_named_but_tied_to_no_rule():
    scorer = junit_scorer(None)
    assert scorer.score(writing(junit(names="failure"), 1)).alarms == (Alarm(test="names"),)
    assert scorer.evidence == "report"


@pytest.mark.parametrize(
    ("tree", "cause"),
    [
        (
            doing("echo no compiler; exit 1"),
            r"no new report matches TEST-\*.xml.*exit status 1: no compiler$",
        ),
        (doing(""), "no new report.*exit status 0$"),
        (writing(GREEN, 1), "its reports show nothing red; exit status 1$"),
        (writing(junit(names="error", other="error"), 1), "the tests could not run: names, other$"),
        (writing(junit(names="", setup="error"), 1), "the tests could not run: setup$"),
        (writing(junit(names="skipped")), "no test ran; exit status 0$"),
        (writing("<testsuite", 1), "TEST-a.xml is neither"),
    ],
)
def test_a_broken_build_is_an_error_even_beside_a_stale_red_report(tree, cause):
    scorer = junit_scorer()
    Path("TEST-stale.xml").write_text(junit(names="failure"))
    with pytest.raises(ScorerError, match=cause) as raised:
        scorer.score(tree)
    assert "stdout.txt" in raised.value.files
    assert Path("TEST-stale.xml").exists()


def test_a_mapping_for_another_suite_is_refused():
    with pytest.raises(ScorerError, match=r"the mapping names none of its tests: names, other$"):
        junit_scorer(RuleMapping(rules={"name": ("elsewhere",)}))


@pytest.mark.parametrize("reports", [(), ("-",)])
def test_sarif_is_read_from_the_standard_output(reports):
    scorer = after_baseline(f"echo '{sarif()}'", MAPPING, reports=reports)
    scoring = scorer.score(doing(f"echo '{sarif({'ruleId': 'rules.name-py'})}'"))
    assert (scorer.evidence, scoring.alarms) == ("rule", (Alarm(rule="name", test="rules.name-py"),))
    with pytest.raises(ScorerError, match=r"^no report on the standard output; exit status 2$"):
        scorer.score(doing("exit 2"))
    with pytest.raises(ScorerError, match=r"^the standard output is neither"):
        scorer.score(doing("echo Traceback; exit 1"))


def test_reports_in_the_copy_allow_several_jobs():
    scorer = after_baseline(f"echo '{GREEN}' > $1/r.xml", reports=("{}/*.xml",), jobs=3)
    assert (scorer.jobs, scorer.limit) == (3, 30)
    assert CommandScorer(Command(SHELL, ("{}/a", "b")), [], jobs=3).jobs == 1
    with pytest.raises(ScorerError, match="no new report"):
        scorer.score(Tree.of({"run.sh": "", "copied.xml": GREEN}))


def test_the_limit_follows_the_baseline_unless_it_is_set(monkeypatch):
    assert (after_baseline().limit, after_baseline(timeout=70).limit) == (10, 70)
    monkeypatch.setattr(module, "LEAST_SECONDS", 0)
    started = time.monotonic()
    limit = after_baseline("sleep 0.1").limit
    assert 0.5 <= limit <= 5 * (time.monotonic() - started)


@pytest.mark.parametrize("ending", ["wait", "exit 0"])
def test_no_process_outlives_its_run(ending):
    scorer = after_baseline()
    scorer.limit = 0.5
    tree = doing(f"trap '' TERM; sleep 30 & echo $! > child; {ending}")
    if ending == "wait":
        with pytest.raises(ScorerTimeout, match=r"^stopped after 0\.5 s") as raised:
            scorer.score(tree)
        assert raised.value.files["exit-status.txt"] == b"timeout\n"
    else:
        assert scorer.score(tree).alarms == ()
    child, deadline = int(Path("child").read_text()), time.monotonic() + 3
    while is_running(child) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert not is_running(child)
