"""What a clone reports of its live calls."""

import pytest

pytestmark = pytest.mark.slow

SOURCE = """
    def weigh(items, factor):
        total = 0
        for item in items:
            total += item * factor
        return total
    def fibonacci(n):
        return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)
"""


def live(twins, file=None, learnt=(), learns=True):
    pair = twins(SOURCE, file).compile(learnt=learnt)
    pair.jit.go_live(learns=learns)
    pair.profiles.clear()
    return pair


def call(pair, name, *arguments):
    result = getattr(pair.module, name)(*arguments)
    pair.jit.end_call()
    return result


def test_calls_that_compute_little_report_nothing(twins):
    pair = live(twins)
    for _ in range(2000):
        call(pair, "weigh", range(10), 2)
    assert pair.profiles == []


def test_a_snapshot_that_has_learnt_enough_reports_nothing(twins):
    pair = live(twins, learns=False)
    call(pair, "weigh", range(100_000), 2)
    assert pair.profiles == []


def test_recursion_is_learnt_from_one_call(twins):
    first = live(twins)
    assert call(first, "fibonacci", 20) == 6765
    assert live(twins, first.file, first.profiles).report["learnt"] == [{"name": "fibonacci", "types": ["n: int"]}]


def test_a_hot_loop_is_learnt_and_then_the_types_that_its_kernel_lacks(twins):
    first = live(twins)
    call(first, "weigh", list(range(100_000)), 2)
    call(first, "weigh", list(range(100_000)), 2)

    second = live(twins, first.file, first.profiles)
    assert second.report["learnt"] == [
        {"name": "weigh", "types": ["items: list", "factor: int", "total: int", "item: int"]}
    ]
    call(second, "weigh", list(range(100_000)), 3)
    assert second.profiles == []
    for _ in range(2):
        assert call(second, "weigh", [1] * 2000, 0.5) == 1000

    third = live(twins, first.file, [*first.profiles, *second.profiles])
    assert "factor: int | float" in third.report["learnt"][0]["types"]
    assert third.agree("weigh", [1] * 2000, 0.5) and third.agree("weigh", [1] * 2000, 2)
