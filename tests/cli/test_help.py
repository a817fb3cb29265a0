import re
from pathlib import Path

from click.testing import CliRunner

from conformance.cli import main

PROFILES = Path(__file__).parents[2] / "rules" / "profiles"


def test_the_help_names_every_built_in_profile():
    shown = CliRunner().invoke(main, ["check", "--help"]).stdout
    words = re.findall(r"\w+", shown.partition("--profile")[2].partition("--select")[0])
    assert {"recommended"} <= {path.stem for path in PROFILES.glob("*.toml")} <= set(words)
