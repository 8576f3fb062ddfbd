"""What is compiled, what is left or dropped, and the reasons that the user reads."""

import sys

import _fireworks_jit as native
import pytest
from fireworks_jit.kinds import Kind
from fireworks_jit.translate.attributes import Home

SQUARES = """
    def squares(n):
        total = 0
        for i in range(n):
            total += i * i
        return total
"""


def test_the_translator_and_the_runtime_number_things_alike():
    numbers = {f"{type(member).__name__}.{member.name}": member.value for member in (*Kind, *Home)}
    assert numbers == {name: value for name, value in native.LAYOUT.items() if name.startswith(("Kind.", "Home."))}


def test_a_function_with_nothing_to_compute_starts_no_compiler(twins, monkeypatch):
    monkeypatch.setattr("fireworks_jit.backend.client.Backend.compile", lambda *_: pytest.fail("it compiled"))
    source = """
        def noisy(words):
            for word in words:
                print(word)
            return plain(1)
        def unreached(n):
            return sum(i * i for i in range(n))
        def plain(n):
            return n + 1
    """
    pair = twins(source).warm("noisy", [["a"]]).compile()
    assert pair.compiled == []
    assert {name: reason.partition(".")[0].partition(",")[0] for name, reason in pair.skipped.items()} == {
        "noisy": "It has no loop that computes",
        "unreached": "No call has reached it",
        "plain": "It has no loop that computes",
    }


def test_nothing_compiles_once_the_budget_is_spent(twins):
    pair = twins(SQUARES).warm("squares", [3]).compile(seconds=0)
    assert pair.skipped == {"squares": "The time allowed for compiling ran out."}
    assert not pair.agree("squares", 5)


@pytest.mark.slow
def test_profiles_carry_types_into_a_process_that_ran_no_sample(twins):
    source = """
        from dataclasses import dataclass
        @dataclass
        class Pair:
            left: int
            right: int
        def f(n):
            return [Pair(i, n).right * 2 for i in range(n)]
    """
    sampled = twins(source).warm("f", [20])
    pair = twins(source, sampled.file).compile(["not JSON", '{"code": 1}', '{"path": 1}', *sampled.profiles])
    assert pair.compiled[0] == "f" and pair.compiled[-1].endswith("__init__")
    pair.agree("f", 1)
    assert pair.agree("f", 100)


def test_a_profile_holds_no_value(twins):
    source = """
        def f(record, secret):
            for key in record:
                record[key] = len(secret) * 987654321 if key != secret else secret.upper()
    """
    pair = twins(source).warm("f", [{"hunter2": 1, "swordfish": 2}, "hunter2"])
    sent = "".join(pair.profiles).lower()
    assert sent and not any(value in sent for value in ("hunter2", "swordfish", "987654321", str(7 * 987654321)))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (ZeroDivisionError, "The compiler could not handle it (ZeroDivisionError)."),
        (ConnectionError, "The compiler ended early, most likely for lack of memory."),
    ],
)
def test_a_fault_in_the_compiler_costs_only_the_speed(twins, monkeypatch, fault, reason):
    def fail(*_):
        raise fault

    monkeypatch.setattr("fireworks_jit.backend.client.Backend.compile", fail)
    pair = twins(SQUARES).warm("squares", [3]).compile()
    assert pair.skipped == {"squares": reason}
    assert not pair.agree("squares", 5)


LOSER = """
    def f(items):
        total = 0
        for item in items:
            total += item
        return total
"""


@pytest.mark.slow
def test_a_kernel_that_loses_on_the_samples_is_dropped(twins):
    pair = twins(LOSER).warm("f", [[1, 2]])
    pair.jit.optimize([], [], 120)
    pair.warm("f", [[0.5j] * 20_000])
    assert pair.finish().skipped == {"f": "Its kernel lost to the interpreter on the samples."}


@pytest.mark.slow
def test_a_kernel_that_loses_on_live_calls_is_dropped_and_one_that_gains_is_not(twins):
    pair = twins(LOSER).warm("f", [[1, 2]]).compile()
    code = pair.module.f.__code__
    for _ in range(100):
        pair.module.f([1] * 1000 + [0.5j] * 100)
    assert not native.score_of(code)[0]
    assert pair.module.f([0.5j] * 100_000) == 50_000j
    is_dropped, _, surprises = native.score_of(code)
    pair.module.f([0.5j] * 1000)
    assert is_dropped and native.score_of(code)[2] == surprises


@pytest.mark.slow
def test_hot_code_of_a_dependency_is_compiled(twins, tmp_path, monkeypatch):
    packages = tmp_path / ".fw/packages"
    packages.mkdir(parents=True)
    (packages / "mixer.py").write_text(
        "def mix(h, n):\n    for i in range(n):\n        h = h * 31 + i & 0xFFFF\n    return h"
    )
    monkeypatch.syspath_prepend(packages)
    source = "import mixer\ndef f(n):\n    return mixer.mix(1, n)"
    assert twins(source).warm("f", [10]).compile().compiled == []
    pair = twins(source).warm("f", [100_000]).compile()
    assert pair.compiled == ["mixer.mix"]
    assert sys.modules["mixer"].mix(1, 3) == 29824
    pair.agree("f", 10_000)
    assert pair.score()[0] > 10_000
