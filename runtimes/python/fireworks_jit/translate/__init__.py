"""Infers a region's types and rewrites it as source for Numba, in which every operation is checked.

Numba sees only 64-bit integers, floats and calls into `native`, so none of its own semantics can reach an answer.
"""
