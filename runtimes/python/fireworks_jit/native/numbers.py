"""CPython's arithmetic, for as long as its results fit in 64 bits."""

import math

from llvmlite.binding import get_host_cpu_name

from ..layout import LIBM_FUNCTIONS
from .machine import (
    below,
    difference_overflows,
    leading_zeros,
    libm_function,
    product_overflows,
    rarely,
    square_root,
    sum_overflows,
    to_real,
    truncate,
    truncated_quotient,
    truncated_remainder,
    wrapped_sum,
)
from .routine import LIBRARY, Bail, inline, shared

# Every integer up to this one is exact as a float.
_EXACT = 2**53
_INT_LIMIT = 2.0**63
_SMALLEST_NORMAL = 2.0**-1022
# These processors divide 64-bit integers several times more slowly than floats.
_SLOW_DIVIDERS = {"sandybridge", "ivybridge", "haswell", "broadwell", "skylake", "skylake-avx512", "cascadelake"}
_pow = libm_function("pow", 2)
_fmod = libm_function("fmod", 2)
_floor = libm_function("floor")
LIBRARY.update({f"libm_{name}": libm_function(name) for name in LIBM_FUNCTIONS}, inf=math.inf)


@inline
def require(condition: bool) -> None:
    """Bails unless the condition holds."""
    if rarely(not condition):
        raise Bail()


@inline
def int_add(a: int, b: int) -> int:
    require(not sum_overflows(a, b))
    return a + b


@inline
def int_sub(a: int, b: int) -> int:
    require(not difference_overflows(a, b))
    return a - b


@inline
def int_mul(a: int, b: int) -> int:
    require(not product_overflows(a, b))
    return a * b


@shared
def floordiv_by_nonpositive(a: int, b: int) -> int:
    require(b != 0)
    if b == -1:
        return int_sub(0, a)
    return truncated_quotient(a, b) - (truncated_remainder(a, b) > 0)


@inline
def int_floordiv(a: int, b: int) -> int:
    if rarely(b <= 0):
        return floordiv_by_nonpositive(a, b)
    return truncated_quotient(a, b) + (truncated_remainder(a, b) >> 63)


@shared
def mod_by_nonpositive(a: int, b: int) -> int:
    require(b != 0)
    remainder = 0 if b == -1 else truncated_remainder(a, b)
    return remainder + b if remainder > 0 else remainder


@inline
def int_mod(a: int, b: int) -> int:
    if rarely(b <= 0):
        return mod_by_nonpositive(a, b)
    remainder = truncated_remainder(a, b)
    return remainder + (b & (remainder >> 63))


@inline
def floordiv_through_floats(a: int, b: int) -> int:
    """Below 2**53 a quotient is rounded by less than 1/b, so it cannot reach the next whole number."""
    if below(a | wrapped_sum(b, -1), _EXACT):
        return truncate(to_real(a) / to_real(b))
    return int_floordiv(a, b)


@inline
def mod_through_floats(a: int, b: int) -> int:
    if below(a | wrapped_sum(b, -1), _EXACT):
        return a - b * truncate(to_real(a) / to_real(b))
    return int_mod(a, b)


if get_host_cpu_name() in _SLOW_DIVIDERS:
    LIBRARY.update(floordiv_by_variable=floordiv_through_floats, mod_by_variable=mod_through_floats)
else:
    LIBRARY.update(floordiv_by_variable=int_floordiv, mod_by_variable=int_mod)


@inline
def exact_real(a: int) -> float:
    require(below(wrapped_sum(a, _EXACT), 2 * _EXACT + 1))
    return to_real(a)


@inline
def real_div(a: float, b: float) -> float:
    require(b != 0.0)
    return a / b


@shared
def large_div(a: int, b: int) -> float:
    """Converting an operand would round twice, so only a division without remainder is done here."""
    require(a != 0 and int_mod(a, b) == 0)
    return to_real(int_floordiv(a, b))


@inline
def int_div(a: int, b: int) -> float:
    if rarely(not below(wrapped_sum(a, _EXACT) | wrapped_sum(b, _EXACT), 2 * _EXACT)):
        return large_div(a, b)
    return real_div(to_real(a), to_real(b))


@inline
def int_lshift(a: int, count: int) -> int:
    require(below(count, 64))
    require((a << count) >> count == a)
    return a << count


@inline
def int_rshift(a: int, count: int) -> int:
    require(count >= 0)
    return a >> (count if count < 63 else 63)


