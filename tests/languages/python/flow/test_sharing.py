"""What is kept with a file, or left out for speed, must not change an answer."""

from conformance import languages
from conformance.analysis.graph import handlers, walk
from conformance.model.origins import Constant
from conformance.model.spans import Edit, Span
from conformance.source.tree import Tree

SERVER = """import os
from mcp.server.fastmcp import FastMCP
from pydantic import BaseModel, field_validator
from names import MODE

mcp = FastMCP("shelf")

class Book(BaseModel):
    title: str

    @field_validator("title")
    def known(cls, title):
        print(title)
        return title

def load(name):
    return open(name).read()

@mcp.tool()
def find(title: str) -> str:
    if title == MODE:
        os.remove(MODE)
    return load(Book(title=title).title)
"""


def tree():
    return Tree.of({"server.py": SERVER, "names.py": 'MODE = "old"\n'})


def server_of(sources):
    (server,) = languages.read(sources).servers
    return server


def test_an_unchanged_file_sees_the_new_text_of_another():
    before = tree()
    after = before.edited([Edit(Span("names.py", 1, 9, 1, 12), "new")])
    for sources, text in ((before, "old"), (after, "new"), (before, "old")):
        server = server_of(sources)
        (key,) = handlers(server)
        (removal,) = (it for it in server.code.summary(key).calls if it.callee == "os.remove")
        assert removal.arguments[0].value == Constant(text)
        assert [it.values for it in server.code.outline(key).tests_at(removal.location)] == [(text,)]


def test_bare_calls_lead_where_the_summaries_do():
    def calls(bare):
        server = server_of(tree())
        return {
            (visit.function.name, call.callee.partition("#")[0], call.location, call.effects, call.earlier)
            for visit in walk(server.code, handlers(server), bare=bare)
            for call in visit.calls
        }

    assert calls(bare=True) == calls(bare=False)
    assert {"find", "load", "Book.known"} <= {name for name, *_ in calls(bare=True)}


def test_stored_keys_hold_those_of_the_summaries():
    stores = """
class Shelf:
    def put(self, title):
        self.last = title

def note(title):
    global MODE
    MODE = title

@mcp.tool()
def keep(title: str) -> None:
    def later():
        return title
    Shelf().put(title)
    note(title)
"""
    server = server_of(Tree.of({"server.py": SERVER + stores, "names.py": "MODE = ''\n"}))
    keys = {it.key: server.code.stored_keys(it.key) for it in walk(server.code, handlers(server), bare=True)}
    stored = {key: {it.key for it in server.code.summary(key).stores} for key in keys}
    assert all(stored[key] <= keys[key] for key in keys)
    assert {"last", "MODE", "title"} <= {it.rpartition(":")[2] for each in stored.values() for it in each}


def test_maps_of_one_type_share_a_variant_and_maps_of_other_functions_do_not():
    callers = """
def run(table):
    table["first"]()

@mcp.tool()
def many(one: dict[str, int], other: dict[str, int]) -> None:
    run(one)
    run(other)
    run({"first": os.getcwd})
    run({"first": os.getpid})
"""
    server = server_of(Tree.of({"server.py": SERVER + callers, "names.py": "MODE = ''\n"}))
    variants = [it for it in walk(server.code, handlers(server)) if it.function.name == "run"]
    assert [[call.callee for call in it.calls] for it in variants] == [
        ["builtins.int"],
        ["os.getcwd"],
        ["os.getpid"],
    ]


def test_every_use_of_a_model_calls_the_validators_within_it():
    models = """
class Note(BaseModel):
    text: str

class Loan(BaseModel):
    note: Note
    book: Book

@mcp.tool()
def lend(note: Note, loan: Loan) -> None: ...

@mcp.tool()
def renew(loan: Loan) -> None: ...
"""
    server = server_of(Tree.of({"server.py": SERVER + models, "names.py": "MODE = ''\n"}))
    code = server.code
    for key in handlers(server)[1:]:
        assert [code.function(it.callee).name for it in code.bare_calls(key)] == ["Book.known"]
    assert len(handlers(server)) == 3
