"""Child processes, threads and context managers, on the streams of a stdio server."""

import pytest

from tests.checking.kinds.programs import MCP_1, MCP_2, findings, java, python, statuses

INPUT, OUTPUT = "child-stdin", "stdout-on-stdio"


def severities(files):
    return [it.severity for it in findings(OUTPUT, files, any_child=True)]


@pytest.mark.parametrize(
    ("call", "shares_input", "output"),
    [
        ("subprocess.run(['git', 'status'])", True, ["error"]),
        ("os.system(f'ls {name}')", True, ["error"]),
        ("subprocess.Popen(['sh', '-c', 'echo a'], stdin=subprocess.PIPE)", False, ["error"]),
        ("asyncio.create_subprocess_exec('pip', 'install', name)", True, ["error"]),
        ("subprocess.run([name])", True, ["warning"]),
        ("subprocess.run(['pip', 'install', '-q', name])", True, ["warning"]),
        ("subprocess.run(['mkdir', name])", True, []),
        ("os.system('ls > out.txt < /dev/null')", False, []),
        ("subprocess.run(['ls'], stdout=sys.stderr, input=name)", False, []),
        ("subprocess.run(['ls'], capture_output=True)", True, []),
        ("subprocess.check_output(['ls'])", True, []),
        ("subprocess.run(['ls'], **json.loads(name))", False, []),
    ],
)
def test_a_python_child(call, shares_input, output):
    files = python(call)
    assert (statuses(INPUT, files), severities(files)) == (["fail"] * shares_input, output)


def test_by_default_only_a_child_that_is_known_to_print_counts():
    assert statuses(OUTPUT, python("subprocess.run([name])")) == []


@pytest.mark.parametrize("rule", [INPUT, OUTPUT])
def test_where_the_streams_carry_the_protocol(rule):
    child = "subprocess.run(['ls'])"
    assert statuses(rule, python(child, sdk=MCP_2)) == []
    assert statuses(rule, python(child, start="mcp.run(transport='sse')")) == []
    assert statuses(rule, python(sdk=MCP_2, start=f"{child}\nmcp.run()")) == ["fail"]
    assert statuses(rule, python(sdk=MCP_2, start=f"mcp.run()\n{child}")) == []


@pytest.mark.parametrize(
    ("chain", "shares_input", "output"),
    [
        ('("ls").inheritIO()', True, ["error"]),
        ("(name).inheritIO()", True, ["warning"]),
        ('("ls").redirectOutput(ProcessBuilder.Redirect.INHERIT)', False, ["error"]),
        (
            '("ls").redirectError(ProcessBuilder.Redirect.INHERIT).redirectOutput(new java.io.File(name))',
            False,
            [],
        ),
        ('("ls").inheritIO().redirectOutput(ProcessBuilder.Redirect.DISCARD)', True, []),
        ('("ls")', False, []),
    ],
)
def test_a_java_child(chain, shares_input, output):
    body = f"new ProcessBuilder{chain}.start(); return name;"
    assert (statuses(INPUT, java(body)), severities(java(body))) == (["fail"] * shares_input, output)
    assert statuses(INPUT, java(body, transport="http")) == []


@pytest.mark.parametrize(("sdk", "status"), [(MCP_1, "fail"), (MCP_2, "unknown")])
def test_a_thread_that_prints_races_only_with_a_diversion(sdk, status):
    files = python(
        above="def work():\n    print(1)", sdk=sdk, start="threading.Thread(target=work).start()\nmcp.run()"
    )
    assert statuses(OUTPUT, files) == [status]


@pytest.mark.parametrize(
    ("start", "found"),
    [
        ("with timed():\n    pass\nmcp.run()", 1),
        ("with timed():\n    mcp.run()", 0),
        ("contextlib.ExitStack().enter_context(timed())\nmcp.run()", 0),
    ],
)
def test_a_print_as_a_context_manager_exits(start, found):
    above = "@contextlib.contextmanager\ndef timed():\n    yield\n    print('done')"
    assert statuses(OUTPUT, python(above=above, start=start)) == ["fail"] * found
