import json
import pathlib

ROWS = json.loads(pathlib.Path(__file__).with_name("services.json").read_text())


def matching(term):
    return [r for r in ROWS if term.lower() in r["name"]]


def record(name):
    return {r["name"]: r for r in ROWS}[name]


def count():
    return len(ROWS)


def names():
    return [r["name"] for r in ROWS]


def teams():
    return sorted({r["owner"] for r in ROWS})
