"""A comment or a docstring that spells code changes nothing."""

import pytest

from conformance.languages import read
from tests.languages.python.support import HEAD, plain, standing, tree_of

LOW_LEVEL = "from mcp.server import Server\napp = Server('a')\n@app.list_tools()\ndef tools(): return []\n"
NAMED = "from names import NAME\nmcp.tool(one, name=NAME)\n"
# The text, the file that gets it, and the project.
CASES = [
    ("app.add_request_handler()", "server.py", {"server.py": LOW_LEVEL}),
    ("sys.path.append('lib')", "server.py", {"server.py": HEAD + NAMED, "lib/names.py": "NAME = 'a'\n"}),
    (
        "from . import names",
        "app/main.py",
        {"app/main.py": HEAD + NAMED, "app/names.py": "NAME = 'a'\n", "app/__init__.py": ""},
    ),
    (
        "if __name__ == '__main__': serve()",
        "extra.py",
        {"server.py": HEAD + "mcp.run()\n", "extra.py": "from server import mcp, one\nmcp.tool(one)\n"},
    ),
]


def reading(files):
    servers = read(tree_of("", head="", **files)).servers
    return [(plain(it.name), standing(it), [use.name for use in it.sdk_uses]) for it in servers]


@pytest.mark.parametrize("form", ["# {}\n", '"""{}"""\n'])
@pytest.mark.parametrize(("text", "name", "files"), CASES)
def test_text_that_spells_code(text, name, files, form):
    assert reading(files | {name: files[name] + form.format(text)}) == reading(files) != []
