"""The students' pages, in both languages, give commands and marks that the product accepts."""

import re
import shlex
from pathlib import Path

import click
import pytest

from conformance.cli import main
from conformance.judge import load_rubric
from conformance.judge.marks import read_marks

pytestmark = pytest.mark.parametrize("page", ["students.md", "students.fr.md"])


def blocks(page, language):
    text = (Path(__file__).parents[2] / "docs/guides" / page).read_text("utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_the_commands_parse(page):
    names = []
    for block in blocks(page, "sh"):
        _, name, *arguments = shlex.split(block.replace("\\\n", " "))
        names.append(main.get_command(click.Context(main), name).make_context(name, arguments).info_name)
    assert names == ["check", "mutate", "judge", "calibrate"]


def test_the_marks_are_read(page, tmp_path):
    (sheet,) = blocks(page, "csv")
    for folder in re.findall(r"^\w+-serv\w+", sheet, re.MULTILINE):
        (tmp_path / folder).mkdir()
    (tmp_path / "marks.csv").write_text(sheet, "utf-8")
    items = read_marks(tmp_path / "marks.csv", load_rubric("workshop"), pytest.fail)
    assert [item.person.score for item in items] == [9.5, 5]
