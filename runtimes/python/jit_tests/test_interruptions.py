"""Signals, threads and small stacks: the cases that the generated programs of test_differential.py do not reach."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.slow

ENDLESS = 10**15


def nothing():
    pass


def test_a_deadline_and_a_stop_flag_keep_the_progress(twins):
    source = """
        import signal, threading
        STOP = False
        def expire(*_):
            raise TimeoutError
        def best_within(n):
            previous = signal.signal(signal.SIGVTALRM, expire)
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
            best = 0
            try:
                for i in range(n):
                    best = max(best, i * 7919 % 1009)
            except TimeoutError:
                pass
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            signal.signal(signal.SIGVTALRM, previous)
            return best
        def count(limit):
            n = 0
            while not STOP and n < limit:
                n += 1
            return n
        def main(n):
            best = best_within(n)
            timer = threading.Timer(0.2, lambda: globals().update(STOP=True))
            timer.start()
            counted = count(n)
            timer.cancel()
            timer.join()
            return best, counted > 0
    """
    pair = twins(source).warm("main", [100]).compile()
    assert {"best_within", "count"} <= set(pair.compiled)
    assert pair.module.main(ENDLESS) == (1008, True)


@pytest.mark.parametrize("by", ["handler", "thread"])
def test_a_kernel_sees_what_an_interruption_has_changed(twins, interruptions, by):
    source = """
        LIMIT = 3
        def f(start):
            start()
            n = 0
            while n < LIMIT:
                n += 1
            return n
    """
    pair = twins(source).warm("f", [nothing]).compile()
    pair.module.LIMIT = ENDLESS
    with interruptions[by](lambda: setattr(pair.module, "LIMIT", 0), None) as start:
        done = pair.module.f(start)
    assert pair.score()[0] > done > 0


@pytest.mark.parametrize("by", ["handler", "thread"])
def test_a_closure_sees_the_loops_variables(twins, interruptions, by):
    source = """
        def f(n, readers, start):
            done = 0
            readers.append(lambda: done)
            try:
                start()
                for i in range(n):
                    done += 1
            except TimeoutError:
                return done
    """
    pair = twins(source).warm("f", [3, [], nothing]).compile()
    readers = []
    seen = []
    with interruptions[by](lambda: seen.append(readers[0]()), TimeoutError) as start:
        done = pair.module.f(ENDLESS, readers, start)
    assert 1 < seen[0] <= done


@pytest.mark.parametrize(
    "work", ["sum(i % 3 for i in range(n))", "{i % 3 for i in range(n)}", "spin(n)", "fib(min(n, 90))"]
)
def test_an_exception_ends_an_expression_and_assigns_nothing(twins, interruptions, work):
    source = f"""
        def spin(n):
            while n:
                n -= 1
        def fib(n):
            return n if n < 2 else fib(n - 1) + fib(n - 2)
        def f(n, start):
            result = "none"
            try:
                start()
                result = {work}
            except Exception as error:
                return result, type(error)
    """
    pair = twins(source).warm("f", [3, nothing]).compile()
    assert pair.compiled
    with interruptions["handler"](nothing, TimeoutError) as start:
        assert pair.module.f(ENDLESS, start) == ("none", TimeoutError)


def test_every_type_of_variable_survives_an_interruption(twins, interruptions):
    source = """
        def f(n, reals, wholes, truths, start):
            try:
                start()
                for i in range(n):
                    real, whole, truth = reals[0], wholes[0], truths[0]
                    odd, own, empty = i % 2 == 1, [i], None
                    reals[1] = i
                    if i < 0:
                        never = 1
                    # CPython 3.13 leaves a conditional jump back out of the `try` around it.
                    pass
            except KeyboardInterrupt:
                pass
            try:
                return never
            except UnboundLocalError:
                return i, (real, whole, truth, odd, own, empty)
    """
    arrays = [np.array([1.5, 0]), np.array([2]), np.array([True])]
    pair = twins(source).warm("f", [3, *arrays, nothing]).compile()
    with interruptions["keyboard"](nothing, None) as start:
        i, found = pair.module.f(ENDLESS, *arrays, start)
    assert pair.score()[0] > i
    assert repr(found) == repr((np.float64(1.5), np.int64(2), np.True_, i % 2 == 1, [i], None))
    assert arrays[0][1] == i > 0


def test_no_handler_runs_between_a_kernels_writes_and_its_outputs(twins, interruptions):
    source = """
        def f(cells, start):
            done = 0
            try:
                start()
                while True:
                    if str(cells[1]) == "1" and done:
                        return done
                    for i in range(3):
                        done += 1
                        cells[0] += 1
            except TimeoutError:
                return done
    """
    pair = twins(source).warm("f", [[0, 1], nothing]).compile()
    assert pair.compiled == ["f"]
    for _ in range(20):
        cells = [0, 0]
        with interruptions["handler"](nothing, TimeoutError) as start:
            assert pair.module.f(cells, start) == cells[0]


def test_a_long_loop_that_shares_state_stays_compiled_beside_a_busy_thread(twins):
    source = """
        def count(cells, slot, n):
            for _ in range(n):
                cells[slot] += 1
                cells[2] += 1
    """
    pair = twins(source).warm("count", [[0, 0, 0], 0, 3]).compile()
    cells = [0, 0, 0]
    passes = 3_000_000
    threads = [threading.Thread(target=pair.module.count, args=(cells, slot, passes)) for slot in (0, 1)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert cells == [passes, passes, 2 * passes]
    assert pair.score()[0] > passes


SMALL_STACKS = """
import pathlib, sys, threading
from conftest import Twins

source = '''
    def f(n, a, b, c):
        return f(n - 1, b, c, a + 1) + f(0, a * b, b * c, a * c) + a * b - c if n else 1
'''
pair = Twins(pathlib.Path(sys.argv[1]), source).warm("f", [3, 1, 2, 3]).compile()
assert pair.compiled == ["f"]
sys.setrecursionlimit(10_000)
for kibibytes in (32, 64, 128, 256):
    answers = []
    threading.stack_size(kibibytes * 1024)
    thread = threading.Thread(target=lambda: answers.append(pair.module.f(1900, 1, 2, 3)))
    thread.start()
    thread.join()
    assert answers == [pair.plain.f(1900, 1, 2, 3)]
"""


def test_deep_recursion_fits_a_small_stack(tmp_path):
    """It has a process of its own, because the failure is a segmentation fault."""
    folder = Path(__file__).parent
    environment = {"PYTHONPATH": f"{folder}:{folder.parent}:{os.environ['FW_JIT_NATIVE_FOLDER']}"}
    subprocess.run([sys.executable, "-B", "-c", SMALL_STACKS, tmp_path], env=environment, check=True)
