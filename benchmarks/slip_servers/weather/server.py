import logging
from typing import Annotated, Literal

from forecasts import fetch
from mcp.server.fastmcp import Context, FastMCP
from mcp.types import ToolAnnotations
from pydantic import Field

logging.basicConfig(level=logging.WARNING)
logger = logging.getLogger(__name__)
mcp = FastMCP("weather", instructions="Forecasts by city.")


@mcp.tool(annotations=ToolAnnotations(readOnlyHint=True))
async def get_forecast(
    city: Annotated[str, Field(description="Name of the city, in English")],
    ctx: Context,
    unit: Annotated[Literal["C", "F"], Field(description="Celsius or Fahrenheit")] = "C",
) -> str:
    """Give tomorrow's forecast for one city."""
    await ctx.info(city)
    return str(await fetch(f"{city}?unit={unit}"))


@mcp.resource("weather://units", mime_type="text/plain")
def units() -> str:
    """The units in which temperatures are given."""
    return "C, F"


def main() -> None:
    logger.info("starting")
    mcp.run(transport="stdio")


if __name__ == "__main__":
    main()
