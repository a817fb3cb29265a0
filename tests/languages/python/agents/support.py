"""An agent, and what ADK declares for it. To record that again, run this file with google-adk."""

import json
from pathlib import Path

RECORDED = Path(__file__).with_name("declarations.json")
AGENT = '''
from enum import Enum
from typing import Annotated, Literal, Optional
from google.adk import Agent
from google.adk.tools import FunctionTool, LongRunningFunctionTool, ToolContext, google_search
from pydantic import BaseModel, Field

class Speed(str, Enum):
    SLOW = "slow"
    FAST = "fast"

class Address(BaseModel):
    street: str
    floor: int = 0

def balance(tool_context):
    """Gives the balance."""

async def ship(to: Address, speed: Speed, items: list[str], ctx: ToolContext, note: Optional[str] = None):
    """Ships items.

    Args:
        to: Where they go.
    """

def rate(
    stars: Annotated[int, Field(description="From 1 to 5", ge=1)], kind: Literal["a", "b"] = "a", **rest
): ...

def approve(amount: float, details: dict, why):
    """Asks a person."""

def wait(): ...

class Desk:
    def call(self, number: str, *, twice: bool = False):
        """Calls a number."""

edited = FunctionTool(func=rate)
edited.description = "The model never sees this."
slow = [LongRunningFunctionTool(approve), LongRunningFunctionTool(func=wait)]
root_agent = Agent(name="shop", tools=[balance, ship, edited, *slow, google_search])
root_agent.tools.append(Desk().call)
'''

if __name__ == "__main__":
    import asyncio

    names = {}
    exec(AGENT, names)
    declared = [it._get_declaration() for it in asyncio.run(names["root_agent"].canonical_tools())]
    tools = [
        {"name": it.name, "description": it.description, "inputSchema": it.parameters_json_schema}
        for it in declared
        if it
    ]
    RECORDED.write_text(json.dumps(tools, indent=1) + "\n")
