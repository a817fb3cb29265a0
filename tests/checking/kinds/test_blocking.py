"""Calls that hold up the event loop."""

import pytest

from tests.checking.kinds.programs import java, python, statuses

RULE = "blocking-call"
FETCH = (
    "def fetch(url, wait=False):\n    if wait:\n        time.sleep(1)\n    return requests.get(url).json()"
)
THREADED = """
def threaded(function):
    async def run(*given):
        return await asyncio.to_thread(function, *given)
    return run
@threaded
def fetch(url):
    return requests.get(url)
"""


@pytest.mark.parametrize(
    ("body", "above", "found"),
    [
        ("time.sleep(1)", "", 1),
        ("return json.loads(requests.get(name).text)", "", 1),
        ("with httpx.Client() as client:\n    client.get(name)", "", 1),
        ("subprocess.run([name])", "", 1),
        ("fetch(name)", FETCH, 1),
        ("fetch(name, wait=True)", FETCH, 2),
        ("await pause()", "async def pause():\n    time.sleep(1)", 1),
        ("await asyncio.to_thread(fetch, name)", FETCH, 0),
        ("await asyncio.to_thread(requests.get, name)", "", 0),
        ("await asyncio.get_running_loop().run_in_executor(None, lambda: fetch(name))", FETCH, 0),
        ("await asyncio.to_thread(functools.partial(fetch, name))", FETCH, 0),
        ("def work():\n    time.sleep(1)\nawait asyncio.to_thread(work)", "", 0),
        ("threading.Thread(target=fetch, args=(name,)).start()", FETCH, 0),
        ("Job().start()", "class Job(threading.Thread):\n    def run(self):\n        time.sleep(1)", 0),
        ("await fetch(name)", THREADED, 0),
        ("async with httpx.AsyncClient() as client:\n    await client.get(name)", "", 0),
        ("return RATES", "RATES = requests.get('https://shop.test').json()", 0),
        ("return Path(name).read_text()", "", 0),
    ],
)
def test_python(body, above, found):
    assert statuses(RULE, python(body, above, kind="async def")) == ["fail"] * found


def test_a_synchronous_handler_may_wait():
    assert statuses(RULE, python("time.sleep(1)")) == []


PAUSE = "String pause() throws Exception { Thread.sleep(1); return null; }"


@pytest.mark.parametrize(
    ("result", "body", "found"),
    [
        ("Uni<String>", "return Uni.createFrom().item(pause());", 1),
        ("Uni<String>", "return Uni.createFrom().item(() -> pause());", 1),
        ("@NonBlocking String", "return pause();", 1),
        ("@NonBlocking String", "java.util.concurrent.TimeUnit.SECONDS.sleep(1); return name;", 1),
        ("String", "return pause();", 0),
        ("@Blocking Uni<String>", "return Uni.createFrom().item(pause());", 0),
        ("Uni<String>", "return Uni.createFrom().item(() -> pause()).runSubscriptionOn(null);", 0),
        ("@NonBlocking String", "new Thread(() -> pause()).start(); return name;", 0),
    ],
)
def test_java(result, body, found):
    assert statuses(RULE, java(body, PAUSE, result=result)) == ["fail"] * found
