import json
from pathlib import Path


def owner_of(name: str) -> str:
    rows = json.loads(Path(__file__).with_name("services.json").read_text())
    return next((r["owner"] for r in rows if r["name"] == name), "unknown service")
