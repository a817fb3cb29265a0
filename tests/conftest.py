import os
import sys

import pytest

pytest_plugins = ["tests.local_model", "tests.model_server"]


@pytest.fixture(autouse=True, scope="session")
def cold_caches():
    """mutmut forks after a clean run, whose cached results would hide the mutant."""
    if "MUTANT_UNDER_TEST" not in os.environ:
        return
    modules = [module for name, module in sys.modules.items() if name.startswith("conformance.")]
    for value in (value for module in modules for value in vars(module).values()):
        if hasattr(value, "cache_clear"):
            value.cache_clear()
