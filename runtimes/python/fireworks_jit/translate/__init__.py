"""Translates a function's bytecode into a kernel in LLVM's language, in one pass, guided by the function's profile.

The translator walks the instructions in order, and keeps a picture of the interpreter's stack and variables at the
point that it has reached (values.py, state.py). Each instruction's handler changes the picture, and writes the machine
operations that this takes. Much needs none: loading a variable only puts a reference to it on the pictured stack.

A handler follows one rule. It first makes all its *guards*, the checks that its fast code relies on, and only then
takes its operands off the stack or has any effect. So when a guard fails, the picture is still that from before the
instruction, and exits.py can give it to the interpreter, which then runs that instruction itself.

The parts, from the bottom up:

    ir.py, fields.py                 LLVM's language, and the fields of CPython's objects
    values.py, state.py, writer.py   the picture, and the writer that holds it
    exits.py                         leaving the frame to the interpreter
    references.py, boxes.py          counting references, and making objects of numbers
    operands.py, call_out.py         checking and unboxing an operand; having CPython carry out an instruction
    merges.py, loops.py              where paths meet
    inlining.py                      compiling a callee into its caller
    flow.py, kernel.py               the walk, and the ways into a kernel

And the handlers, with a file for each kind of value:

    variables.py, names.py           local variables; constants, globals and closures
    integers.py, floats.py           arithmetic, which operators.py and comparisons.py choose among
    sequences.py, text.py            lists and tuples; str
    buffers.py, ndarrays.py          bytes, bytearray and array; numpy
    tables.py, subscripts.py         dicts and sets; the choice among the containers
    attributes.py, specials.py       instances, classes and modules; properties and special methods
    iteration.py, returns.py         `for`; `return` and `yield`, whose items sinks.py may absorb
    calls.py, builtin_calls.py, math_calls.py
"""
