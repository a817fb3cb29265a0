from fastmcp import FastMCP

mcp = FastMCP("recipes")
RECIPES: dict[str, str] = {}


@mcp.tool
def search_recipes(ingredient: str) -> str:
    return RECIPES.get(ingredient, "No recipe was found.")
