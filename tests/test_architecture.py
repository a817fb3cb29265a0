"""A language is one folder and one line of registration."""

import ast
import re
from pathlib import Path

import pytest

from conformance.languages import LANGUAGES, SUFFIXES

PACKAGE = Path(__file__).parents[1] / "conformance"
NAMES = [language.name for language in LANGUAGES]
MODULES = {path.relative_to(PACKAGE).as_posix(): path for path in sorted(PACKAGE.rglob("*.py"))}
TEMPLATES = {path.name for path in (PACKAGE / "report/templates").iterdir()}
# A language's name, or a text that ends in a suffix: a file's name, a glob or a regular expression.
SPELLS_A_LANGUAGE = re.compile("|".join([*NAMES, *(rf"\S*{re.escape(it)}\$?" for it in SUFFIXES)]))


def language_folder(module):
    return next((name for name in NAMES if module.startswith(f"languages/{name}/")), None)


def imported(node):
    if isinstance(node, ast.ImportFrom):
        return [f"{node.module}.{alias.name}" for alias in node.names]
    return [alias.name for alias in node.names] if isinstance(node, ast.Import) else []


def breaches(module, text):
    own = language_folder(module)
    for node in ast.walk(ast.parse(text)):
        if (
            not own
            and isinstance(node, ast.Constant)
            and node.value not in TEMPLATES
            and SPELLS_A_LANGUAGE.fullmatch(str(node.value))
        ):
            yield f"{module}:{node.lineno} spells {node.value}"
        for name in imported(node):
            other = language_folder(name.removeprefix("conformance.").replace(".", "/") + "/")
            is_parser = re.match(r"(?:ast|tokenize|tree_sitter\w*)\b", name)
            if (is_parser and not own) or (other not in (None, own) and module != "languages/__init__.py"):
                yield f"{module}:{node.lineno} imports {name}"


def test_only_its_own_folder_knows_a_language():
    assert [each for name, path in MODULES.items() for each in breaches(name, path.read_text("utf-8"))] == []


@pytest.mark.parametrize(
    ("module", "code"),
    [
        ("grade/a.py", "server.language == 'java'"),
        ("source/a.py", "name.endswith('__init__.py')"),
        ("languages/a.py", "import ast"),
        ("judge/a.py", "from tree_sitter_java import language"),
        ("judge/a.py", "from conformance.languages import python"),
        ("languages/java/a.py", "from conformance.languages.python.editor import PythonEditor"),
    ],
)
def test_a_breach_is_seen(module, code):
    assert len(list(breaches(module, code))) == 1
