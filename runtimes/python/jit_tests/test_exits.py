"""The interpreter takes over from a kernel in the middle of anything, and finds all as it would have left it."""

import sys

import numpy as np
import pytest

pytestmark = pytest.mark.slow

OVERFLOWS = 2**62


@pytest.mark.parametrize(
    "effect",
    [
        "items.append(i); items[i] += 1; items[1:3] = [i]",
        "rows[i].append(i); rows[i + 1] = rows[i]",
        "array[i] += 1; view[i] *= 2",
        "random.shuffle(items); print(i)",
    ],
)
def test_effects_before_an_overflow_happen_once(twins, effect, capsys):
    source = f"""
        import random
        def work(items, rows, array, view, factor):
            for i in range(3):
                {effect}
                factor *= 2
            return factor
        def f(items, array, factor):
            rows = [items, [1], [2], items]
            return work(items, rows, array, array[::-1], factor), rows
    """
    pair = twins(source).warm("f", [list(range(9)), np.ones(4), 1]).compile()
    capsys.readouterr()
    assert not pair.agree("f", list(range(9)), np.ones(4), OVERFLOWS)
    assert capsys.readouterr().out.split() == (["0", "1", "2"] * 2 if "print" in effect else [])


NESTED = """
    EVENTS = []
    class Noted:
        def __init__(self, value):
            self.value = value
        def __del__(self):
            EVENTS.append(self.value)
        def __add__(self, other):
            return Noted(self.value + scaled(other.value)) if other.value != 13 else NotImplemented
        def __getitem__(self, pair):
            row, column = pair
            return self.value // row + column
        def __setitem__(self, key, value):
            self.value = scaled(value) - key
        @property
        def half(self):
            return scaled(self.value) / 2
    class Odd:
        def __init__(self, value):
            self.value = value * 2
            if value == 14:
                return value
    def scaled(number, by=3):
        try:
            product = number * by
        except TypeError:
            return 0
        return product
    def f(n, divisor):
        total = Noted(1)
        for i in range(2):
            total = total + Noted(n)
            total[i] = total[divisor, i] + total.half
            Odd(n)
        return total
"""


@pytest.mark.parametrize("arguments", [(OVERFLOWS, 1), (2.5, 1), (None, 1), ("text", 1), (13, 1), (14, 1), (5, 0)])
def test_frames_are_made_for_functions_that_were_inlined(twins, arguments):
    pair = twins(NESTED).warm("f", [5, 1]).compile()
    inlined = {function.code.co_name for functions in pair.jit.kernels.built.values() for function in functions}
    assert inlined == {"__init__", "__add__", "__getitem__", "__setitem__", "half", "scaled"}
    assert pair.agree("f", 5, 1)
    pair.agree("f", *arguments)


@pytest.mark.parametrize(
    "change",
    [
        "Box.size = property(lambda self: 7)",
        "Box.grow = lambda self: 5",
        "box.grow = lambda: 6",
        "box.__dict__ = {'size': 9}",
        "vars(box)['size'] = 2.5",
        "del box.size",
        "box.__class__ = Other",
        "Box.__getattribute__ = lambda self, name: float if name == 'grow' else object.__getattribute__(self, name)",
        "Box.__setattr__ = lambda self, name, value: None",
        "Box.STEP = 4",
        "box.STEP = 8",
        "Box.grow.__defaults__ = (10,)",
        "Box.grow.__code__ = Other.grow.__code__",
        "globals()['len'] = lambda _: 100",
        "globals()['range'] = lambda n: [0]",
        "Box.__init__ = lambda self: None",
        "Box.__new__ = lambda cls: Other()",
        "sys._getframe(1).f_locals['total'] = 0.5",
    ],
)
def test_what_changes_in_the_middle_of_a_loop_counts_from_then_on(twins, change):
    source = f"""
        import sys
        class Box:
            STEP = 1
            def __init__(self):
                self.size = 2
            def grow(self, by=1):
                self.size += by + self.STEP
                return self.size
        class Other:
            size = 3
            def grow(self, by=1):
                return -by
        def meddle(box, is_due):
            if is_due:
                {change}
            sys.getsizeof(box)
        def f(when):
            box, total = Box(), 0
            for i in range(6):
                for _ in range(2):
                    total += box.grow() + Box().size + Box.STEP + len([i])
                meddle(box, i == when)
            return total
    """
    pair = twins(source).warm("f", [-1]).compile()
    assert pair.agree("f", -1)
    pair.agree("f", 2)


def test_a_callee_sees_the_variables_and_the_line_of_its_caller(twins):
    source = """
        import sys
        def peek():
            frame = sys._getframe(1)
            return dict(frame.f_locals), frame.f_lineno
        def f(n):
            seen, total = [], 0.5
            for i in range(n):
                total += i * 1000
                seen.append(str(peek()[0]["total"]) + str(peek()[1]))
            return seen, sorted(locals())
    """
    assert twins(source).warm("f", [3]).compile().agree("f", 5)


