import pytest

from conformance.model.scorer import ScorerError
from conformance.mutation.outside.causes import cause_in
from conformance.mutation.outside.scorer import Command, CommandScorer
from conformance.source.tree import Tree

ERROR = "[\x1b[1;31mERROR\x1b[m]"
ADVICE = f"\n{ERROR} \n{ERROR} To see the full stack trace of the errors.\n\x1b[0m"


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        (
            f"{ERROR} COMPILATION ERROR : \r\n{ERROR} A.java:[4,2] cannot find symbol\r\n"
            f"  symbol:   method f(){ADVICE}",
            "[ERROR] A.java:[4,2] cannot find symbol symbol: method f()",
        ),
        (
            f"{ERROR} Failed to execute goal a:b:3:compile (c) on project shop: "
            f"invalid release: 25 -> [Help 1]{ADVICE}",
            "[ERROR] invalid release: 25",
        ),
        (
            f"{ERROR} {ERROR} Some problems were encountered:\n[FATAL] Non-parseable POM pom.xml{ADVICE}",
            "[FATAL] Non-parseable POM pom.xml",
        ),
        (
            f"{ERROR} Tests run: 2, Failures: 1\n{ERROR} T.names -- Time elapsed: 1 s <<< FAILURE!\n"
            f"{ERROR} Failures: \n{ERROR}   T.names:12 not snake case{ADVICE}",
            "[ERROR] T.names:12 not snake case",
        ),
        (
            f"{ERROR} Failed to execute goal on project shop: Build failure\n"
            f"{ERROR} \t[error]: Build step a.B#c threw an exception: Duplicate tool name{ADVICE}",
            "Duplicate tool name",
        ),
        ("A.java:3: error: ';' expected\n* What went wrong:\nIt failed", "A.java:3: error: ';' expected"),
        ("* What went wrong:\nIt failed.\n> No such plugin\nBUILD FAILED", "It failed. No such plugin"),
        ("a.ts(1,2): error TS2304: No name.\nFound 1 error.", "a.ts(1,2): error TS2304: No name."),
        (
            '  File "a.py", line 1, in f\n    b()\n'
            '  File "b.py", line 2\n    def\n       ^\nSyntaxError: bad\n',
            'File "b.py", line 2 SyntaxError: bad',
        ),
        ("FAILED t.py::test_a - assert 0\n1 failed in 1s", "t.py::test_a - assert 0"),
        ("\x1b]8;;a.html\x1b\\link\x1b]8;;\x1b\\\n\x1b[0m\x1b(B", "link"),
    ],
)
def test_the_cause_is_told_from_the_boilerplate(output, cause):
    assert cause_in(output.encode(), b"") == cause


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ('<failure message="no tool&#10;in $1"/>', r"red baseline: .*; names \(no tool in \{\}\)$"),
        ("<failure>no tool\n at T.java:3</failure>", r"red baseline: .*; names \(no tool\)$"),
        ('<error message="no such file"/>', r"could not run: names \(no such file\)$"),
    ],
)
def test_a_red_baseline_quotes_the_assertion(fault, said):
    report = f'<testsuite><testcase name="names">{fault}</testcase></testsuite>'
    scorer = CommandScorer(Command("sh {}/run.sh {}", ("{}/a.xml",)), [])
    with pytest.raises(ScorerError, match=said):
        scorer.score(Tree.of({"run.sh": f"cat > $1/a.xml <<END\n{report}\nEND\nexit 1"}))
