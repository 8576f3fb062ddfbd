"""Finds a Python function's hot code and compiles it with Numba, without changing any answer.

A *region* is a piece of the user's code that may be worth compiling: a function that loops or recurses, a loop, or a
comprehension. A *kernel* is the machine code that can run in its place. A *helper* is a function of the user's that a
region calls, and is compiled into that region's kernel. docs/python-jit.md says what compiles.

From source to a running kernel
-------------------------------
The guest agent drives these steps through `Jit` (jit.py). All but the last end before the snapshot is taken.

1. Load. An import hook takes over the user's own modules (loader.py, project.py).
2. Find. Each function is searched for regions whose syntax can be compiled (regions.py, subset.py, scopes.py).
3. Annotate. A few lines go in front of each region, and the user's code stays behind them (annotate.py). In outline:

       result = site.live and site.run[n,]    # `n` is the region's input
       if result:
           ...                                # take the returned value and the variables that the kernel assigned
       else:
           for i in range(n): ...             # the user's own code, unchanged

4. Observe. During warm-up, `site.run` only notes the types of the inputs, and gives None (sites.py, shapes.py). The
   region's entries and passes are counted too, and one that does almost nothing each time is left alone (passes.py).
5. Translate. The region and those types become new Python source, in which every value is a 64-bit integer or a float
   and every operation is checked (translate/, from program.py on). What cannot be translated exactly raises
   `Unsupported`, and that region stays interpreted.
6. Build. Numba compiles the new source against the routines of native/, and the result becomes `site.run`
   (native/build.py). A kernel that proves slower than the interpreter is dropped (race.py), and the user is told what
   was compiled (report.py).
7. Run. `site.run` enters the kernel (native/entry.py), which works directly on CPython's own lists and arrays.

Bail and undo
-------------
A kernel handles only the usual case, and never raises an exception of its own. When it meets anything else it *bails*:
it gives up this one run, puts back all that it has changed, and lets the interpreter run the region instead. So each
hard case gets CPython's own answer, exception or warning.

A kernel bails when:

- a value has a type that it was not compiled for, or a function or builtin that it relies on has been replaced;
- a result does not fit, as with an integer of more than 64 bits;
- CPython would raise or warn, which includes reaching a `raise` or failing an `assert`;
- the recursion limit or the end of the thread's stack is near (native/stack.py);
- its run is bounded, as described below, and the time is up;
- its undo log has grown past 128 MiB.

Most checks are a `require(condition)` (native/numbers.py), which raises `Bail`. Numba turns that into a status code
that each compiled function returns to its caller, until it reaches `transact` in native/entry.py.

Running the region again is right only if the abandoned run left no trace. A kernel does no I/O, assigns to no global
or attribute, and hands back no variables when it bails. That leaves two kinds of effect, and it records both:

- Writes to lists and arrays that its caller can see. Before such a write, the kernel copies the items that it is about
  to overwrite into its *undo log* (native/undo_log.py). A list that only the kernel can reach needs no entry, and the
  translator works out which are which (`Container.foreign` in translate/values.py).
- Draws from `random`. Before the first one, the kernel copies the generator's state (native/draws.py).

After a bail, `transact` writes the log's copies back, newest first, and restores the generator. Other threads get no
turn from the first effect until the run ends, so none of them sees a change that is later undone. After a success the
log is simply dropped.

`site.run` then gives None, and the interpreter runs the user's code at once, from the start of the region, with the
same inputs. It never resumes where the kernel stopped. The loops inside a region are regions too, so their kernels can
still do part of that work. The kernel is tried again the next time that the region is reached, except that after five
bails in a row it sits out a growing number of turns (`enter` in native/entry.py).

Interruptions
-------------
A signal handler or another thread must find a loop as far on as it has come, and what they change must reach its later
passes. A kernel polls for them where CPython does: between the passes of a loop, and at recursive calls. But it cannot
simply give them their turn. It may still bail afterwards, and starting again would then take back what they have seen,
or run the early passes with what they have changed. So there are three cases (native/interrupts.py):

- The kernel *shares no state*. It reads only numbers, text and tuples, has no effects, relies on no global that the
  user's code can rebind, and assigns no variable that a closure reads (sharing.py). Nothing can tell whether it starts
  again, so it gives way at any poll, and goes on.
- It shares state, and the process has no other thread and no signal handler but the one that raises KeyboardInterrupt.
  It runs freely, and gives way to that handler, which ends it.
- It shares state, and there is a thread or a handler when it starts. The run is *bounded*: it gives way to nothing, and
  bails after a millisecond, or as soon as a handler waits. A short run is thus one indivisible step, and a long one is
  the interpreter's, from a start that is a millisecond late.

When a kernel gives way and an exception comes of it, nothing is undone. The result is an `Interrupted`
(translate/program.py), which holds the outputs as they were at that poll. The annotation assigns them, and then raises
the exception in the user's frame. A region holds no `try`, so the one around it is the right one.

A thread that C code brings into Python during a free run cannot be foreseen. It gets its turn if the kernel has
nothing to undo. Otherwise it waits for up to a second, after which the kernel bails.
"""

from .jit import Jit, prepare_compiler

__all__ = ["Jit", "prepare_compiler"]
