"""Chooses the functions to compile, and translates them."""

from collections import deque
from collections.abc import Iterator

from .functions import Function, Functions
from .translate.kernel import Kernel, Translator


def _recurses(functions: Functions, function: Function) -> bool:
    waiting = [function]
    seen: set[Function] = set()
    while waiting:
        caller = waiting.pop()
        callees = functions.called_by(caller, caller.reached)
        if function in callees:
            return True
        waiting += [callee for callee in callees if callee.is_own and callee not in seen]
        seen.update(callees)
    return False


def _called_again_and_again(functions: Functions, kernel: Kernel, repeats: bool) -> list[Function]:
    """What the kernel calls and has not inlined: in a loop, or anywhere if it is itself called repeatedly."""
    caller = kernel.function
    in_loops = [instruction for instruction in caller.reached if repeats or caller.bytecode.is_in_loop(instruction)]
    return [callee for callee in functions.called_by(caller, in_loops) if callee in kernel.called]


def _has_loop_that_computes(translator: Translator, function: Function) -> bool:
    """A function that could not be translated counts too, so that the user is told why."""
    if not function.is_own or not function.has_looped:
        return False
    kernel = translator.kernel(function)
    if not isinstance(kernel, Kernel) or kernel.computes:
        return True
    return any(callee.is_own for callee in _called_again_and_again(translator.functions, kernel, repeats=False))


def _is_worth_compiling(translator: Translator, function: Function) -> bool:
    if _has_loop_that_computes(translator, function):
        return True
    # Only a kernel can read a generator without going through the interpreter for each item.
    callees = translator.functions.called_by(function, function.reached) if function.is_own else []
    return any(callee.bytecode.is_generator and _has_loop_that_computes(translator, callee) for callee in callees)


def choose(functions: Functions) -> Iterator[tuple[Function, Kernel | Exception | None]]:
    """Gives each function that is worth compiling with its kernel, or with why it has none. The hottest come first.

    Those are the hot functions, the user's own that recurse or have a loop that computes, and all that these call over
    and over. A small sample is thus enough for the user's own code.
    """
    translator = Translator(functions)
    # Each function, and whether it is called repeatedly.
    waiting: deque[tuple[Function, bool]] = deque()
    for function in sorted(functions, key=lambda found: (not found.has_looped, not found.profile.is_hot)):
        if function.profile.is_hot or (function.is_own and _recurses(functions, function)):
            waiting.append((function, True))
        elif _is_worth_compiling(translator, function):
            waiting.append((function, function.bytecode.is_generator))

    given: set[Function] = set()
    # Those that some kernel calls repeatedly, and those that some kernel has inlined.
    called: set[Function] = set()
    inlined: set[Function] = set()
    while waiting:
        function, repeats = waiting.popleft()
        if function in inlined and function not in called:
            continue
        kernel = translator.kernel(function)
        if function not in given:
            given.add(function)
            yield function, kernel
        if not isinstance(kernel, Kernel):
            continue
        inlined |= kernel.inlined
        for callee in _called_again_and_again(functions, kernel, repeats):
            if callee not in called:
                called.add(callee)
                waiting.appendleft((callee, True))
