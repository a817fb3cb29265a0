import pytest

from conformance.check import check_paths, check_tree, load_settings
from conformance.source.parts import MANY, parts
from conformance.source.tree import Tree
from tests.cli.test_limits import SERVER, fill

FILES = {
    f"s{number}/{name}": text
    for number in range(MANY)
    for name, text in (("server.py", SERVER), ("requirements.txt", "mcp\n"))
}


@pytest.mark.parametrize(
    ("more", "count"),
    [
        ({}, MANY),
        ({"s0/shared.py": "", "s1/a.py": "import shared"}, 1),
        ({"s0/own.py": "", "s1/own.py": "", "s1/a.py": "import own"}, MANY),
        ({"pyproject.toml": ""}, 1),
        ({"loose/a.py": ""}, 1),
    ],
)
def test_only_unrelated_projects_are_split(more, count):
    assert len(list(parts(Tree.of(FILES | more)))) == count


def test_the_report_is_the_same(tmp_path):
    fill(tmp_path, FILES | {"s3/server.py": "def (", "s4/requirements.txt": ""})
    assert check_paths([tmp_path], load_settings()) == check_tree(Tree.open(tmp_path), load_settings())
