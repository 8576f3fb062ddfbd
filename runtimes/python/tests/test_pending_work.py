import pytest

PRELUDE = """
import asyncio, os, queue, threading, time
from concurrent.futures import ThreadPoolExecutor
pool = ThreadPoolExecutor(1); pool.submit(int).result()
def work():
    while not os.path.exists("go"): time.sleep(0.005)
    print("worked")
async def async_work():
    while not os.path.exists("go"): await asyncio.sleep(0.005)
    print("worked")
"""


def handler(kind, statement, at_load=""):
    return f"{PRELUDE}{at_load}\n{kind} main(params):\n    if not params: {statement}\n"


@pytest.mark.parametrize(
    "kind, statement",
    [
        ("def", "threading.Thread(target=work, daemon=True).start()"),
        ("def", "threading.Timer(0, lambda: threading.Thread(target=work).start()).start()"),
        ("def", "pool.submit(lambda: pool.submit(work))"),
        ("async def", "asyncio.create_task(async_work())"),
        ("async def", "asyncio.get_running_loop().run_in_executor(None, work)"),
    ],
)
def test_idle_follows_the_end_of_the_work(agent, kind, statement):
    assert agent.load(handler(kind, statement)).invoke().pending
    assert agent.invoke({"another": "call"}).pending
    (agent.root / "go").touch()
    assert agent.receive()[0] == {"type": "idle"}
    assert agent.logs("stdout") == "worked\n"
    assert not agent.invoke({"another": "call"}).pending


@pytest.mark.parametrize(
    "kind, statement, at_load",
    [
        ("def", "pass", "threading.Thread(target=work).start()"),
        ("def", "(thread := threading.Thread(target=int)).start(); thread.join()", ""),
        ("def", "kept.submit(int).result()", "kept = ThreadPoolExecutor()"),
        ("async def", "await asyncio.to_thread(int)", ""),
        ("async def", "asyncio.create_task(asyncio.sleep(0))", ""),
        ("async def", "asyncio.create_task(asyncio.Queue().get())", ""),
        (
            "async def",
            "pass",
            "asyncio.set_event_loop(loop := asyncio.new_event_loop()); loop.create_task(async_work())",
        ),
    ],
)
def test_nothing_is_pending(agent, kind, statement, at_load):
    result = agent.load(handler(kind, statement, at_load)).invoke()
    assert (result.status, result.pending) == ("success", False)


def test_a_worker_stops_counting_once_its_queue_is_empty(agent):
    worker = "jobs = queue.Queue(); jobs.put(work)\ndef serve():\n    while True: jobs.get()()"
    assert agent.load(handler("def", "threading.Thread(target=serve).start()", worker)).invoke().pending
    (agent.root / "go").touch()
    assert agent.receive()[0] == {"type": "idle"}


def test_a_librarys_daemon_thread_does_not_count(agent):
    library = "import threading\ndef connect(): threading.Thread(target=threading.Event().wait, daemon=True).start()"
    agent.load({"app.py": "import db\ndef main(params): db.connect()", ".fw/packages/db.py": library})
    assert not agent.invoke().pending


def test_work_past_its_deadline_does_not_count_against_a_later_call(agent):
    assert agent.load(handler("def", "threading.Thread(target=work).start()")).invoke(deadline=0).pending
    assert not agent.invoke({"another": "call"}).pending
