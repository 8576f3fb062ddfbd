import json
import random

import pytest

EVALUATE = """
    from decimal import Decimal
    def {name}(event): return eval(event["code"])
"""


def test_openwhisk_results(agent):
    agent.load(EVALUATE.format(name="main"))
    outcomes = {
        "None": ("success", "{}"),
        "[1]": ("success", "[1]"),
        "{'error': {'code': 4}, 'more': 1}": ("application error", '{"error":{"code":4}}'),
        "1 / 0": ("application error", '{"error":"division by zero"}'),
        "next(iter([]))": ("application error", '{"error":"StopIteration"}'),
        "'text'": ("action developer error", '{"error":"The function must return a dict or a list, not str."}'),
    }
    results = {code: agent.invoke({"code": code}) for code in outcomes}
    assert {code: (result.status, result.text) for code, result in results.items()} == outcomes


def test_lambda_results_are_exact(agent):
    agent.load(EVALUATE.format(name="handler"))
    texts = {
        "None": "null",
        "{'error': 1.0}": '{"error":1.0}',
        "[2**64, -0.0, 1e22, True]": "[18446744073709551616,-0.0,1e+22,true]",
        "10**5000": "1" + "0" * 5000,
        "[Decimal('0.10'), Decimal('1E+30'), Decimal(10**30 + 1)]": f"[0.10,1E+30,{10**30 + 1}]",
        "'é😀\\ud800'": '"é😀\\ud800"',
    }
    results = {code: agent.invoke({"code": code}) for code in texts}
    assert {code: result.text for code, result in results.items() if result.status == "success"} == texts


@pytest.mark.slow
def test_numpy_values(agent):
    agent.load("""
        import numpy as np
        def handler(event): return [np.int64(2**62), np.float32(1), np.longdouble(2), np.bool_(1), np.eye(2, dtype=int)]
    """)
    assert agent.invoke().text == f"[{2**62},1.0,2.0,true,[[1,0],[0,1]]]"


def test_what_json_cannot_hold_is_a_clear_error(agent):
    agent.load(EVALUATE.format(name="handler"))
    causes = {"float('nan')": "nan", "Decimal('inf')": "Infinity", "{1}": "set", "(a := [], a.append(a))": "Circular"}
    for code, cause in causes.items():
        result = agent.invoke({"code": code})
        assert result.status == "action developer error"
        assert "cannot be sent as JSON" in result.value["error"] and cause in result.value["error"]


def test_generated_values_come_back_as_they_went(agent):
    generator = random.Random(1)

    def value(depth):
        text = "".join(chr(generator.choice((0, 34, 92, 233, 0x2028, 0xDC00, 0x1F600))) for _ in range(3))
        leaves = [text, None, generator.getrandbits(80), float(generator.randint(-9, 9)), generator.expovariate(1e-9)]
        return {text: [value(depth - 1) for _ in range(3)]} if depth else generator.choice(leaves)

    agent.load("async def handler(event, context): return event")
    for event in [*(value(generator.randrange(4)) for _ in range(100)), "x" * 5_000_000]:
        assert repr(agent.call(text=json.dumps(event))) == repr(event)


def test_the_size_limit_counts_bytes(agent):
    agent.load("def handler(event): return 'é' * 4")
    assert agent.invoke(maxResultBytes=10).status == "success"
    result = agent.invoke(maxResultBytes=9)
    assert (result.status, result.text) == ("too large", "")


@pytest.mark.parametrize("kind", ["def", "async def"])
def test_a_traceback_shows_only_the_users_frames(agent, kind):
    agent.load(f"def find(): raise ValueError('no such order')\n{kind} main(params):\n    find()")
    assert agent.invoke().value == {"error": "no such order"}
    frames = [line.split("/")[-1] for line in agent.logs().splitlines() if line.startswith("  File")]
    assert frames == ['function.py", line 3, in main', 'function.py", line 1, in find']


def test_the_lambda_context_and_logger(agent):
    agent.load(
        """
        import logging
        logging.getLogger().setLevel(logging.INFO)
        def lambda_handler(event, c):
            logging.getLogger().info("seen"); logging.getLogger().debug("unseen")
            return [c.function_name, c.function_version, c.memory_limit_in_mb, c.aws_request_id,
                    c.get_remaining_time_in_millis()]
    """,
        isLambda=True,
    )
    assert agent.call(deadline=0) == ["orders", "0.0.7", "512", "a" * 32, 0]
    assert agent.call(deadline=2**50)[-1] > 2**49
    lines = [line.split("\t") for line in agent.logs("stdout").splitlines()]
    assert [(level, request_id, text) for level, _, request_id, text in lines] == [("[INFO]", "a" * 32, "seen")] * 2


def test_variables_last_for_one_call(agent):
    agent.load("import os\ndef handler(event): return [os.getenv('A'), os.getenv('B')]", env={"B": "loaded"})
    assert agent.call(env={"A": "1", "B": "2"}) == ["1", "2"]
    assert agent.call(env={"A": "3"}) == ["3", "loaded"]
    assert agent.call() == [None, "loaded"]


def test_async_calls_share_the_loop_that_the_load_used(agent):
    agent.load("""
        import asyncio
        loop = asyncio.new_event_loop()
        asyncio.set_event_loop(loop)
        async def handler(event): return asyncio.get_running_loop() is loop
    """)
    agent.restore()
    assert [agent.call(), agent.call()] == [True, True]


def test_a_plain_handler_may_run_loops_of_its_own(agent):
    agent.ask("prepare", numba=False)
    agent.load("""
        import asyncio
        loop = asyncio.get_event_loop()
        def handler(event): return [loop.run_until_complete(asyncio.sleep(0, 1)), asyncio.run(asyncio.sleep(0, 2))]
    """)
    assert [agent.call(), agent.call()] == [[1, 2], [1, 2]]


@pytest.mark.parametrize("kind", ["def", "async def"])
def test_exit_ends_the_process_despite_its_threads(agent, kind):
    agent.load(f"""
        import sys, threading
        threading.Thread(target=threading.Event().wait).start()
        {kind} main(params): print("last words", end=""); sys.exit(3)
    """)
    agent.start_invoke()
    assert (agent.process.wait(60), agent.logs("stdout")) == (3, "last words")


def test_children_cannot_speak_to_the_host(agent):
    agent.load("""
        import os
        def handler(event):
            executed = os.system("test -e /proc/self/fd/3 -o -e /proc/self/fd/4")
            if (child := os.fork()) == 0:
                os.write(3, b"noise")
                return "from the child"
            return [os.waitstatus_to_exitcode(executed), os.waitpid(child, 0)[1]]
    """)
    assert [agent.call(), agent.call()] == [[1, 0], [1, 0]]
