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
    assert "No warm-up call reached it" in pair.skipped["unused"]
    with event.install_recorder("numba:compile") as compilations:
        assert pair.annotated.main(4) == (14, 36)
    assert compilations.buffer == []


def test_a_sample_warms_them(twins):
    assert_warm(twins(SOURCE).warm("main", [3]).compile())


def test_the_signatures_of_a_discarded_sample_warm_them(twins):
    profiles = twins(SOURCE).warm("main", [3]).profiles
    assert_warm(twins(SOURCE).compile(profiles))


def test_numba_gets_an_annotated_function_as_it_was_written(twins, tmp_path):
    (tmp_path / "loops.py").write_text("def count(n):\n    while n % 7:\n        n += 1\n    return n\n")
    pair = twins("def main(n):\n    import loops, numba\n    return numba.njit(loops.count)(n)")
    pair.jit.install()
    with pair.jit.observing():
        assert pair.annotated.main(3) == 7
