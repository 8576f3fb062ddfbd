"""Finds a Python function's hot code and compiles it with Numba, without changing any answer."""

from .jit import Jit, prepare_compiler

__all__ = ["Jit", "prepare_compiler"]
