"""Writes programs, and arguments for them, from a seed."""

import math
import random
import re
from pathlib import Path

import numpy as np

PRELUDE = Path(__file__).with_name("generated_prelude.py").read_text()

# In a form, N is any number, I an int, K a small int, W a long one, C a condition, L a list, T text, P a point,
# O any object with `x` and `y`, G an iterable and S a statement.
# A product's right side is never a variable that the program assigns, so that long integers stay short enough.
FORMS = {
    "K": ["0", "1", "2", "-1", "k", "(I % 3)", "(len(L) - 1)"],
    "I": [
        *("a", "k", "i", "j", "7", "K", "len(L)", "(I + I)", "(I - I)", "(I * a)", "(I // 3)", "(I % (k + 5))", "-I"),
        *("(I & I)", "(I ^ I)", "(I << (I % 9))", "(I >> k)", "int(N)", "math.floor(x)", "abs(I)", "(a ** (I % 4))"),
        *("random.randint(0, 9)", "sum(e * k for e in range(K + 2))", "depth(K + 1)", "(I if C else I)", "record['n']"),
        *("record.get(K, 4)", "round(N)", "(I * I % 97)", "L.count(N)", "ord(TEXT[K])", "math.gcd(I, I)", "(1 + (C))"),
        *("(W & 0xFFFF)", "(W % 1000003)", "len(T)", "data[K]", "b'abcd'[K]", "ints[K]", "counts[K]", "len(seen)"),
        *("~I", "(I).bit_length()", "gather(N, *L[:2], z=N)", "sum(C for e in L[:3])", "T.count('a')", "(I**2)"),
        *("consume(Noted(K), Noted(K))", "Noted(I).name", "len({I % 5, K, 3})", "O.origin", "Point.origin"),
    ],
    "W": [
        *("h", "h", "I", "((W * 0x100000001B3) & MASK)", "((W ^ W) & MASK)", "((W << 13) & 0xFFFFFFFFFFFFFFFF)"),
        *("(W >> 7)", "(W + 0x9E3779B97F4A7C15)", "(W * 0xBF58476D1CE4E5B9 % 2**64)", "(W * a % (2**61 - 1))"),
        *("(W // 10**9)", "(W - 2**70)", "-W", "(W % (2**89 - 1))", "(2 ** (K + 62))", "(W | 1 << 63)"),
    ],
    "N": [
        *("I", "I", "x", "u", "v", "0.5", "SCALE", "(N + N)", "(N - N)", "(N * x)", "(N / (k + 1))", "(N // 2)"),
        *("(N % 2.5)", "L[K]", "L[K]", "max(N, N)", "min(L)", "sum(L)", "(N if C else N)", "(N or N)", "abs(N)"),
        *("math.sqrt(abs(N))", "math.sin(N)", "random.random()", "float(N)", "helper(N, L)", "array[K]", "array[K]"),
        *("matrix[K, K]", "matrix[K][K]", "random.choice(L)", "sum(N for e in L[:3] if C)", "(N, N)[K % 2]"),
        *("(x**2)", "(abs(N) ** 0.5)", "split(N)[K % 2]", "max(e for row in grid for e in row[:2])", "np.abs(N)"),
        *(
            "random.gauss(0, x)",
            "O.x",
            "O.y",
            "O.total",
            "P[K]",
            "Point.half(N)",
            "clamp(N)",
            "clamp(high=N, number=N)",
        ),
        *("add(N)", "(lambda e: e + u)(N)", "max(G, key=lambda e: -e, default=0)", "sum(G)", "Pair(N, N).right"),
        *("reals[K]", "table.get(T, N)", "running.send(N)", "Cell(N).x", "min(N, N, N)", "(t := N)", "bump(K).x", "-N"),
    ],
    "C": [
        *("N < N", "N == N", "I != I", "N <= N < N", "N in L", "L is L", "L < L", "TEXT[K] == 'a'", "(C and C)"),
        *("(C or C)", "(not C)", "L", "I", "any(e > N for e in L[:4])", "all(e for e in G)", "W > W", "T != T", "T"),
        *("isinstance(N, int)", "isinstance(O, (Heavy, Slotted))", "K in seen", "T in table", "O is p", "queue"),
        *("note is None", "note", "flags[K]", "((I > 0) & (N > 0))"),
    ],
    "L": [
        *("xs", "xs", "xs", "ys", "ys", "own", "own", "TABLE", "grid[K]", "[N, N, N]", "L[K:]", "(L[:4] + [N])"),
        *("[N for e in range(3)]", "[e + N for e in L[:4]]", "([N] * 3)", "list(L)", "sorted(L)", "L[K::-1]"),
        *("[*G, N, 1, 2]", "sorted(L[:5], key=abs)", "L[K:K + 4:1]"),
    ],
    "G": [
        "rest",
        "leftover(L[:3], K)",
        "L[:4]",
        "evens(L[:5])",
        "(e * k for e in L[:3])",
        "tuple(L[:3])",
        "list(queue)",
        "map(clamp, L[:3])",
    ],
    "T": ["'a'", "TEXT", "text[-9:]", "TEXT[K]", "f'{I}-{N!r:>5}'", "str(K)", "(T + T)", "chr(97 + I % 26)", "T[1:]"],
    "P": ["p", "p", "Point(N)", "Heavy(N, y=N)", "(P + P)", "(P * x)", "P.moved(N)", "P.bump()", "roomy"],
    "O": ["P", "P", "slotted", "Slotted(N)", "things[K]", "things[K].bump(K)"],
    "S": [
        *("u = N", "v = N", "u += N", "v -= N", "i = I", "j += I", "u, v = v, N", "L[K] = N", "L[K] = N", "L[K] += N"),
        *("L.append(N)", "own.append(N)", "u = L.pop()", "own = L", "grid[K] = L", "grid.append(L)", "own += L[:2]"),
        *("xs[K], ys[K] = ys[K], xs[K]", "L.reverse()", "random.shuffle(L)", "L[K:K] = [N]", "L.insert(K, N)"),
        *("array[K] = N", "matrix[K, K] += I", "matrix[K][K] = I", "late = N", "i, j = divmod(I, 3)"),
        *("L.sort()", "u, v = split(N)", "u = v = N", "assert C or k", "grid = [[N] * 4] * 4", "array = matrix[K]"),
        *("h = W", "h = W & MASK", "h ^= W", "O.x = N", "O.y += N", "P[K] = N", "p = P", "p += P", "things[K] = O"),
        *("p.extra = N", "Point.origin = K", "vars(p)['y'] = N", "u = O.x = N", "table[T] = N", "counts[K] += 1"),
        *("groups[K].append(N)", "seen.add(I % 50)", "seen.discard(K)", "table = {T: N for e in range(2)}"),
        *("record[K] = I", "table.pop(T, None)", "del own[K]", "queue.append(N)", "u = queue.popleft()"),
        *("heapq.heappush(own, N)", "text += T", "text = T.join([T, T])", "data[K] = I & 255", "data.append(K + 1)"),
        *("ints[K] = I", "reals[K] += N", "flags[K] = N > 0", "note = Noted(I)", "note = None", "note = N"),
        *("notes[K] = Noted(I)", "notes[K] = N", "notes[K], note = note, notes[K]", "p.note = Noted(K)", "Noted(K)"),
        *("EVENTS.append(I)", "scale_by(N)", "u, *own = L", "(u, v), i = (N, N), I", "del late; late = N"),
        "if C: P + N",
    ],
}
BLOCKS = [
    *("if C:", "if C:", "for j in range(K + 2):", "for v in L[:4]:", "for i, u in enumerate(reversed(L[:3])):"),
    *("for u, v in zip(L, range(3)):", "for i in range(4, K, -2):", "while (C) and spend(fuel):", "for v in G:"),
    *("for i, v in enumerate(L[:3]):", "for text, u in list(table.items())[:3]:", "for j in sorted(seen)[:2]:"),
    *("for i, note in enumerate([Noted(1), Noted(2)]):", "try:", "try:", "with Guard() as j:", "match K:"),
]
OPENING = """
i = j = u = 0
h, v = 0xCBF29CE484222325, 1.5
own, fuel, text, note, notes = [1, 2, 3], [5], "b", None, [Noted(8), None, 0]
TABLE[:] = [1, 2, 3.5]
scale_by(3)
if Point.origin: Point.origin = 0
p, roomy, slotted = Point(x), Roomy(k), Slotted(a)
things = [p, slotted, Heavy(k), roomy]
table, seen, counts, groups, queue = {"a": 1}, {1, 9}, Counter(), defaultdict(list), deque([1, 2.5, 3])
data, ints, reals, flags = bytearray(b"wxyz"), packed("i", [1, 2, 3]), packed("d", [1, 2, 3]), np.array([k, 0, 1], bool)
add, bump, running, rest = adder(k), p.bump, accumulate(0), iter([1, 2.5, 3] if k % 2 else (1, 2.5, 3))
next(running)
"""
RESULT = "return i, j, u, v, h, own, late, TABLE, text, things, p, table, seen, counts, groups, queue, data, ints, "
RESULT += "reals, flags"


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
        return {found.start() for found in re.finditer(rf"\b[{''.join(FORMS)}]\b", form)}

    def clause(self, header, depth, in_loop):
        return [self.expand(header, 1), *self.indented(self.block(depth, in_loop))]

    def compound(self, depth, in_loop):
        header = self.random.choice(BLOCKS)
        is_loop = header.startswith(("for", "while"))
        if header.startswith("match"):
            cases = [*self.clause("case 0 | 2:", depth, in_loop), *self.clause("case int(j):", 0, in_loop)]
            return [self.expand(header, 1), *self.indented(cases)]
        lines = self.clause(header, depth, in_loop or is_loop)
        if header == "try:":
            ending = self.random.choice(["except Exception:", "except (IndexError, KeyError):", "finally:"])
            return lines + self.clause(ending, 0, in_loop)
        if not header.startswith("with") and self.random.random() < 0.3:
            lines += self.clause("else:", 0, in_loop)
        return lines

    def block(self, depth, in_loop=False):
        lines = []
        for _ in range(self.random.randint(1, 3)):
            if depth and self.random.random() < 0.35:
                lines += self.compound(depth - 1, in_loop)
            elif in_loop and self.random.random() < 0.15:
                lines.append(self.expand(f"if C: {self.random.choice(['break', 'continue', 'return u, own'])}", 1))
            else:
                lines.append(self.expand(self.random.choice(FORMS["S"]), 2))
        return lines

    @staticmethod
    def indented(lines):
        return [f"    {line}" for line in lines]

    def program(self):
        """The variables are set up by the caller, so that the compiler's time goes to what differs."""
        names = "i, j, u, h, v, own, fuel, text, note, notes, p, roomy, slotted, things, table, seen, counts, groups, "
        names += (
            "queue, data, ints, reals, flags, add, bump, running, rest, a, k, x, xs, ys, grid, array, matrix, record"
        )
        loop = ["for turn in range(k + 1):", *self.indented(["j += turn", *self.block(2, True), *self.block(1, True)])]
        body = ["if k != 1: late = 0", *loop, *self.block(1), RESULT]
        opening = [*OPENING.strip().splitlines(), f"return work({names})"]
        lines = [f"def work({names}):", *self.indented(body)]
        lines += ["def f(a, k, x, xs, ys, grid, array, matrix, record):", *self.indented(opening)]
        return "\n".join([PRELUDE, *lines])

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
