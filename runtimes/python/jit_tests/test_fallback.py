"""A kernel that cannot finish leaves no trace, and the interpreter takes over at once."""

import sys
import threading

import numpy as np
import pytest
from numba.core import event

pytestmark = pytest.mark.slow

OVERFLOWS = 2**62


@pytest.mark.parametrize(
    "effect",
    [
        "items.append(i)",
        "items[i] += 1",
        "items.pop()",
        "items.insert(1, i); items.reverse()",
        "items.sort(reverse=True); items[i] = -i",
        "items[1:3] = [i]",
        "items += [i]",
        "rows[i].append(i); rows[i + 1] = rows[i]",
        "LOG.append(i)",
        "array[i] += 1; view[i] *= 2",
        "items[0] += random.randint(1, 99)",
        "random.shuffle(items)",
        "LOG.append(random.gauss(0, 1))",
    ],
)
def test_an_effect_before_an_overflow_happens_once(twins, effect):
    source = f"""
        import random
        LOG = []
        def work(items, rows, array, view, factor):
            for i in range(3):
                {effect}
            return factor * 4
        def f(items, array, factor):
            LOG.clear()
            rows = [items, [1], [2], items]
            return work(items, rows, array, array[::-1], factor), rows, list(LOG)
    """
    pair = twins(source).warm("f", [list(range(9)), np.ones(4), 1]).compile()
    # A short target is saved whole, and a long one piece by piece.
    for size in (5, 3000):
        assert pair.agree("f", list(range(size)), np.ones(size), 1)
        assert not pair.agree("f", list(range(size)), np.ones(size), OVERFLOWS)


def test_effects_before_an_exception_stay_as_cpython_leaves_them(twins):
    source = """
        def f(items, stop):
            try:
                for i in range(5):
                    items.append(10 // (stop - i))
            except ZeroDivisionError:
                return "stopped", i
            return "done", i
    """
    pair = twins(source).warm("f", [[], 9]).compile()
    assert pair.agree("f", [], 9)
    assert not pair.agree("f", [], 3)


def test_output_around_a_loop_is_written_once(twins, capsys):
    source = """
        def bound(n):
            print("bound")
            return n
        def f(n):
            print("before")
            total = 1
            for i in range(1, bound(n)):
                total *= i
            print("after")
            return total
    """
    pair = twins(source).warm("f", [5]).compile()
    assert pair.agree("f", 5)
    capsys.readouterr()
    assert pair.annotated.f(30) > 2**64
    assert capsys.readouterr().out.split() == ["before", "bound", "after"]


def test_a_generator_is_consumed_once(twins):
    source = """
        def f(make, n):
            items, total = make(range(n)), 0
            for item in items:
                total += item * item
            return total, list(items)
    """
    pair = twins(source).warm("f", [list, 3]).compile()
    assert pair.agree("f", list, 5)
    assert not pair.agree("f", iter, 5)


def test_a_kernel_runs_none_of_the_users_own_methods(twins):
    source = """
        CALLS = []
        class Plain:
            def __init__(self):
                self.size = 2
        class Watched:
            @property
            def size(self):
                CALLS.append("size")
                return 2
        class Key:
            def __hash__(self):
                return 1
            def __eq__(self, other):
                CALLS.append("eq")
                return True
        def work(box, table, factor):
            for i in range(1, 2):
                found = box.size + table[i]
            return found * factor
        def f(watched, keyed, factor):
            CALLS.clear()
            return work(Watched() if watched else Plain(), {Key() if keyed else 1: 5}, factor), list(CALLS)
    """
    pair = twins(source).warm("f", [False, False, 1]).compile()
    assert pair.agree("f", False, False, 1)
    assert not pair.agree("f", True, False, OVERFLOWS)
    assert not pair.agree("f", False, True, OVERFLOWS)


def test_unseen_types_run_interpreted_and_compile_nothing(twins):
    source = """
        def seen(items):
            return sum(item * item for item in items)
        def unreached(n):
            return sum(i * i for i in range(n))
    """
    pair = twins(source).warm("seen", [[1, 2]]).compile()
    with event.install_recorder("numba:compile") as compilations:
        for _ in range(3):
            assert not any(pair.agree("seen", items) for items in ([1.5], (1, 2), [1, "x"], np.ones(2), {3}))
            assert not pair.agree("unreached", 10)
        assert pair.agree("seen", [3, 4])
    assert compilations.buffer == []


def test_a_kernel_that_keeps_bailing_sits_out_and_comes_back(twins):
    pair = twins("def f(n):\n    return sum(n * i for i in range(4))").warm("f", [1]).compile()
    pair.always_try = False
    assert not any(pair.agree("f", OVERFLOWS) for _ in range(30))
    answers = [pair.agree("f", 1) for _ in range(40)]
    assert not answers[0] and answers[-1]


@pytest.mark.parametrize("factor", [1, OVERFLOWS])
def test_references_are_neither_leaked_nor_lost(twins, factor):
    source = """
        def f(rows, factor):
            copies = [row for row in rows]
            for i in range(len(rows)):
                rows[i] = copies[-1 - i]
            return (copies, rows[0]), factor * 4
    """
    pair, row = twins(source).warm("f", [[[1], [2]], 1]).compile(), [7]
    before = sys.getrefcount(row)
    for _ in range(50):
        pair.annotated.f([row, [1], row], factor)
    assert sys.getrefcount(row) == before
    assert pair.kernel_answers == (50 if factor == 1 else 0)


def test_dicts_of_every_size_are_searched_as_cpython_does(twins):
    source = "def f(table, keys):\n    return [table.get(key, -1) for key in keys]"
    pair = twins(source).warm("f", [{1: 2}, [1, "a"]]).compile()
    for size in (0, 5, 200, 40_000):
        # Multiples of a power of two collide, and a deleted key leaves a mark in the probe sequence.
        table = {(i - 20) * 1024: i for i in range(size)} | {"a": 1, 2.0: 2, -1: 3, -2: 4}
        for key in list(table)[::3]:
            del table[key]
        assert pair.agree("f", table, [*range(-30 * 1024, 300 * 1024, 512), 2, -1, -2, "a", "b", 2**61 + 1])


def test_a_kernel_with_effects_gives_way_to_a_waiting_thread(twins):
    source = """
        def spin(log, flag):
            log.append(1)
            turns = 0
            while not flag[0] and turns < 10**11:
                turns += 1
            return flag[0]
    """
    pair, log, flag = twins(source).warm("spin", [[], [1]]).compile(), [], [0]
    assert pair.agree("spin", [], [1])
    threading.Timer(0.02, flag.insert, (0, 1)).start()
    assert pair.annotated.spin(log, flag) == 1
    assert log == [1]


def test_one_kernel_serves_both_sides_of_an_overflow(twins):
    source = """
        def factorial(n):
            result = 1
            for factor in range(2, n + 1):
                result *= factor
            return result
    """
    pair = twins(source).warm("factorial", [20]).compile()
    assert [pair.agree("factorial", n) for n in (0, 20, 21, 30, 10)] == [True, True, False, False, True]
