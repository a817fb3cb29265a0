import argparse
import functools
from typing import Annotated

from fastmcp import FastMCP

FACTORS = {"mile": 1609.344, "foot": 0.3048}


def rounded(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return round(function(*args, **kwargs), 2)

    return wrapper


@rounded
def to_metres(miles: Annotated[float, "The distance in miles"]) -> float:
    """Convert a distance from miles to metres."""
    return miles * FACTORS["mile"]


class Units:
    def __init__(self, name: str) -> None:
        self.mcp = FastMCP(name)
        self.register()

    def register(self) -> None:
        self.mcp.tool(to_metres, name="miles_to_metres")

    def serve(self) -> None:
        self.mcp.run()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Converts units.")
    parser.add_argument("--name", default="units")
    Units(name=parser.parse_args().name).serve()
