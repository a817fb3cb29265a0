from typing import Annotated

import jobs
from fastmcp import FastMCP

mcp = FastMCP("jobs")


@mcp.tool
def start_job(job: Annotated[str, "Short name of a job: backup or index"]) -> str:
    """Queue one of the team's maintenance jobs."""
    return jobs.run(jobs.approved(job))
