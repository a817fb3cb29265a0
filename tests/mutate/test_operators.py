import pytest

from conformance.model.errors import UsageError
from conformance.mutate.operators import load_operators
from conformance.source.data import shipped
from tests.mutate.support import OPERATORS, WORKSHOP

VALID = """
id = "shout"
summary = "Capitals are refused."
rule = "tool-name-snake-case"
subject = "tool"
[edit]
kind = "set-text"
field = "name"
value = "$pascal"
"""


def test_every_workshop_rule_has_a_defect():
    assert set(WORKSHOP.rules) <= {operator.rule for operator in OPERATORS.values()}


def test_files_are_named_after_their_operators():
    assert {path.stem for path in shipped("mutants").glob("*/*.toml")} == set(OPERATORS)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("field =", "feild =", "unknown key 'feild'"),
        ("$pascal", "$pascale", "did you mean 'pascal'"),
        ("$pascal", "5 $", r"must be written \$\$"),
        ("value =", "pattern = '('\nvalue =", "not a regular expression"),
        ('"tool"', '"file"', "needs one of these subjects"),
        ("set-text", "explode", "explode"),
        ('rule = "tool-name-snake-case"', "", "in defects/"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, old, new, complaint):
    (tmp_path / "defects").mkdir()
    (tmp_path / "defects/shout.toml").write_text(VALID.replace(old, new))
    with pytest.raises(UsageError, match=f"shout.toml: .*{complaint}"):
        load_operators(tmp_path)


def test_an_id_is_used_once(tmp_path):
    (tmp_path / "defects").mkdir()
    for name in ("a", "b"):
        (tmp_path / f"defects/{name}.toml").write_text(VALID)
    with pytest.raises(UsageError, match="already has the id 'shout'"):
        load_operators(tmp_path)
