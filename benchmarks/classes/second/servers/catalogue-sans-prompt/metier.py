import json
from pathlib import Path

SERVICES = json.loads(Path(__file__).with_name("services.json").read_text(encoding="utf-8"))


def search(text):
    text = text.casefold()
    return [s for s in SERVICES if text in f"{s['name']} {s['description']}".casefold()]


def get(name):
    for service in SERVICES:
        if service["name"] == name.casefold():
            return service
    raise ValueError(f"Service inconnu: {name}")
