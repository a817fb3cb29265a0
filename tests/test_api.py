import dataclasses
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from types import FunctionType, ModuleType

import pytest

import conformance

ROOT = Path(__file__).parents[1]
FLAWED = ROOT / "sample_servers/catalogue_flawed"


def python(*arguments):
    done = subprocess.run([sys.executable, *arguments], cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("name", ["check", "inspect", "mutate"])
def test_a_public_function_is_plain_and_no_module_can_shadow_it(name):
    assert type(conformance) is ModuleType
    assert isinstance(getattr(conformance, name), FunctionType)
    assert find_spec(f"conformance.{name}") is None


def test_the_functions_work_in_a_fresh_interpreter():
    use = """
from conformance import check, mutate
assert check("examples/own_rule").passed
assert len(mutate("examples/own_rule", sample=1).mutants) == 1
"""
    python("-c", use)


def test_importing_the_package_imports_nothing_else():
    listing = "import conformance, sys; print([name for name in sys.modules if 'conformance.' in name])"
    assert python("-c", listing) == "[]\n"


def test_mypy_sees_typed_functions(tmp_path):
    (tmp_path / "use.py").write_text(
        "import conformance\nimport conformance.mutation.run\nfrom conformance.checking import Settings\n"
        "from conformance import check, mutate\n"
        "a: conformance.CheckResult = conformance.check('.', strict=True)\n"
        "b: conformance.MutateResult = conformance.mutate('.')\n"
        "c: float = check('.').score + len(mutate('.').mutants) + len(conformance.inspect('.').servers)\n"
        "check('.', strict='yes')  # type: ignore[arg-type]\n"
    )
    assert "Success" in python("-m", "mypy", "--follow-imports=silent", str(tmp_path / "use.py"))


def test_results_are_frozen_and_false_when_they_fail():
    result = conformance.check(FLAWED, profile="workshop")
    assert (bool(result), result.verdict) == (False, "fail")
    finding = result.findings[0]
    assert isinstance(finding, conformance.Finding)
    assert str(finding).startswith(f"{finding.location.path}:{finding.location.line}:")
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.passed = True


def test_inspect_tells_unknown_from_absent(tmp_path):
    (tmp_path / "s.py").write_text(
        "import os\nfrom fastmcp import FastMCP\nm = FastMCP('s')\n"
        "@m.tool(name=os.environ['N'])\ndef a(key: str): ...\n"
    )
    [tool] = conformance.inspect(tmp_path).servers[0].tools
    assert (tool.name, tool.description, tool.unknown) == (None, None, ("name",))
    assert tool.arguments == (conformance.Argument(name="key", description=None, required=True, unknown=()),)


@pytest.mark.parametrize(("paths", "options"), [([], {}), (["absent"], {}), ([FLAWED], {"lang": "de"})])
def test_bad_input_is_a_usage_error(paths, options):
    with pytest.raises(conformance.UsageError):
        conformance.check(*paths, **options)


def test_the_pytest_example_passes():
    assert "3 passed" in python("-m", "pytest", "-q", "examples/pytest_api")
