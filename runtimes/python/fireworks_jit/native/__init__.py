"""What kernels call at run time. Numba compiles all of it, and importing any of it imports Numba.

Objects are CPython's own, and an `int` here is often the address of one. A routine raises Bail wherever CPython would
raise, warn or produce something that a kernel cannot hold. `call` is the address of the state of the current run, and a
*slot* is a word that owns a reference to an object; ../layout.py describes both.

entry.py starts and ends a run, undo_log.py and draws.py record its effects, and build.py makes a kernel callable.
bindings.py checks the names that it relies on, interrupts.py deals with signals and threads, and stack.py guards the C
stack. routine.py and machine.py are the layer over Numba and LLVM. The other files each handle one kind of value.
"""
