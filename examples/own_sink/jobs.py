"""The team's job runner, which trusts the names that it is given."""

KNOWN = {"backup": "nightly-backup", "index": "rebuild-index"}
QUEUE: list[str] = []


def run(job: str) -> str:
    QUEUE.append(job)
    return f"{job} is queued"


def approved(job: str) -> str:
    return KNOWN[job]
