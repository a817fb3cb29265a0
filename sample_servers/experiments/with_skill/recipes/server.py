from typing import Annotated

from fastmcp import FastMCP

mcp = FastMCP("recipes")
RECIPES: dict[str, str] = {}


@mcp.tool
def search_recipes(ingredient: Annotated[str, "One ingredient, such as leek"]) -> str:
    """Search the recipes that use an ingredient."""
    return RECIPES.get(ingredient, "No recipe was found.")
