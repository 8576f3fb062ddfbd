"""Annotated code, with no kernel behind it, is the user's code."""

import inspect
import pickle
import sys
import types

import pytest
from fireworks_jit.loader import AnnotatingLoader

SOURCE = '''
    def documented(n: int, step=2, *, start=0) -> int:
        """Adds up."""
        for i in range(n):
            start += i * step
        return start

    def generator(n):
        total = 0
        for i in range(n):
            total += i
        yield total
        yield i

    def consume(n):
        return list(generator(n))

    def closure(n):
        total = 0
        def read():
            return total
        for i in range(n):
            total += 10 // (3 - i)
        else:
            total += 1
        return read()

    def deleted(n):
        scale = 2
        if n == 2:
            del scale
        print(end="")
        for i in range(n):
            n += i * scale
        return [i * scale for i in range(n)]

    def closes_its_iterator(n):
        events = []
        def items():
            try:
                yield from range(9)
            finally:
                events.append("closed")
        for item in items():
            if item > n:
                break
        events.append("after")
        return events

    class Private:
        __scale = 3
        def total(self, n):
            return sum(i * self.__scale for i in range(n))

    def private(n):
        return Private().total(n)
'''


@pytest.mark.parametrize("name", ["documented", "consume", "closure", "deleted", "closes_its_iterator", "private"])
@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_results_and_tracebacks_are_unchanged(twins, name, compiled):
    pair = twins(SOURCE)
    if compiled:
        pair.warm(name, [1]).compile()
    for n in (0, 1, 2, 5, None):
        pair.agree(name, n)


def test_a_function_keeps_its_signature_and_docstring(twins):
    pair = twins(SOURCE)
    assert inspect.signature(pair.annotated.documented) == inspect.signature(pair.plain.documented)
    assert pair.annotated.documented.__doc__ == "Adds up."


def test_a_function_can_be_sent_away_with_its_globals(twins):
    function = twins(SOURCE).annotated.documented
    used = {name: value for name, value in function.__globals__.items() if name in function.__code__.co_names}
    sent = pickle.dumps(used)
    assert used and b"fireworks" not in sent
    assert types.FunctionType(function.__code__, pickle.loads(sent))(4, 2, start=1) == 13


def test_only_the_users_own_modules_are_annotated(twins, tmp_path, monkeypatch):
    (tmp_path / ".fw").mkdir()
    monkeypatch.syspath_prepend(tmp_path / ".fw")
    for file in ("mine.py", ".fw/theirs.py"):
        (tmp_path / file).write_text("def f(n):\n    return sum(i * i for i in range(n))\n")
    pair = twins("def main():\n    import mine, theirs")
    pair.jit.install()
    pair.annotated.main()
    assert isinstance(sys.modules["mine"].__loader__, AnnotatingLoader)
    assert not isinstance(sys.modules["theirs"].__loader__, AnnotatingLoader)


def test_a_fault_in_the_annotator_leaves_the_module_as_written(twins, monkeypatch):
    monkeypatch.setattr("fireworks_jit.loader.annotate", lambda *_: 1 / 0)
    pair = twins(SOURCE).warm("documented", [3]).compile()
    assert not pair.agree("documented", 3)
