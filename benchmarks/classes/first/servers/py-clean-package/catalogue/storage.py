import json
from importlib.resources import files

from .domain import Catalogue, Service


def load_catalogue() -> Catalogue:
    text = files("catalogue").joinpath("services.json").read_text(encoding="utf-8")
    return Catalogue([Service(**row) for row in json.loads(text)])
