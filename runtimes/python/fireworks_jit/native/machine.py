"""Memory, single instructions, and C functions.

`peek` reads the 64-bit word at an address, and `poke` writes one. Their variants take 32 bits (`_half`), 8 bits
(`_byte`) or a float (`_real`). In each lambda, `b` is LLVM's instruction builder.
"""

import ctypes
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from .routine import LIBRARY, WORD, call_address, call_routine, primitive, symbol_address

_BYTE = ir.IntType(8)
_HALF = ir.IntType(32)
_DOUBLE = ir.DoubleType()


def _load(builder: Any, address: Any, kind: Any) -> Any:
    return builder.load(builder.inttoptr(address, kind.as_pointer()), align=1)


def _store(builder: Any, address: Any, value: Any) -> None:
    builder.store(value, builder.inttoptr(address, value.type.as_pointer()), align=1)


peek = primitive(int, [int], lambda b, at: _load(b, at, WORD))
peek_half = primitive(int, [int], lambda b, at: b.sext(_load(b, at, _HALF), WORD))
peek_byte = primitive(int, [int], lambda b, at: b.zext(_load(b, at, _BYTE), WORD))
peek_real = primitive(float, [int], lambda b, at: _load(b, at, _DOUBLE))
# Another thread or a signal handler writes this word, so the load must stay inside its loop.
peek_live = primitive(int, [int], lambda b, at: b.load_atomic(b.inttoptr(at, WORD.as_pointer()), "monotonic", 8))
poke: Callable[..., None] = primitive(None, [int, int], _store)
poke_real: Callable[..., None] = primitive(None, [int, float], _store)
poke_half: Callable[..., None] = primitive(None, [int, int], lambda b, at, x: _store(b, at, b.trunc(x, _HALF)))
poke_byte: Callable[..., None] = primitive(None, [int, int], lambda b, at, x: _store(b, at, b.trunc(x, _BYTE)))
# The address of a variable in the running function's own frame.
stack_position = primitive(int, [], lambda b: b.ptrtoint(cgutils.alloca_once(b, _BYTE), WORD))


def _overflowing(instruction: str, part: int, result: Any) -> Callable[..., Any]:
    return primitive(result, [int, int], lambda b, x, y: b.extract_value(getattr(b, instruction)(x, y), part))


wrapped_sum = _overflowing("sadd_with_overflow", 0, int)
sum_overflows = _overflowing("sadd_with_overflow", 1, bool)
difference_overflows = _overflowing("ssub_with_overflow", 1, bool)
product_overflows = _overflowing("smul_with_overflow", 1, bool)
truncated_quotient = primitive(int, [int, int], lambda b, x, y: b.sdiv(x, y))
truncated_remainder = primitive(int, [int, int], lambda b, x, y: b.srem(x, y))
below = primitive(bool, [int, int], lambda b, x, y: b.icmp_unsigned("<", x, y))
leading_zeros = primitive(int, [int], lambda b, x: b.ctlz(x, ir.IntType(1)(0)))
set_bits = primitive(int, [int], lambda b, x: b.ctpop(x))
to_real = primitive(float, [int], lambda b, x: b.sitofp(x, _DOUBLE))
truncate = primitive(int, [float], lambda b, x: b.fptosi(x, WORD))
square_root = primitive(float, [float], lambda b, x: b.call(b.module.declare_intrinsic("llvm.sqrt", [_DOUBLE]), [x]))


def _rarely(builder: Any, condition: Any) -> Any:
    bit = condition.type
    expect = builder.module.declare_intrinsic("llvm.expect", [bit], ir.FunctionType(bit, [bit, bit]))
    return builder.call(expect, [condition, bit(0)])


def _run_kernel(builder: Any, address: Any, *arguments: Any) -> Any:
    status, result = call_routine(builder, address, WORD, arguments)
    return builder.select(builder.icmp_signed("==", status, status.type(0)), result, WORD(0))


# Gives its condition back, and tells LLVM that it is seldom true.
rarely = primitive(bool, [bool], _rarely)
# Calls the kernel at an address, and gives its result, or zero if it bails.
run_kernel = primitive(int, [int] * 5, _run_kernel)


def c_function(name: str, *parameters: type) -> Callable[..., int]:
    """A function of CPython or libc that returns a pointer, a 64-bit integer or nothing."""
    address = WORD(symbol_address(name))
    return primitive(int, parameters, lambda b, *arguments: call_address(b, address, WORD, arguments))


def c_int_function(name: str, *parameters: type) -> Callable[..., int]:
    address = WORD(symbol_address(name))
    return primitive(int, parameters, lambda b, *arguments: b.sext(call_address(b, address, _HALF, arguments), WORD))


def libm_function(name: str, arity: int = 1) -> Callable[..., float]:
    """The very code that `math` calls. By address, because LLVM would rewrite or fold a call that it recognised."""
    address = WORD(ctypes.cast(ctypes.CDLL("libm.so.6")[name], ctypes.c_void_p).value)
    return primitive(float, [float] * arity, lambda b, *arguments: call_address(b, address, _DOUBLE, arguments))


LIBRARY.update(
    peek=peek,
    peek_real=peek_real,
    peek_byte=peek_byte,
    poke=poke,
    poke_real=poke_real,
    poke_byte=poke_byte,
    to_real=to_real,
    wrapped_sum=wrapped_sum,
    set_bits=set_bits,
)
