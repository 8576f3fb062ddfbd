"""Generated programs, compiled against interpreted: on generated inputs, and interrupted by signals and threads.

FW_JIT_PROGRAMS sets how many programs run, and FW_JIT_SEED the first one's seed.
"""

import dis
import os
import random

import pytest
from generated_programs import PRELUDE, Author

FIRST_SEED = int(os.environ.get("FW_JIT_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("FW_JIT_PROGRAMS", "40")))
# How likely each argument is to be an awkward one, in each call of a program.
AWKWARDNESS = [0, 0, 0.05, 0.3] * 10


@pytest.mark.slow
def test_compiled_programs_do_what_interpreted_ones_do(twins):
    compiled = unsurprised = 0
    for seed in SEEDS:
        author = Author(seed)
        source = author.program()
        try:
            pair = twins(source).warm("f", *(author.arguments(0) for _ in range(6))).compile()
            assert "could not handle" not in str(pair.skipped)
            compiled += "work" in pair.compiled
            unsurprised += sum(pair.agree("f", *author.arguments(awkward)) for awkward in AWKWARDNESS)
        except AssertionError as failure:
            failure.add_note(f"FW_JIT_SEED={seed}\n{source.removeprefix(PRELUDE)}")
            raise
    calls = len(SEEDS) * len(AWKWARDNESS)
    print(f"{compiled} of {len(SEEDS)} programs compiled; {unsurprised} of {calls} calls failed no guard")
    assert compiled > 0.8 * len(SEEDS) and unsurprised > 0.2 * calls


def test_observing_changes_nothing(twins):
    for seed in SEEDS[:25]:
        author = Author(seed)
        pair = twins(author.program())
        with pair.jit.observing():
            pair.agree("f", *author.arguments(0.1))
        assert pair.profiles


# An interrupted loop may stop at any pass, so its outcome is checked against what CPython has after that many passes.
# In a form, BODY is one pass, and ENDS is a condition that is false until a handler or a thread says otherwise.
LOOPS = [
    "for i in range(n):\n    if ENDS: break\n    BODY",
    "while not ENDS and done < n:\n    BODY",
    "for turn in range(2):\n    for i in range(n // 2):\n        if ENDS: raise Stop\n        BODY",
    "for i in range(n // 4):\n    j = 0\n    while j < 4:\n        j += 1\n        BODY\n    if ENDS: break",
    "for i, j in enumerate(range(n)):\n    BODY\n    if not ENDS: continue\n    break",
]
TERMS = [
    "k * 7919 % 1009",
    "looping(k)",
    "recursing(k % 7)",
    "sum(e * k for e in range(k % 5))",
    "max([e ^ k for e in range(4)])",
    "len(sorted([looping(e) + k for e in range(k % 3)]))",
]
EFFECTS = ["pass", "pass", "pass", "cells[0] += 1; cells[1] += 1", "cells.append(done)", "random.random()"]
ENDINGS = ["False", "False", "False", "STOP", "flag[0]"]
PERIOD = 30
INTERRUPTED = """
import random
STOP = None

class Stop(Exception):
    pass

def stop(flag):
    global STOP
    STOP = flag[0] = True

def looping(k):
    found = 0
    for e in range(k):
        found += e * e
    return found

def recursing(k):
    return 1 if k < 2 else recursing(k - 1) + recursing(k - 2)

def term(k):
    return TERM

def f(n, cells, flag, start):
    done = total = 0
    half = None
    try:
        start()
LOOP
    except (Stop, KeyboardInterrupt):
        pass
    return done, total, half
"""


def interrupted_program(seed):
    pick = random.Random(seed).choice
    effect = pick(EFFECTS)
    ending = pick(ENDINGS)
    # CPython can be interrupted in the term, and after an effect that is a call, but nowhere between.
    body = f"k = done % {PERIOD}; total += TERM; done += 1; half = done / 2 if done % 2 else done // 2; {effect}"
    loop = pick(LOOPS).replace("BODY", body).replace("ENDS", ending)
    source = INTERRUPTED.replace("LOOP", "\n".join(f"        {line}" for line in loop.splitlines()))
    return source.replace("TERM", pick(TERMS)), effect, ending


def run_endlessly(module, *arguments):
    """CPython 3.13 leaves a conditional jump back out of the `try` around it, so an exception raised there escapes."""
    try:
        return module.f(10**15, *arguments)
    except (module.Stop, KeyboardInterrupt) as escaped:
        place = escaped.__traceback__.tb_next
        assert dis.opname[place.tb_frame.f_code.co_code[place.tb_lasti]] == "JUMP_BACKWARD"
        return [place.tb_frame.f_locals[name] for name in ("done", "total", "half")]


def check_interrupted(pair, effect, interruption, steers):
    cells = [0, 0]
    flag = [None]
    seen = []

    def act():
        seen.append(list(cells))
        if steers:
            pair.module.stop(flag)

    pair.module.STOP = None
    random.seed(7)
    with interruption(act, None if steers else pair.module.Stop) as start:
        done, total, half = run_endlessly(pair.module, cells, flag, start)
    state = random.getstate()
    terms = [pair.plain.term(k) for k in range(PERIOD)]
    assert done > PERIOD
    assert total == done // PERIOD * sum(terms) + sum(terms[: done % PERIOD])
    assert repr(half) == repr(done / 2 if done % 2 else done // 2)
    if "+=" in effect:
        assert cells == [done, done]
        assert all(PERIOD < first == second <= done for first, second in seen)
    if "append" in effect:
        assert cells == [0, 0, *range(1, done + 1)]
        assert all(len(early) > PERIOD and early == cells[: len(early)] for early in seen)
    random.seed(7)
    random.getrandbits(64 * done * ("random" in effect))
    assert state == random.getstate()


@pytest.mark.slow
def test_interrupted_programs_keep_their_progress(twins, interruptions):
    for seed in SEEDS[: len(SEEDS) // 4]:
        source, effect, ending = interrupted_program(seed)
        pair = twins(source).warm("f", [100, [0, 0], [None], int]).compile()
        try:
            assert "f" in pair.compiled, pair.skipped
            pair.agree("f", 100, [0, 0], [None], int)
            for name, interruption in interruptions.items():
                check_interrupted(pair, effect, interruption, steers=False)
                if ending != "False" and name != "keyboard":
                    check_interrupted(pair, effect, interruption, steers=True)
        except AssertionError as failure:
            failure.add_note(f"FW_JIT_SEED={seed}\n{source}")
            raise
