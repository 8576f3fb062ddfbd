"""Infers a region's types and rewrites it as source for Numba, in which every operation is checked.

Numba sees only 64-bit integers, floats and calls into `native`, so none of its own semantics can reach an answer.
With two ints, `total += i * i` becomes, in outline:

    t1 = int_mul(i, i)        # bails if the product overflows
    total = int_add(total, t1)

Inference and writing are one pass over the syntax tree. A pass may learn that a variable can have one more type, which
outdates the code written so far, so program.py repeats it until nothing is learnt, and keeps the last pass's code.

unit.py handles statements, and expressions.py expressions. They hand each operation to the file named for it, which
takes `Value`s (values.py), writes lines to the `Writer` called `out` (writer.py), and gives the `Value` of its result.
An `origin` is the place in the source that makes a list, a tuple or an array. All that one origin makes share a type.
"""
