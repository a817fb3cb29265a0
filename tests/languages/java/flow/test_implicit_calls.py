"""Code that runs although no call to it is written."""

import pytest

from tests.languages.java.flow.support import PRINT, spring, verdict

THREAD = f"class W extends Thread {{ public void run() {{ {PRINT} }} }}"
JOB = f"class W implements Runnable {{ public void run() {{ {PRINT} }} }}"
TASK = f"class W implements java.util.concurrent.Callable<Object> {{ public Object call() {{ {PRINT} }} }}"
POOL = "java.util.concurrent.Executors.newCachedThreadPool()"


@pytest.mark.parametrize(
    ("statements", "members", "expected"),
    [
        ("new W().start();", THREAD, "fail"),
        ("Thread w = new W(); w.start();", THREAD, "fail"),
        ("new W().getName();", THREAD, "pass"),
        ("new Thread(new W()).start();", JOB, "fail"),
        ("Runnable w = new W(); w.run();", JOB, "fail"),
        (f"{POOL}.execute(job);", f"final Runnable job = new W(); {JOB}", "fail"),
        ("java.util.concurrent.CompletableFuture.runAsync(new W());", JOB, "fail"),
        ("new ArrayList<Runnable>().add(new W());", JOB, "pass"),
        (f"{POOL}.submit(new W());", TASK, "fail"),
        (f"{POOL}.invokeAll(all);", f"List<W> all; {TASK}", "fail"),
        ("new Timer().schedule(new W(), 1);", THREAD.replace("Thread", "TimerTask"), "fail"),
        (
            "try (var w = new W()) {}",
            f"class W implements AutoCloseable {{ void close() {{ {PRINT} }} }}",
            "fail",
        ),
        ("new W();", f"class Base {{ Base() {{ {PRINT} }} }} class W extends Base {{ W() {{}} }}", "fail"),
        ("new W();", f"class Base {{ Base() {{ {PRINT} }} }} class W extends Base {{}}", "fail"),
        (
            "new W();",
            f"class Base {{ Base() {{}} Base(int n) {{ {PRINT} }} }} class W extends Base {{}}",
            "pass",
        ),
        ("W.f();", f"static class W {{ static {{ {PRINT} }} static void f() {{}} }}", "fail"),
        ("W.f();", f"static class W {{ {{ {PRINT} }} static void f() {{}} }}", "pass"),
    ],
)
def test_what_it_prints_counts(statements, members, expected):
    tool = f"{members} @McpTool void t() {{ {statements} }}"
    server = spring(tool, application_properties="spring.ai.mcp.server.stdio=true")
    assert verdict("stdout-on-stdio", server) == expected
