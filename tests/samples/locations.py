"""Where the samples are, and the options that they are written for."""

from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
QUARKUS = CHECKOUT / "sample_servers/catalogue_quarkus"
SPRING = CHECKOUT / "sample_servers/catalogue_spring"
FASTMCP = CHECKOUT / "sample_servers/catalogue_fastmcp"
TYPESCRIPT = CHECKOUT / "sample_servers/catalogue_typescript"
FLAWED = CHECKOUT / "sample_servers/catalogue_flawed"
WORKSHOP = ("--profile", "workshop", "--require-tool", "find_service")