def test_an_instruction_that_only_the_interpreter_has_does_not_cost_the_loop(twins):
    source = """
        import contextlib
        def f(n):
            total = 0
            for i in range(n):
                with contextlib.nullcontext(i) as found:
                    total += found * 2 + found * 3 + found * 5 + found * 7 + found * 11 + found * 13
                    for j in range(50):
                        total += j
                match found:
                    case int():
                        total += 1
            return total
    """
    pair = twins(source).warm("f", [3]).compile()
    assert pair.agree("f", 2000)
    assert pair.score()[0] > 2000 * 50


def test_numbers_keep_their_identity_where_a_program_can_tell(twins):
    source = """
        def compares(n):
            for i in range(1, 2):
                first = i * n
                second = first
            return first is second
        def searches(x):
            for i in range(1, 2):
                first = second = i * x
                both = [first, second]
            return both.count(first), first in both
        def moves(items):
            for i in range(len(items) - 1):
                items[i], items[i + 1] = items[i + 1], items[i]
    """
    pair = twins(source).warm("compares", [1000]).warm("searches", [1.5]).warm("moves", [[1.5, 2.5]]).compile()
    assert pair.agree("compares", 5000)
    pair.agree("searches", float("nan"))
    items = [first, second] = [float("1.5"), float("2.5")]
    pair.module.moves(items)
    assert items[0] is second and items[1] is first


@pytest.mark.parametrize("factor", [1, OVERFLOWS, None])
def test_references_are_neither_leaked_nor_lost(twins, factor):
    source = """
        def pick(rows, index, factor):
            row = rows[index]
            return row, factor * 4
        def f(rows, factor):
            copies = [row for row in rows]
            try:
                for i, _ in enumerate(copies):
                    rows[i], _ = pick(copies, -1 - i, factor)
            except TypeError:
                pass
    """
    pair = twins(source).warm("f", [[[1], [2]], 1]).compile()
    row = [7]
    before = sys.getrefcount(row)
    for _ in range(50):
        pair.module.f([row, [1], row], factor)
    assert sys.getrefcount(row) == before


def test_text_that_a_loop_extends_is_not_copied_each_time(twins):
    source = """
        def f(n):
            text, moves, before = "", 0, 0
            for _ in range(n):
                text += "ab"
                moves += id(text) != before
                before = id(text)
            return moves
    """
    pair = twins(source).warm("f", [3]).compile()
    assert pair.compiled == ["f"] and pair.module.f(20_000) < 2000


def test_a_tracer_sees_every_line(twins):
    source = "def f(n):\n    total = 0\n    for i in range(n):\n        total += i\n    return total"
    pair = twins(source).warm("f", [3]).compile()

    def lines_of(function):
        lines = []

        def trace(frame, event, _):
            lines.append((event, frame.f_lineno))
            return trace

        sys.settrace(trace)
        try:
            function(3)
        finally:
            sys.settrace(None)
        return lines

    assert lines_of(pair.module.f) == lines_of(pair.plain.f)


def test_compiled_code_looks_as_it_was_written(twins):
    pair = twins("def f(n):\n    return [i * i for i in range(n)]").warm("f", [3]).compile()
    assert pair.agree("f", 3)
    assert pair.module.f.__code__.co_code == pair.plain.f.__code__.co_code
    assert [name for name in vars(pair.module) if not name.startswith("__")] == ["f"]


def test_generators_are_sent_to_thrown_into_and_closed(twins):
    source = """
        EVENTS = []
        def running(total):
            try:
                while True:
                    try:
                        total += yield total * 1.5
                    except ValueError:
                        total = -total
            finally:
                EVENTS.append(total)
        def f(n):
            sums = running(1000)
            seen = [next(sums), *(sums.send(i) for i in range(n)), sums.throw(ValueError), sums.send(1)]
            seen.append(dict(sums.gi_frame.f_locals))
            sums.close()
            return seen, next(sums, "ended")
    """
    pair = twins(source).warm("f", [3]).compile()
    assert "running" in pair.compiled
    pair.agree("f", 9)


@pytest.mark.parametrize("consumer", ["sum", "all", "any", "max", "list"])
def test_builtins_read_no_further_into_a_generator_than_they_do_otherwise(twins, consumer):
    source = f"""
        def f(items):
            source = iter(items)
            return {consumer}(item * 1 for item in source), list(source)
    """
    pair = twins(source).warm("f", [[0, 1, 0]], [[1, 1, 0]]).compile()
    top = 2**63 - 1
    for items in ([], [1, 0, 2], [0, 0, 3, 4], [top, 1, -1, 0.1, 0.2, 1e16, 0.3], [1, 0.1] * 9, [True], [1, "a", 2]):
        pair.agree("f", items)
