"""Compiles a Python function's hot code with Numba, without changing any answer. docs/python-jit.md is for its users.

A *kernel* is machine code that does the interpreter's work for one function. It works on the interpreter's own frame
and on CPython's own objects, so either can take over from the other between any two instructions. All else follows
from that:

- A kernel has code only for the types that it has seen, each behind a *guard*. When a guard fails, the kernel *exits*:
  it puts the frame in order, and the interpreter goes on from that very instruction. Nothing is undone or done twice.
- An operation that a kernel has no fast code for is a call to CPython's function for it. The few instructions that
  only the interpreter has, such as `with` or `await`, are an exit, and the interpreter enters the kernel again just
  after them. So no one operation costs the whole loop.
- A kernel never handles an exception. It exits, and the interpreter makes the traceback and finds the handler.
- A kernel looks for signals, other threads and the collector where the interpreter does: at the start of a function and
  between the passes of a loop. It exits if any is waiting, so they find a frame like any other.
- A kernel counts references as the interpreter does, so finalisers run at the same points and in the same order.

The speed comes from what a kernel leaves out: the dispatch of instructions, the objects of numbers that only it sees,
most changes of reference counts, and the frames of small functions, which are compiled into their callers.

From source to a running kernel
-------------------------------
The guest agent drives these steps through `Jit` (jit.py). Only the last two come after the snapshot.

1. Load. An import hook notes which code is the user's own (loader.py, project.py). It changes none of it.
2. Observe. During the samples, native/heat.c picks the code to watch, and native/observer.c notes the kinds of each
   instruction's operands (kinds.py). That is a *profile* (profile.py), which can travel to another machine.
3. Choose the functions that are worth compiling (functions.py, choice.py).
4. Translate the bytecode of each into LLVM's language (translate/, whose header explains how).
5. Build. Numba makes machine code of that, in a process of its own, and it is loaded here (kernels.py, backend/).
   The user is told the outcome (report.py).
6. Run. The interpreter enters a kernel through a *door* at the function's start, at each loop and after each `yield`
   (native/doors.c). A kernel keeps count of what it saves and costs, and is dropped once it has lost.
7. Learn. A clone observes code that proves hot, or whose kernel keeps exiting, and sends the profiles to the host. The
   host takes a new snapshot with them, from step 1.
"""
