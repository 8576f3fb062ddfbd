"""What is compiled, what is left, and the reasons that the user reads."""

import itertools
import sys
import types

import pytest
from fireworks_jit import race

SQUARES = """
    def squares(n):
        total = 0
        for i in range(n):
            total += i * i
        return total
"""


def test_each_skipped_function_has_its_reason(twins):
    source = """
        COUNT = 0
        def shout(i):
            print(i)
        def noisy(n):
            for i in range(n):
                shout(i)
        def counting(n):
            global COUNT
            for i in range(n):
                COUNT += i
        def curious(n):
            for i in range(n):
                n += i
            return locals()
        def joining(words):
            for word in words:
                word += word
        def unreached(n):
            return sum(i * i for i in range(n))
        def plain(n):
            return n + 1
    """
    pair = twins(source).warm("joining", [["a"]]).compile()
    assert pair.compiled == []
    assert {name: reason.partition(", which")[0] for name, reason in pair.skipped.items()} == {
        "shout": "Line 4 calls `print`",
        "noisy": "Line 4, in shout(), calls `print`",
        "counting": "Line 10 shares the changing variable `COUNT` with other functions",
        "curious": "It inspects its own variables, so it is left as written.",
        "joining": "Line 18 does arithmetic on a str and a str",
        "unreached": "No warm-up call reached it. Deploy with a --warmup sample that does.",
        "plain": "It has no loop that computes; it is compiled only as part of a compiled caller.",
    }


def test_nothing_compiles_once_the_budget_is_spent(twins):
    pair = twins(SQUARES).warm("squares", [3])
    pair.jit.optimize([], 0)
    assert pair.finish().skipped == {"squares": "The time allowed for compiling ran out."}
    assert not pair.agree("squares", 5)


@pytest.mark.slow
def test_profiles_carry_types_into_a_process_that_ran_no_sample(twins):
    profiles = twins(SQUARES).warm("squares", [3]).profiles
    pair = twins(SQUARES).compile(["not JSON", '{"path": 1}', *profiles])
    assert pair.compiled == ["squares"]
    assert pair.agree("squares", 100)


@pytest.mark.slow
def test_a_fault_in_numba_costs_only_the_speed(twins, monkeypatch):
    monkeypatch.setattr("fireworks_jit.native.build.build", lambda kernel: 1 / 0)
    pair = twins(SQUARES).warm("squares", [3]).compile()
    assert pair.skipped == {"squares": "The compiler could not handle it (ZeroDivisionError)."}
    assert not pair.agree("squares", 5)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("slowdown", "sample_ns", "kept"),
    [(2, 2_000_000, False), (1.1, 2_000_000, True), (0.5, 2_000_000, True), (2, 500_000, True)],
)
def test_a_kernel_is_dropped_only_if_clearly_slower_on_a_measurable_sample(
    twins, monkeypatch, slowdown, sample_ns, kept
):
    calls = 1000
    clock = itertools.count(step=sample_ns // calls)
    monkeypatch.setattr(race, "time", types.SimpleNamespace(perf_counter_ns=lambda: next(clock)))
    monkeypatch.setattr(race, "_best_time", lambda f, _: 10_000 * (slowdown if f.__name__ == "kernel" else 1))
    pair = twins(SQUARES).warm("squares", [1])
    pair.jit.optimize([], 120)
    with pair.jit.observing():
        for _ in range(calls):
            pair.annotated.squares(1)
    assert pair.finish().skipped == (
        {} if kept else {"squares": "Its calls are so short that the interpreter is faster."}
    )
    assert pair.agree("squares", 5) == kept


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "arguments", "kept"),
    [
        (SQUARES, [0, 1] * 1000, False),
        (SQUARES, [1] * 30_000, False),
        (SQUARES, [0, 1], True),
        (SQUARES, [100], True),
        (SQUARES, [5] * 2000, True),
        (SQUARES, [50_000] + [0] * 2000, True),
        (SQUARES, [0] * 2000 + [5000], True),
        ("def squares(n):\n    return sum(i * i for i in range(n))", [1] * 2000, False),
        ("def squares(n):\n    return sum(i * i for i in range(n))", [9] * 2000, True),
        ("def squares(n):\n    return n if n < 2 else squares(n - 1) + squares(n - 2)", [18], True),
    ],
    ids=lambda value: f"{len(value)} calls" if isinstance(value, list) else str(value)[-12:].strip(),
)
def test_profiles_tell_which_regions_are_entered_very_often_for_almost_nothing(twins, source, arguments, kept):
    sampled = twins(source)
    with sampled.jit.observing():
        for n in arguments:
            sampled.annotated.squares(n)
    assert sys.monitoring.get_tool(3) is None
    pair = twins(source).compile(sampled.profiles)
    assert pair.skipped == ({} if kept else {"squares": "Its calls are so short that the interpreter is faster."})
    assert pair.agree("squares", 5) == kept


@pytest.mark.slow
def test_samples_after_compiling_repeat_no_effect(twins):
    source = """
        def note(log):
            for i in range(1):
                log.append(i + 1)
    """
    pair, log = twins(source).warm("note", [[]]), []
    pair.jit.optimize([], 120)
    with pair.jit.observing():
        for _ in range(1000):
            pair.annotated.note(log)
    assert log == [1] * 1000
    assert pair.finish().compiled == ["note"]
