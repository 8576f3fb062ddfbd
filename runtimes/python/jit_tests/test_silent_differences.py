"""The twelve classes of input on which plain `numba.njit` silently departs from CPython.

Each case is warmed and compiled on a harmless sample, which a kernel must answer, and is then given the awkward input.
"""

import math
import signal
import sys
import threading

import numpy as np
import pytest

pytestmark = pytest.mark.slow

HEADER = "import math, random\nimport numpy as np\n"


@pytest.fixture
def guarded(twins):
    def check(statements, samples, *awkward):
        pair = looped(twins, statements).warm("f", *samples).compile()
        assert pair.compiled == ["f"], pair.skipped
        assert pair.agree("f", *samples[0])
        for arguments in [*awkward, *samples]:
            pair.agree("f", *arguments)
        return pair

    return check


def looped(twins, statements):
    body = "".join(f"  {line}\n" for line in statements.split("\n"))
    return twins(f"{HEADER}def f(a, b=0):\n for _ in range(2):\n  if _ == 0: continue\n{body}")


def test_integers_do_not_wrap(guarded):
    guarded("return a % 2**64", [(1,)])
    guarded("return a * b", [(2, 3)], (2**62, 4))
    guarded("return a ** b", [(2, 3)], (3, 50))
    guarded("return abs(a), a // b", [(2, 3)], (-(2**63), 1), (-(2**63), -1))
    guarded("return sum([a] * 2), b + 1", [(2, 3)], (2**62, 0), (0, 2**63), (0, 2**63 - 1))


def test_powers_and_shifts(guarded):
    guarded("return a ** b", [(2, 3), (1.5, 2), (1.5, 0.5)], (2, -1), (1.1, 50), (-8.0, 0.5))
    guarded("return a << b", [(2, 3)], (1, 64), (1, -1))
    guarded("return a >> b", [(2, 3)], (5, 64), (5, -1))


def test_integers_do_not_pass_through_floats(guarded):
    guarded("return a / b", [(2, 3)], (2**53 + 1, 3), (2**53 + 1, 7))
    guarded("return a == b", [(2, 3.0)], (2**53 + 1, 2.0**53))
    guarded("return round(a), math.floor(a)", [(2,)], (2**53 + 1,))
    guarded("return int(a)", [(2.5,)], (1e30,), (math.nan,))


def test_errors_are_not_lost(guarded):
    guarded("return math.sqrt(a), math.log(b), math.exp(b)", [(2, 3)], (-1, 1), (1, 0), (1, 1000))
    guarded("return a ** b", [(2.0, 3.0)], (10.0, 400.0), (0.0, -1.0))
    guarded("if a: x = 1\nreturn x", [(1,)], (0,))


def test_types_are_not_unified(guarded):
    pair = guarded("return 1 if a else 2.5, max(3, 2.5), [1, 2.5], b or 5", [(1, True), (0, False)])
    assert pair.agree("f", 0, False)
    guarded("s = 0\nfor i in range(a): s += i / 2\nreturn s", [(3,)], (0,))
    guarded("a[0] = b\nreturn a", [([1], 2.7)])


def test_rounding_and_bools(guarded):
    guarded("return round(a, b)", [(1.5, 1)], (25, -1), (2.675, 2))
    guarded("return ~a", [(1,), (True,)])
    guarded("return isinstance(a, int)", [(True,)])


def test_text(guarded):
    guarded("return str(a)", [(1.5,)])
    guarded("return f'{a}'", [([1.5],)])
    guarded("return a[b], 1 % b", [([1, 2], 1)], ([1, 2], 2), ([1, 2], 0))


def test_containers(guarded):
    guarded("return list({17, 8, 100, a})", [(3,)])
    guarded("return {a: b}", [(1, 2)])
    rows = guarded("return [[a]] * 2", [(1,)]).module.f(5)
    assert rows[0] is rows[1]


def test_numpy(guarded):
    guarded("return a[b]", [(np.arange(3), 1)], (np.arange(3), 3), (np.arange(3), -4), (np.eye(3, dtype=int), 1))
    assert guarded("return sum(a)", [(np.ones(2),)]).agree("f", np.full(1000, 0.1))
    guarded("return np.sum(a)", [(np.full(1000, 0.1),)])
    small = np.array([200, 200], np.uint8)
    guarded(
        "return a[0] + a[1]", [(np.arange(2),)], (small,), (np.array([2**62, 2**62]),), (np.arange(2, dtype=">i8"),)
    )
    guarded("return a[0] + a[1]", [(small,)])


def test_state_in_globals_is_read_at_each_call(twins):
    source = """
        G = 1
        def step(i):
            return i + 1
        def f(n):
            return sum(step(i) * G for i in range(n))
    """
    pair = twins(source).warm("f", [3]).compile()
    for change, stays_compiled in [("G = 2", True), ("G = 2.5", False), ("G = 1; step = abs", False)]:
        for module in (pair.plain, pair.module):
            exec(change, vars(module))
        assert pair.agree("f", 5) == stays_compiled


def test_state_of_random_is_cpythons(twins):
    source = """
        import random
        def draw(n):
            deck = list(range(n))
            random.shuffle(deck)
            return deck, [(random.gauss(), random.randint(1, 10**12), random.choice(deck)) for _ in range(n)]
        def f(seed, n):
            random.seed(seed)
            return random.gauss(), draw(n), random.gauss(), random.getstate()
    """
    pair = twins(source).warm("f", [0, 10_000]).compile()
    assert "draw" in pair.compiled
    for seed in (1, "text"):
        for n in (1, 700):
            pair.agree("f", seed, n)


class Countdown(list):
    """Lets a sample make a few passes."""

    reads = 0

    def __getitem__(self, _):
        self.reads += 1
        return self.reads > 3


SPIN = """
    def spin(flag):
        turns = 0
        while not flag[0] and turns < 10**11:
            turns += 1
        return flag[0]
"""


def test_state_of_signals_reaches_a_running_kernel(twins):
    pair, flag = twins(SPIN).warm("spin", [[1]], [Countdown()]).compile(), [0]
    assert pair.compiled == ["spin"]
    previous = signal.signal(signal.SIGALRM, lambda *_: flag.insert(0, 1))
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.02)
        assert pair.module.spin(flag) == 1
    finally:
        signal.signal(signal.SIGALRM, previous)


def test_state_of_other_threads_reaches_a_running_kernel(twins):
    pair, flag = twins(SPIN).warm("spin", [[1]], [Countdown()]).compile(), [0]
    threading.Timer(0.02, flag.insert, (0, 1)).start()
    assert pair.module.spin(flag) == 1


def test_recursion_stops_where_cpythons_does(twins):
    pair = twins("def f(n):\n    return f(n - 1) + 1 if n else 0").warm("f", [3]).compile()
    assert pair.agree("f", 500)
    for depth in (*range(sys.getrecursionlimit() - 80, sys.getrecursionlimit()), 5000, 10**7):
        pair.agree("f", depth)
    with pytest.raises(RecursionError):
        pair.module.f(10**7)


def test_arguments_are_not_coerced_to_the_signature(guarded):
    class Doubling(int):
        def __mul__(self, other):
            return 2 * int(self) * other

    ints = guarded("return a * b", [(2, 3)])
    assert not any(ints.agree("f", a, 3) for a in (2.5, True, "x", Doubling(2), np.int64(2), None))
    assert not guarded("return a * b", [(2.0, 3.0)]).agree("f", 2, 3)
