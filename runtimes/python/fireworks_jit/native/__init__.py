"""What kernels call at run time. Numba compiles all of it, and importing any of it imports Numba.

Objects are CPython's own, known by their addresses. A routine raises Bail wherever CPython would raise, warn or
produce something that a kernel cannot hold.
"""
