"""Calls that the language or a library makes at start-up count like any other."""

from textwrap import dedent

import pytest

from tests.languages.python.support import server_of

IMPORTS = """\
import asyncio, threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pydantic import BaseModel, field_validator, model_validator
def say(*given): print("hello")
"""
CERTAIN = {
    "new": "class A:\n def __new__(cls): say(); return super().__new__(cls)\nA()",
    "metaclass call": "class M(type):\n def __call__(cls): say()\nclass A(metaclass=M): ...\nA()",
    "metaclass init": "class M(type):\n def __init__(cls, *rest): say()\nclass A(metaclass=M): ...",
    "subclass hook": "class A:\n def __init_subclass__(cls): say()\nclass B(A): ...",
    "post init": "@dataclass\nclass A:\n def __post_init__(self): say()\nA()",
    "model post init": "class A(BaseModel):\n def model_post_init(self, context): say()\nA()",
    "field validator": "class A(BaseModel):\n a: int\n @field_validator('a')\n def f(cls, v): say()\nA(a=1)",
    "model validator": "class A(BaseModel):\n @model_validator(mode='after')\n def f(self): say()\nA()",
    "exit": "class A:\n def __enter__(self): ...\n def __exit__(self, *error): say()\nwith A(): ...",
    "to_thread": "async def f(): await asyncio.to_thread(say)\nasyncio.run(f())",
    "gather": "async def g(): say()\nasync def f(): await asyncio.gather(g())\nasyncio.run(f())",
}
CONCURRENT = {
    "thread": "threading.Thread(target=say, args=(1,)).start()",
    "thread subclass": "class A(threading.Thread):\n def run(self): say()\nA().start()",
    "passed up": "class A(threading.Thread):\n def __init__(self): super().__init__(target=say)\nA().start()",
    "timer": "threading.Timer(1, say).start()",
    "submit": "with ThreadPoolExecutor() as pool: pool.submit(say)",
    "map": "ThreadPoolExecutor().map(say, [1])",
    "executor": "asyncio.get_event_loop().run_in_executor(None, say)",
    "task": "async def g(): say()\nasync def f(): asyncio.create_task(g())\nasyncio.run(f())",
}
SILENT = {
    "never started": "threading.Thread(target=say)",
    "never built": "class A:\n def __new__(cls): say()",
    "default": "class A(BaseModel):\n a: int = 1\n @field_validator('a')\n def f(cls, v): say()\nA()",
}
VALUES = [
    """
    class A:
        one = None
        def __new__(cls):
            if cls.one is None:
                cls.one = super().__new__(cls)
            return cls.one
    A().text = "shared"
    X = A().text
    """,
    """
    class Single(type):
        made = {}
        def __call__(cls, *args):
            if cls not in cls.made:
                cls.made[cls] = super().__call__(*args)
            return cls.made[cls]
    class A(metaclass=Single):
        def __init__(self, text): self.text = text
    A("first")
    X = A("second").text
    """,
    """
    found = []
    class Listed(type):
        def __new__(mcs, name, bases, members):
            found.append(super().__new__(mcs, name, bases, members))
            return found[-1]
    class A(metaclass=Listed): ...
    class B(A): ...
    X = " ".join(it.__name__ for it in found)
    """,
    """
    class A(BaseModel):
        text: str
        @model_validator(mode="before")
        @classmethod
        def rename(cls, given): return {"text": given["old"]}
        @field_validator("text")
        @classmethod
        def shout(cls, text): return text.upper()
    X = A(old="a").text
    """,
]


def early_writes(source):
    code = server_of(f"{IMPORTS}{source}\nmcp.run()").code
    calls = (call for it in code.entries if it.role == "start-up" for call in code.summary(it.function).calls)
    return ["written" if call.effects else "perhaps" for call in calls]


@pytest.mark.parametrize("case", CERTAIN)
def test_a_print_in_an_implicit_call_is_certain(case):
    assert early_writes(CERTAIN[case]) == ["written"]


@pytest.mark.parametrize("case", CONCURRENT)
def test_a_concurrent_print_may_come_after_the_stream_is_diverted(case):
    assert early_writes(CONCURRENT[case]) == ["perhaps"]


@pytest.mark.parametrize("case", SILENT)
def test_a_call_that_is_not_made_prints_nothing(case):
    assert early_writes(SILENT[case]) == []


@pytest.mark.parametrize("source", VALUES)
def test_the_result_agrees_with_python(source):
    source, real = IMPORTS + dedent(source), {}
    exec(source, real)
    assert server_of(f"{source}\nmcp.tool(one, description=X)").tools[0].description == real["X"]
