"""Functions that the user hands to Numba are Numba's, and are compiled before the snapshot."""

import pytest
from numba.core import event

pytestmark = pytest.mark.slow

SOURCE = """
    from numba import njit

    @njit
    def squares(n):
        total = 0
        for i in range(n):
            total += i * i
        return total

    def cubes(n):
        total = 0
        for i in range(n):
            total += i * i * i
        return total

    fast_cubes = njit(cubes)

    @njit
    def unused(n):
        return n

    def main(n):
        return squares(n), fast_cubes(n)
"""


def assert_warm(pair):
    assert pair.compiled == ["squares", "cubes"]
    assert "No call has reached it" in pair.skipped["unused"]
    with event.install_recorder("numba:compile") as compilations:
        assert pair.module.main(4) == (14, 36)
    assert compilations.buffer == []


def test_a_sample_warms_them(twins):
    assert_warm(twins(SOURCE).warm("main", [3]).compile())


def test_the_signatures_of_a_discarded_sample_warm_them(twins):
    sampled = twins(SOURCE).warm("main", [3])
    assert_warm(twins(SOURCE, sampled.file).compile(sampled.profiles))


def test_numba_reads_a_function_that_has_a_kernel_as_it_was_written(twins):
    source = """
        def count(n):
            while n % 7:
                n += 1
            return n
        def main(n):
            import numba
            return numba.njit(count)(n)
    """
    pair = twins(source).warm("count", [3]).compile()
    assert (pair.compiled, pair.module.main(3)) == (["count"], 7)
