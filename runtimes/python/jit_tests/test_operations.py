"""Every operation on numbers, against CPython, on every pair of awkward values."""

import itertools
import math

import numpy as np
import pytest

pytestmark = pytest.mark.slow

INTS = [0, 1, -1, 2, 3, -7, 25, 50, 63, 64, 2**31, 2**53, 2**53 + 1, -(2**53) - 1, 2**62, 2**63 - 1, -(2**63), 2**63]
FLOATS = [0.0, -0.0, 0.5, 1.0, 1.1, -2.5, 2.675, -8.0, 400.0, 1000.0, 2.0**53, 2.0**63, -(2.0**63), 1e30, 1e308, 5e-324]
FLOATS += [1e-200, math.inf, -math.inf, math.nan]
PYTHON = [*INTS, *FLOATS, True, False]
NUMPY = [*map(np.int64, INTS[:-1]), *map(np.float64, FLOATS), np.True_, np.False_]
ONE_OF_EACH = [3, 1.5, True, np.int64(2), np.float64(2.5), np.True_]

BINARY = [f"a {operator} b" for operator in "+ - * / // % ** << >> & ^ < == >= and or".split()]  # noqa: SIM905
BINARY += ["max(a, b)", "min([a, b])", "divmod(a, b)", "round(a, b)", "sum([a, b, 0.1, a])", "a in [b, 1]", "a is True"]
BINARY += ["math.pow(a, b)", "math.gcd(a, b)", "math.log(a, b)", "math.atan2(a, b)", "math.comb(a, b)"]
BINARY += ["pow(a, 5, b)", "(a * 4611686018427387905) % b", "random.randint(a, b)", "random.uniform(a, b)"]
BINARY += ["random.gauss(a, b), random.gauss(a), random.gauss()"]
BINARY += ["[i for i, _ in zip(range(a, b, 4611686018427387904), range(5))]"]
UNARY = ["-a", "+a", "~a", "not a", "abs(a)", "int(a)", "float(a)", "round(a)", "a**2", "a**-1", "a.bit_length()"]
UNARY += [f"math.{name}(a)" for name in ("sqrt", "floor", "ceil", "exp", "log", "log2", "log10", "sin", "tan", "acos")]
UNARY += ["math.isqrt(a)", "math.isnan(a)", "math.factorial(a)", "random.randrange(a)", "random.getrandbits(a)"]
UNARY += ["random.expovariate(a)"]
UNARY += [f"np.{name}(a)" for name in ("sqrt", "abs", "exp", "log", "sin", "tanh")]


def would_run_for_ever(expression, a, b):
    def huge(value):
        return isinstance(value, int | np.integer) and not -1000 <= value <= 1000

    if any(word in expression for word in ("factorial", "getrandbits")):
        return huge(a)
    return any(word in expression for word in ("** b", "<<", "round(a, b", "comb")) and huge(b)


def compiled(twins, expression):
    pair = twins(f"import math, random\nimport numpy as np\ndef f(a, b):\n for _ in range(1):\n  return {expression}")
    pair.warm("f", *((value, value) for value in ONE_OF_EACH)).compile()
    assert pair.compiled == ["f"], pair.skipped
    return pair


def answered(pair, expression, cases):
    return sum(pair.agree("f", a, b) for a, b in cases if not would_run_for_ever(expression, a, b))


@pytest.mark.parametrize("expression", BINARY)
def test_two_operands(twins, expression):
    cases = itertools.product(PYTHON + NUMPY, repeat=2)
    assert answered(compiled(twins, expression), expression, cases) >= 40


@pytest.mark.parametrize("expression", UNARY)
def test_one_operand(twins, expression):
    assert answered(compiled(twins, expression), expression, ((a, 0) for a in PYTHON + NUMPY)) >= 4


@pytest.mark.parametrize("operator", ["//", "%"])
def test_division_for_processors_that_divide_integers_slowly(twins, monkeypatch, operator):
    from fireworks_jit.native.build import LIBRARY

    for name in ("floordiv", "mod"):
        monkeypatch.setitem(LIBRARY, f"{name}_by_variable", LIBRARY[f"{name}_through_floats"])
    expression = f"a {operator} b"
    cases = itertools.product([*INTS, 2**53 - 1, 2**53 - 2, 94906265, 94906265**2 - 1], repeat=2)
    assert answered(compiled(twins, expression), expression, cases) >= 300
