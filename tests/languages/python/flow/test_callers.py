"""Every caller counts, and so do the calls that the language makes."""

from itertools import permutations

import pytest

from conformance.checking import check_sources, load_settings
from tests.languages.python.support import tree_of

SETUP = """
import functools, threading
from pathlib import Path
from pydantic import BaseModel, field_validator
class Memory:
    def read_text(self): return ""
"""
ONE_STEP = "def load(source): return source.read_text()"


def adapter_loads(setup, *bodies, parameters=""):
    tools = "".join(f"@mcp.tool\ndef tool_{n}({parameters}):\n    {body}\n" for n, body in enumerate(bodies))
    return check_sources(tree_of(f"{SETUP}{setup}\n{tools}"), load_settings()).rules["adapter-data-access"]


@pytest.mark.parametrize(
    ("setup", "call"),
    [
        (ONE_STEP, "load({})"),
        (ONE_STEP, "load(source={})"),
        (ONE_STEP + "\ndef outer(given): return load(given)", "outer({})"),
        (ONE_STEP, "functools.partial(load, {})()"),
        (ONE_STEP, "threading.Thread(target=load, args=({},)).start()"),
        ("def same(source): return source", "same({}).read_text()"),
        ("def load(sources): return sources['a'].read_text()", "load({{'a': {}}})"),
        ("class Box:\n def __init__(self, it): self.it = it", "Box({}).it.read_text()"),
        (
            "class Base:\n def __init__(self, it): self.it = it\n"
            "class Box(Base):\n def __init__(self, it): super().__init__(it)",
            "Box({}).it.read_text()",
        ),
    ],
)
def test_each_caller_gives_a_helper_its_own_argument(setup, call):
    harmless, loading = call.format("Memory()"), call.format("Path('rows.json')")
    assert adapter_loads(setup, harmless) == "pass"
    assert {adapter_loads(setup, *order) for order in permutations((harmless, loading))} == {"fail"}


@pytest.mark.parametrize(
    ("setup", "body", "parameters"),
    [
        ("class A:\n def __new__(cls): print(1)", "A()", ""),
        ("class M(type):\n def __call__(cls): print(1)\nclass A(metaclass=M): ...", "A()", ""),
        ("class A:\n def __enter__(self): print(1)", "with A(): pass", ""),
        ("class A(threading.Thread):\n def run(self): print(1)", "A().start()", ""),
        *(
            ("class A(BaseModel):\n x: str\n @field_validator('x')\n def v(cls, x): print(1)", *use)
            for use in (("A(x='')", ""), ("A.model_validate({})", ""), ("pass", "given: A"))
        ),
    ],
)
def test_a_call_that_is_made_for_a_handler(setup, body, parameters):
    def status(body, parameters):
        source = f"{SETUP}{setup}\n@mcp.tool\ndef handler({parameters}):\n    {body}\nmcp.run()\n"
        tree = tree_of(source, **{"requirements.txt": "fastmcp<3"})
        return check_sources(tree, load_settings()).rules["stdout-on-stdio"]

    assert (status(body, parameters), status("pass", "")) == ("fail", "pass")
