"""The real model for tests marked `model`. docs/reference/models.md says how to serve a small one."""

import pytest

from conformance.llm import endpoint_from_env


@pytest.fixture(scope="session")
def local_model():
    """The `Endpoint` that the environment names. Assert on the shape of its replies, not their quality."""
    return endpoint_from_env() or pytest.skip("LLM_ENDPOINT is not set: see docs/reference/models.md")
