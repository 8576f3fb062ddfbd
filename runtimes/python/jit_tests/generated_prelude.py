"""What every generated program starts with: something of each kind that the compiler has code for."""

import heapq  # noqa: F401
import math  # noqa: F401
import random  # noqa: F401
from array import array as packed  # noqa: F401
from collections import Counter, defaultdict, deque, namedtuple  # noqa: F401
from dataclasses import dataclass

import numpy as np  # noqa: F401

TEXT = "aébc"
SCALE = 3
MASK = 2**64 - 1
TABLE = [1, 2, 3.5]
EVENTS = []
Pair = namedtuple("Pair", "left right")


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


def clamp(number, low=0, high=9):
    if number < low:
        number = low
    kept = number
    return kept if kept < high else high


def gather(*items, **named):
    return len(items) + len(named)


def evens(items):
    try:
        for position, item in enumerate(items):
            if position % 2 == 0:
                yield item
    finally:
        EVENTS.append("closed")


def leftover(items, count):
    pairs = enumerate(items)
    for position, _ in pairs:
        if position == count:
            break
    return [item for _, item in list(pairs)]


def accumulate(total):
    while True:
        total += yield total


def adder(amount):
    def add(number):
        nonlocal amount
        amount += 1
        return number + amount

    return add


def scale_by(factor):
    global SCALE
    SCALE = factor


class Noted:
    """Says when it is freed."""

    def __init__(self, name):
        self.name = name

    def __del__(self):
        EVENTS.append(self.name)


def consume(first, second):
    first = None
    EVENTS.append("between")
    return second.name if first is None else 0


class Guard:
    def __enter__(self):
        EVENTS.append("enter")
        return 2

    def __exit__(self, kind, error, traceback):
        EVENTS.append(kind and kind.__name__)
        return kind is ZeroDivisionError


class Point:
    origin = 0

    def __init__(self, x, y=1):
        self.x = x
        self.y = y

    @property
    def total(self):
        return self.x + self.y

    def moved(self, by):
        return type(self)(self.x + by, self.y)

    def bump(self, by=1):
        self.x += by
        return self

    def __add__(self, other):
        if not isinstance(other, Point):
            return NotImplemented
        return Point(self.x + other.x, self.y + other.y)

    def __mul__(self, factor):
        return Point(self.x * factor, self.y)

    def __getitem__(self, index):
        return (self.x, self.y)[index]

    def __setitem__(self, index, value):
        if index:
            self.y = value
        else:
            self.x = value

    @staticmethod
    def half(number):
        return number / 2


class Heavy(Point):
    origin = 5

    def bump(self, by=1):
        self.y -= by
        return super().bump(2)


class Roomy(Point):
    """It has so many attributes that they go into a dict."""

    def __init__(self, x, y=1):
        super().__init__(x, y)
        for index in range(32):
            setattr(self, f"spare{index}", index)


class Slotted:
    __slots__ = ("x", "y")
    origin = 1

    def __init__(self, x, y=1):
        self.x = x
        self.y = y

    @property
    def total(self):
        return self.x - self.y

    def bump(self, by=1):
        self.y = by
        return self


@dataclass
class Cell:
    x: float
    y: float = 0
