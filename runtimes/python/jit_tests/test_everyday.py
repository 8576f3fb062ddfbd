"""Code as people write it compiles, and its kernels give CPython's answers."""

from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.slow

REPOSITORY = Path(__file__).parents[3]
EVERYDAY = Path(__file__).with_name("everyday.py").read_text()
TABLE = [[i * j % 7 for i in range(5)] for j in range(5)]

# The function to call: a warm-up sample, another input, and what the report lists as compiled.
CASES = {
    "factors_handler": ([{"n": "360"}], [{"n": "10000000002"}], ["factors"]),
    "multiply_tables": ([3], [20], ["random_table", "multiply_tables"]),
    "count_primes": ([50], [], ["is_prime", "count_primes"]),
    "sieve": ([30], [1000], ["sieve"]),
    "fibonacci": ([5], [18], ["fibonacci"]),
    "longest_collatz": ([10], [300], ["collatz_steps"]),
    "collatz_profile": ([10], [300], ["collatz_steps", "mean_steps", "collatz_profile"]),
    "estimate_pi": ([10], [2000], ["estimate_pi"]),
    "edit_distance": (["ab", "b"], ["kittén", "sitting"], ["edit_distance"]),
    "bubble_sort": ([[3, 1, 2]], [list(range(200, 0, -1))], ["bubble_sort"]),
    "transposed_product": ([[[1]], [[2]]], [TABLE, TABLE], ["transposed_product"]),
    "dot": ([[1.5], [2]], [[0.1] * 1000, [3] * 1000], ["dot"]),
    "mandelbrot": ([3], [20], ["escape_time", "mandelbrot"]),
    "fall": ([[[0.0, 0.0], [1.0, 0.0]], 1], [[[float(i), 0.0] for i in range(5)], 20], ["fall"]),
    "diffuse": ([3, 1], [8, 5], ["diffuse"]),
    "running_mean": ([np.ones(2)], [np.linspace(0, 1, 300)], ["running_mean"]),
    "handler_with_io": ([{"n": 3}], [{"n": 1000, "scale": 4}], ["handler_with_io"]),
    "largest_gap": ([{"n": 3}], [{"n": 1000}], ["largest_gap"]),
    "lcg_checksum": ([3], [1000], ["lcg_checksum"]),
    "random_walk": ([3], [1000], ["random_walk"]),
    "integrate": ([3], [500], ["Polynomial.integrate"]),
    "count_queens": ([4], [6], ["is_safe", "place_queens"]),
    "price_option": ([5], [1000], ["price_option"]),
    "rank_scores": ([[(1, 2.5)]], [[(i, i * 37 % 11 / 2) for i in range(50)]], ["rank_scores"]),
}


@pytest.mark.parametrize("name", CASES)
def test_everyday_code_compiles(twins, name):
    sample, other, expected = CASES[name]
    pair = twins(EVERYDAY).warm(name, sample).compile()
    assert set(expected) <= set(pair.compiled), pair.skipped
    assert pair.agree(name, *sample)
    pair.agree(name, *other)


def test_the_factors_benchmark_compiles(twins):
    source = (REPOSITORY / "benchmarks/workloads/faasdom/fact.py").read_text()
    pair = twins(source).warm("main", [{"n": "360"}]).compile()
    assert pair.compiled == ["factors"]
    assert pair.agree("factors", 10**11 + 2)
    surprises = pair.score()[1]
    assert len(pair.module.factors(2688834647444046)) == 32
    assert pair.score()[1] == surprises


def test_the_primes_example_compiles(twins):
    pair = twins((REPOSITORY / "examples/primes.py").read_text()).warm("main", [{"below": 100}]).compile()
    assert pair.compiled == ["is_prime", "count_primes"]
    pair.agree("main", {})


def test_a_hot_loop_in_a_coroutine_compiles(twins):
    source = """
        import asyncio

        async def handler(n):
            await asyncio.sleep(0)
            total = 0
            for i in range(n):
                total += i * i
            return {"total": total}

        def main(n):
            return asyncio.run(handler(n))
    """
    pair = twins(source).warm("main", [3]).compile()
    assert pair.compiled == ["handler"]
    assert pair.agree("main", 1000)


def test_helpers_in_the_users_other_modules_compile(twins, tmp_path):
    (tmp_path / "geometry.py").write_text("def square(x):\n    return x * x\n")
    source = """
        def main(n):
            import geometry
            return sum(geometry.square(i) for i in range(n))
    """
    pair = twins(source)
    pair.jit.install()
    assert pair.warm("main", [3]).compile().compiled == ["main", "geometry.square"]
    assert pair.agree("main", 1000)
