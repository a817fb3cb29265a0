import json
from pathlib import Path


def load():
    return json.loads((Path(__file__).parent / "services.json").read_text())


def search(query):
    load()
    return []


def owner(name):
    load()
    return "unknown"


def get(name):
    load()
    return {"name": name}
