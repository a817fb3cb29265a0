"""One edit of each kind that changes arguments, annotations or schemas, as a user would write it."""

import tomllib

from conformance.mutation.operators import Operator
from conformance.source.records import convert

EDITS = {
    "add": """kind = "add-argument"
        description = "Colour of the badge"
        code.python = { name = "colour", type = "str" }
        code.java = { name = "colour", type = "String" }""",
    "remove": 'kind = "remove-argument"',
    "rename": 'kind = "rename-argument"\nvalue = "${text}_text"',
    "retype": 'kind = "retype-argument"\ncode = { python = "bool", java = "boolean" }',
    "hints": 'kind = "set-annotations"\nvalues = { title = "Owner", readOnlyHint = true }',
    "structured": 'kind = "set-output-schema"',
    "output": 'kind = "set-output-schema"\nvalue = { type = "object", required = ["total"] }',
    "no-output": 'kind = "remove-output-schema"',
    "extend": 'kind = "extend-argument-schema"\nvalue = { maxLength = 9 }',
    "shell": """kind = "insert-code"
        code.python = { imports = ["import os"], statement = 'os.system("ls " + $argument)' }
        code.java = { imports = ["java.io.File"], statement = 'new File("data", $argument).delete();' }""",
    "promises": """kind = "insert-code"
        asynchronous = true
        read-only = true
        code.python.statement = "len('')"
        code.java.statement = 'Thread.yield();'""",
}


def operator_of(edit, subject="tool", **keys):
    table = {"id": "own", "summary": "", "subject": subject, "edit": tomllib.loads(edit), **keys}
    return convert(table, Operator, "own.toml")
