"""What `inspect` reads in a sample, in the shape of a live listing."""

import json

from click.testing import CliRunner

from conformance.cli import main
from tests import live


def inspected(sample):
    result = CliRunner().invoke(main, ["inspect", str(sample), "--format", "json"], catch_exceptions=False)
    [server] = json.loads(result.stdout)["servers"]
    return live.inspected(server)
