import pytest

from conformance.compare.replies import unpack, write_files

CODE = "import os\n\nx = 1\n"
JAVA = "package a;\n\npublic class Tools {\n}\n"
DOCSTRING = 'import os\n"""\n```python\nx\n```\n"""\n'
BROKEN = "import os\ndef f(:\n"


@pytest.mark.parametrize(
    ("reply", "files", "wrapped"),
    [
        (CODE, {"server.py": CODE}, False),
        (DOCSTRING, {"server.py": DOCSTRING}, False),
        (BROKEN, {"server.py": BROKEN}, False),
        (JAVA, {"src/main/java/Tools.java": JAVA}, False),
        (f"```python\n{CODE}```".replace("\n", "\r\n"), {"server.py": CODE}, True),
        (f"Sure:\n~~~\n{CODE}", {"server.py": CODE}, True),
        (f"````py\n{DOCSTRING}````", {"server.py": DOCSTRING}, True),
        (f"Sure! Here is the server:\n\n{CODE}\nI hope that it helps.", {"server.py": CODE}, True),
        (f"Here is `app.py` (FastMCP):\n\n{CODE}\n- Run it with `python app.py`", {"server.py": CODE}, True),
        (f"```python\n{CODE}```\nRun server.py:\n```bash\npython server.py\n```", {"server.py": CODE}, True),
        (
            f"**a/b.py**\n```python\n{CODE}```\n```python title='c.py'\n{CODE}```",
            {"a/b.py": CODE, "c.py": CODE},
            True,
        ),
        (
            f"```python\n# app.py\n{CODE}```\n```xml\n<project/>\n```",
            {"app.py": CODE, "pom.xml": "<project/>\n"},
            True,
        ),
        (
            f"# file: a.py\n{CODE}=== requirements.txt ===\nmcp\n",
            {"a.py": CODE, "requirements.txt": "mcp\n"},
            False,
        ),
        ("I cannot do that.", {}, False),
        ("", {}, False),
    ],
)
def test_the_files_of_a_reply(reply, files, wrapped):
    found = unpack(reply)
    assert (found.files, found.wrapped) == (files, wrapped)


@pytest.mark.parametrize(
    "name", ["{}/x.py", "../x.py", "a/../../x.py", "..\\x.py", "C:\\x.py", "~/x.py", "a/" * 50 + "x.py"]
)
def test_a_name_that_leads_out_keeps_its_last_step(name, tmp_path):
    write_files(unpack(f"```python {name.format(tmp_path)}\n{CODE}```").files, tmp_path / "own")
    assert list(tmp_path.rglob("*.py")) == [tmp_path / "own/x.py"]


def test_a_name_may_be_too_long_or_both_file_and_folder(tmp_path):
    reply = "".join(f"```python {name}\n{CODE}```\n" for name in ("a.py", "a.py/b.py", "é" * 200 + ".py"))
    write_files(unpack(reply).files, tmp_path)
    assert sum(path.is_file() for path in tmp_path.rglob("*")) == 2


def test_a_product_is_not_taken_for_the_name_of_a_file():
    assert list(unpack("A server for Node.js:\n```js\nstart();\n```").files) == ["server.js"]
