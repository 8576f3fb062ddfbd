"""Turns kernels from LLVM's language into machine code in this process.

Numba does the compiling, in a process of its own (numba_process.py). So a snapshot holds the kernels but not their
compiler, which is many times the size of most functions, and a function may bring any numpy or Numba of its own.
"""
