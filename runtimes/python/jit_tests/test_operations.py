"""Every operation on numbers, against CPython, on every pair of awkward values."""

import itertools
import math

import numpy as np
import pytest

pytestmark = pytest.mark.slow

INTS = [0, 1, -1, 2, 3, -7, 25, 50, 63, 64, 2**31, 2**53, 2**53 + 1, -(2**53) - 1, 2**62, 2**63 - 1, -(2**63), 2**63]
FLOATS = [0.0, -0.0, 0.5, 1.0, 1.1, -2.5, 2.675, -8.0, 400.0, 1000.0, 2.0**53, 2.0**63, -(2.0**63), 1e30, 1e308, 5e-324]
FLOATS += [1e-200, math.inf, -math.inf, math.nan]
INTS += [2**64 - 1, 2**127, -(2**127), 2**200 + 5, -(2**255), 2**256]
PYTHON = [*INTS, *FLOATS, True, False]
NUMPY = [*(np.int64(whole) for whole in INTS if -(2**63) <= whole < 2**63), *map(np.float64, FLOATS)]

# The samples from which each way of holding a number is compiled.
INT = [3, -2]
FLOAT = [1.5]
MIXED = [3, 1.5]
WIDE = [3, 2**64 - 1, -(2**100)]
BOOL = [True]
NP_INT = [np.int64(2)]
NP_FLOAT = [np.float64(2.5)]
ANY_NUMBER = [*MIXED, *NP_INT, *NP_FLOAT]

OPERATORS = [f"a {operator} b" for operator in "+ - * / // % ** << >> & ^ < == >=".split()]  # noqa: SIM905
OPERATORS += ["max(a, b)"]
BINARY = ["a and b", "min(b, a, 2)", "divmod(a, b)", "sum(e for e in (a, b, 0.1, a))", "a in [b, 1]", "a is b"]
BINARY += ["(a * 4611686018427387905) % b", "[i for i, _ in zip(range(a, b, 4611686018427387904), range(5))]"]
BINARY += ["[1, 2, 3][a:b], [1, 2, 3][a::b]", "[i for i in range(a % 5, -3, b)][:3]"]
UNARY = ["-a", "~a", "not a", "abs(a)", "int(a)", "float(a)", "round(a)", "a**2", "a**-1", "a.bit_length()", "chr(a)"]
UNARY += [f"math.{name}(a)" for name in ("sqrt", "floor", "ceil", "exp", "log", "log2", "sin", "acos", "expm1")]
UNARY += [
    "np.sqrt(a)",
    "a // 8, a % 8, a & 255",
    "a * 0x9E3779B97F4A7C15 & 2**64 - 1",
    "a << 64, a >> 64",
    "[a] == [a]",
]


def would_run_for_ever(expression, a, b):
    def huge(value):
        return isinstance(value, int | np.integer) and not -1000 <= value <= 1000

    return any(word in expression for word in ("** b", "<< b")) and huge(b)


def one_function_for_each(expression, samples):
    """The compiler goes by what it has seen, so each mix of samples makes other code of the same expression."""
    definitions = [
        f"def f{index}(a, b):\n for _ in range(2):\n  if _ == 1: return {expression}" for index in range(len(samples))
    ]
    return "\n".join(["import math, random", "import numpy as np", *definitions])


def unsurprised_calls(twins, expression, mixes):
    pair = twins(one_function_for_each(expression, mixes))
    for index, (lefts, rights) in enumerate(mixes):
        samples = [(a, b) for a in lefts for b in rights if not would_run_for_ever(expression, a, b)]
        pair.warm(f"f{index}", *samples)
    pair.compile()
    assert "could not handle" not in str(pair.skipped)
    answered = 0
    for index, (lefts, rights) in enumerate(mixes):
        for a, b in itertools.product(awkward_like(lefts), awkward_like(rights)):
            if not would_run_for_ever(expression, a, b):
                answered += pair.agree(f"f{index}", a, b)
    return answered


def awkward_like(samples):
    """The values of the samples' types, which pass the first guards, and one that does not."""
    types = {type(sample) for sample in samples}
    return [value for value in (*PYTHON, *NUMPY) if type(value) in types] + [np.True_]


@pytest.mark.parametrize("expression", OPERATORS)
def test_operators(twins, expression):
    mixes = [(INT, INT), (INT, FLOAT), (FLOAT, INT), (FLOAT, FLOAT), (MIXED, MIXED), (WIDE, WIDE), (WIDE, INT)]
    mixes += [(BOOL, BOOL), (NP_INT, INT), (NP_FLOAT, NP_INT), (ANY_NUMBER, NP_FLOAT)]
    assert unsurprised_calls(twins, expression, mixes) >= 100


@pytest.mark.parametrize("expression", BINARY)
def test_two_operands(twins, expression):
    assert unsurprised_calls(twins, expression, [(INT, INT), (FLOAT, INT), (MIXED, NP_FLOAT)]) >= 10


@pytest.mark.parametrize("expression", UNARY)
def test_one_operand(twins, expression):
    mixes = [(samples, [None]) for samples in (INT, FLOAT, MIXED, WIDE, BOOL, NP_INT, NP_FLOAT)]
    assert unsurprised_calls(twins, expression, mixes) >= 4
