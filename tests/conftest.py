import itertools
import os
import sys

import pytest

pytest_plugins = ["tests.local_model", "tests.model_server"]


@pytest.fixture(autouse=True, scope="session")
def cache_folders(tmp_path_factory):
    """No test touches the user's cache, be it from a fixture that many share."""
    top = tmp_path_factory.mktemp("caches")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MCP_CONFORMANCE_CACHE_DIR", str(top / "shared"))
        yield (top / str(number) for number in itertools.count())


@pytest.fixture(autouse=True)
def cache_folder(cache_folders):
    """One for each test, since a test may patch the product, which the cache cannot see."""
    folder = next(cache_folders)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MCP_CONFORMANCE_CACHE_DIR", str(folder))
        yield folder


@pytest.fixture(autouse=True, scope="session")
def cold_caches():
    """mutmut forks after a clean run, whose cached results would hide the mutant."""
    if "MUTANT_UNDER_TEST" not in os.environ:
        return
    modules = [module for name, module in sys.modules.items() if name.startswith("conformance.")]
    for value in (value for module in modules for value in vars(module).values()):
        if hasattr(value, "cache_clear"):
            value.cache_clear()
