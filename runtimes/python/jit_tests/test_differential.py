"""Generated programs, compiled against interpreted: on generated inputs, and interrupted by signals and threads.

FW_JIT_PROGRAMS sets how many programs run, and FW_JIT_SEED the first one's seed.
"""

import dis
import math
import os
import random

import numpy as np
import pytest

FIRST_SEED = int(os.environ.get("FW_JIT_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("FW_JIT_PROGRAMS", "20")))

# In a form, N is any number, I an int, K a small int, C a condition, L a list, V a variable and B a block.
# A product's right side is never a variable that the program assigns, so that long integers stay short enough.
FORMS = {
    "K": ["0", "1", "2", "-1", "k", "(I % 3)", "(len(L) - 1)"],
    "I": [
        *("a", "k", "i", "j", "7", "K", "len(L)", "(I + I)", "(I - I)", "(I * a)", "(I // 3)", "(I % (k + 5))", "-I"),
        *("(I & I)", "(I ^ I)", "(I << (I % 9))", "(I >> k)", "int(N)", "math.floor(x)", "abs(I)", "(a ** (I % 4))"),
        *("random.randint(0, 9)", "sum(e * k for e in range(K + 2))", "depth(K + 1)", "(I if C else I)", "record['n']"),
        *("record.get(K, 4)", "round(N)", "(I * I % 97)", "L.count(N)", "ord(TEXT[K])", "math.gcd(I, I)", "(1 + (C))"),
    ],
    "N": [
        *("I", "I", "x", "u", "v", "0.5", "SCALE", "(N + N)", "(N - N)", "(N * x)", "(N / (k + 1))", "(N // 2)"),
        *("(N % 2.5)", "L[K]", "L[K]", "max(N, N)", "min(L)", "sum(L)", "(N if C else N)", "(N or N)", "abs(N)"),
        *("math.sqrt(abs(N))", "math.sin(N)", "random.random()", "float(N)", "helper(N, L)", "array[K]", "array[K]"),
        *("matrix[K, K]", "matrix[K][K]", "random.choice(L)", "sum(N for e in L[:3] if C)", "(N, N)[K % 2]"),
        *("(x**2)", "(abs(N) ** 0.5)", "split(N)[K % 2]", "max(e for row in grid for e in row[:2])", "np.abs(N)"),
        "random.gauss(0, x)",
    ],
    "C": [
        "N < N",
        "N == N",
        "I != I",
        "N <= N < N",
        "N in L",
        "L is L",
        "L < L",
        "TEXT[K] == 'a'",
        "(C and C)",
        "(C or C)",
        "(not C)",
        "L",
        "I",
        "any(e > N for e in L[:4])",
    ],
    "L": [
        *("xs", "xs", "xs", "ys", "ys", "own", "own", "TABLE", "grid[K]", "[N, N, N]", "L[K:]", "(L[:4] + [N])"),
        *("[N for e in range(3)]", "[e + N for e in L[:4]]", "([N] * 3)", "list(L)", "sorted(L)"),
    ],
    "S": [
        *("u = N", "v = N", "u += N", "v -= N", "i = I", "j += I", "u, v = v, N", "L[K] = N", "L[K] = N", "L[K] += N"),
        *("L.append(N)", "own.append(N)", "u = L.pop()", "own = L", "grid[K] = L", "grid.append(L)", "own += L[:2]"),
        *("xs[K], ys[K] = ys[K], xs[K]", "L.reverse()", "random.shuffle(L)", "L[K:K] = [N]", "L.insert(K, N)"),
        *("array[K] = N", "matrix[K, K] += I", "matrix[K][K] = I", "late = N", "i, j = divmod(I, 3)"),
        *("L.sort()", "u, v = split(N)", "u = v = N", "assert C or k", "grid = [[N] * 4] * 4", "array = matrix[K]"),
    ],
}
BLOCKS = ["if C:", "if C:", "for j in range(K + 2):", "for v in L[:4]:", "for i, u in enumerate(reversed(L[:3])):"]
BLOCKS += ["for u, v in zip(L, range(3)):", "for i in range(4, K, -2):", "while (C) and spend(fuel):"]
PRELUDE = """
import math, random
import numpy as np
TEXT = "aébc"
SCALE = 3
TABLE = [1, 2, 3.5]

def depth(n):
    return 1 if n <= 0 else depth(n - 1) + n

def split(number):
    return number // 1, number % 1

def spend(fuel):
    fuel[0] -= 1
    return fuel[0] > 0

def helper(number, items, step=2):
    items[0] += step
    if number > 1:
        return number - step
    return len(items)
"""


class Author:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def expand(self, form, depth=3):
        def part(letter):
            options = [option for option in FORMS[letter] if depth > 0 or not self.holes(option)]
            return self.expand(self.random.choice(options or ["k"]), depth - 1)

        holes = self.holes(form)
        return "".join(part(letter) if at in holes else letter for at, letter in enumerate(form))

    @staticmethod
    def holes(form):
        padded = f" {form} "
        return {
            at for at, c in enumerate(form) if c in FORMS and not (padded[at].isalpha() or padded[at + 2].isalpha())
        }

    def block(self, depth, in_loop=False):
        lines = []
        for _ in range(self.random.randint(1, 3)):
            if depth and self.random.random() < 0.35:
                header = self.random.choice(BLOCKS)
                lines += [
                    self.expand(header, 1),
                    *self.indented(self.block(depth - 1, in_loop or not header.startswith("if"))),
                ]
                if self.random.random() < 0.3:
                    lines += ["else:", *self.indented(self.block(0, in_loop))]
            elif in_loop and self.random.random() < 0.15:
                lines.append(self.expand(f"if C: {self.random.choice(['break', 'continue', 'return u, own'])}", 1))
            else:
                lines.append(self.expand(self.random.choice(FORMS["S"]), 2))
        return lines

    @staticmethod
    def indented(lines):
        return [f"    {line}" for line in lines]

    def program(self):
        body = [
            "i = j = u = 0",
            "v = 1.5",
            "own, fuel = [1, 2, 3], [5]",
            "if k != 1: late = 0",
            "TABLE[:] = [1, 2, 3.5]",
        ]
        # A call that cannot be compiled leaves only the loop to compile.
        body += ["str(k)"] * (self.random.random() < 0.35)
        body += ["for turn in range(k + 1):", *self.indented(["j += turn", *self.block(2, True)]), *self.block(1)]
        body.append("return i, j, u, v, own, late, list(TABLE)")
        return "\n".join([PRELUDE, "def f(a, k, x, xs, ys, grid, array, matrix, record):", *self.indented(body)])

    def arguments(self, awkward):
        pick = self.random.choice

        def whole():
            odd = [0, 2**31, 2**53 + 1, 2**62, -(2**63), 2**64, True]
            return pick(odd) if self.random.random() < awkward else self.random.randint(-300, 900)

        def real():
            odd = [-0.0, 1e308, 1e-320, math.inf, math.nan, 2.0**63]
            return pick(odd) if self.random.random() < awkward else self.random.uniform(-9, 9)

        def items():
            return [
                pick([whole, real])() for _ in range(pick([0, 1] if self.random.random() < awkward else [4, 6, 150]))
            ]

        xs = items()
        ys = xs if self.random.random() < 0.3 else items()
        grid = [items(), pick([xs, items()]), items(), items()]
        array, matrix = np.array([real() for _ in range(pick([4, 150]))]), np.arange(16).reshape(4, 4)
        return (
            whole(),
            pick([0, 1, 2, 2, 3]),
            real(),
            xs,
            ys,
            grid,
            array,
            pick([matrix, matrix.T]),
            {"n": whole(), 1: 8},
        )


@pytest.mark.slow
def test_compiled_programs_do_what_interpreted_ones_do(twins):
    compiled = answered = calls = 0
    for seed in SEEDS:
        author = Author(seed)
        pair = twins(source := author.program())
        pair.warm("f", *(author.arguments(0) for _ in range(3))).compile()
        try:
            assert "could not handle" not in str(pair.skipped)
            compiled += "f" in pair.compiled
            for awkward in [0, 0, 0.05, 0.3] * 10:
                answered += pair.agree("f", *author.arguments(awkward))
                calls += 1
        except AssertionError as failure:
            failure.add_note(f"FW_JIT_SEED={seed}\n{source}")
            raise
    print(f"{compiled} of {len(SEEDS)} programs compiled; kernels answered {answered} of {calls} calls")
    assert compiled > 0.8 * len(SEEDS) and answered > 0.4 * calls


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
            pair.annotated.stop(flag)

    pair.annotated.STOP = None
    random.seed(7)
    with interruption(act, None if steers else pair.annotated.Stop) as start:
        done, total, half = run_endlessly(pair.annotated, cells, flag, start)
    state = random.getstate()
    terms = [pair.plain.term(k) for k in range(PERIOD)]
    # A loop that was rolled back is interrupted in its first pass.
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
    for seed in SEEDS:
        source, effect, ending = interrupted_program(seed)
        pair = twins(source).warm("f", [100, [0, 0], [None], int]).compile(counted=False)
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


def test_annotations_alone_change_nothing(twins):
    for seed in SEEDS[:25]:
        author = Author(seed)
        pair = twins(author.program())
        pair.agree("f", *author.arguments(0.1))
        with pair.jit.observing():
            pair.agree("f", *author.arguments(0.1))
        assert pair.profiles