@inline
def int_abs(a: int) -> int:
    return int_sub(0, a) if a < 0 else a


@inline
def bit_length(a: int) -> int:
    return 64 - leading_zeros(int_abs(a))


@shared
def int_pow(base: int, exponent: int) -> int:
    require(exponent >= 0)
    result = 1
    while exponent:
        if exponent & 1:
            result = int_mul(result, base)
        exponent >>= 1
        if exponent:
            base = int_mul(base, base)
    return result


@shared
def large_product_mod(a: int, b: int, modulus: int) -> int:
    require(modulus > 0)
    a = int_mod(a, modulus)
    b = int_mod(b, modulus)
    result = 0
    while b:
        if b & 1:
            result = result - (modulus - a) if result >= modulus - a else result + a
        a = a - (modulus - a) if a >= modulus - a else a + a
        b >>= 1
    return result


@inline
def product_mod(a: int, b: int, modulus: int) -> int:
    if rarely(product_overflows(a, b)):
        return large_product_mod(a, b, modulus)
    return int_mod(a * b, modulus)


@shared
def pow_mod(base: int, exponent: int, modulus: int) -> int:
    require(exponent >= 0)
    result = int_mod(1, modulus)
    while exponent:
        if exponent & 1:
            result = product_mod(result, base, modulus)
        base = product_mod(base, base, modulus)
        exponent >>= 1
    return result


@shared
def int_gcd(a: int, b: int) -> int:
    a = int_abs(a)
    b = int_abs(b)
    while b:
        a, b = b, truncated_remainder(a, b)
    return a


@inline
def range_length(start: int, stop: int, step: int) -> int:
    span = int_sub(stop, start) if step > 0 else int_sub(start, stop)
    require(step != 0)
    return truncated_quotient(span - 1, int_abs(step)) + 1 if span > 0 else 0


@inline
def finite(x: float) -> float:
    require(abs(x) < math.inf)
    return x


@inline
def normal(x: float) -> float:
    require(abs(x) >= _SMALLEST_NORMAL)
    return finite(x)


@inline
def real_sqrt(x: float) -> float:
    require(x >= 0.0)
    return square_root(x)


@shared
def real_pow(base: float, exponent: float) -> float:
    result = _pow(finite(base), finite(exponent))
    return finite(result) if base == 0.0 else normal(result)


@shared
def real_mod(a: float, b: float) -> float:
    remainder = finite(_fmod(a, finite(b)))
    if remainder == 0.0:
        return math.copysign(0.0, b)
    return remainder + b if (b < 0.0) != (remainder < 0.0) else remainder


@shared
def real_floordiv(a: float, b: float) -> float:
    remainder = finite(_fmod(a, finite(b)))
    quotient = finite((a - remainder) / b)
    if remainder != 0.0 and (b < 0.0) != (remainder < 0.0):
        quotient -= 1.0
    if quotient == 0.0:
        return math.copysign(0.0, a / b)
    whole = _floor(quotient)
    return whole + 1.0 if quotient - whole > 0.5 else whole


@inline
def real_trunc(x: float) -> int:
    require(abs(x) < _INT_LIMIT)
    return truncate(x)


@inline
def real_floor(x: float) -> int:
    whole = real_trunc(x)
    return whole - (to_real(whole) > x)


@inline
def real_ceil(x: float) -> int:
    whole = real_trunc(x)
    return whole + (to_real(whole) < x)


@inline
def numpy_sum(result: float, a: float, b: float) -> float:
    """numpy warns or raises, as `numpy.errstate` says, where a result overflows or is not a number."""
    if rarely(not abs(result) < math.inf):
        require(result == result and (abs(a) == math.inf or abs(b) == math.inf))
    return result


@inline
def numpy_product(result: float, a: float, b: float) -> float:
    """For a product or a quotient, numpy may also warn or raise where the result underflows."""
    if rarely(abs(result) <= _SMALLEST_NORMAL):
        require(a == 0.0 or b == 0.0)
    return numpy_sum(result, a, b)


@inline
def rounding_error(total: float, item: float) -> float:
    """What `sum` carries beside its total (Neumaier's compensation)."""
    if abs(total) >= abs(item):
        return (total - (total + item)) + item
    return (item - (total + item)) + total


@inline
def compensated(total: float, error: float) -> float:
    return total + error if error != 0.0 and abs(error) < math.inf else total
