import json
from pathlib import Path

_SERVICES = json.loads((Path(__file__).parent / "services.json").read_text("utf-8"))


def rechercher(mot):
    return [s for s in _SERVICES if mot.lower() in (s["name"] + " " + s["description"]).lower()]


def fiche(nom):
    for s in _SERVICES:
        if s["name"] == nom:
            return s
    raise ValueError(f"service inconnu : {nom}")
