"""Code as people write it. The tests load this file as a user's function."""

import json
import math
import os
import random
import tempfile
from math import sqrt

import numpy as np

PRIMES_BELOW = 30_000
GRAVITY = 0.01


def factors_handler(params):
    return {"result": factors(int(params["n"]))}


def factors(number):
    found = []
    for candidate in range(1, math.floor(math.sqrt(number)) + 1):
        if number % candidate == 0:
            found.append(candidate)
            if number / candidate != candidate:
                found.append(int(number / candidate))
    found.sort()
    return found


def random_table(n):
    return [[math.floor(random.random() * 100) for _ in range(n)] for _ in range(n)]


def multiply_tables(n):
    left, right = random_table(n), random_table(n)
    result = [[0 for _ in range(n)] for _ in range(n)]
    for i in range(len(left)):
        for j in range(len(right[0])):
            sum = 0
            for k in range(len(right)):
                sum += left[i][k] * right[k][j]
            result[i][j] = sum
    return result


def is_prime(n):
    if n < 2:
        return False
    return all(n % d for d in range(2, int(n**0.5) + 1))


def count_primes(limit=PRIMES_BELOW):
    return sum(1 for n in range(limit) if is_prime(n))


def sieve(limit):
    marks = [True] * (limit + 1)
    marks[0] = marks[1] = False
    for i in range(2, int(sqrt(limit)) + 1):
        if marks[i]:
            for j in range(i * i, limit + 1, i):
                marks[j] = False
    return [i for i, marked in enumerate(marks) if marked]


def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def collatz_steps(n):
    steps = 0
    while n != 1:
        n = 3 * n + 1 if n % 2 else n // 2
        steps += 1
    return steps


def longest_collatz(limit):
    return max(range(1, limit), key=collatz_steps)


def estimate_pi(points):
    inside = 0
    for _ in range(points):
        x, y = random.random(), random.uniform(0, 1)
        if x**2 + y**2 <= 1:
            inside += 1
    return 4 * inside / points


def edit_distance(a, b):
    table = [[0] * (len(b) + 1) for _ in range(len(a) + 1)]
    for i in range(len(a) + 1):
        for j in range(len(b) + 1):
            if i == 0 or j == 0:
                table[i][j] = i + j
            else:
                cost = 0 if a[i - 1] == b[j - 1] else 1
                table[i][j] = min(table[i - 1][j] + 1, table[i][j - 1] + 1, table[i - 1][j - 1] + cost)
    return table[-1][-1]


def bubble_sort(items):
    for end in range(len(items) - 1, 0, -1):
        for i in range(end):
            if items[i] > items[i + 1]:
                items[i], items[i + 1] = items[i + 1], items[i]


def transposed_product(a, b):
    return [[sum(x * y for x, y in zip(row, column)) for column in zip(*b)] for row in a]  # noqa: B905


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def escape_time(real, imaginary, limit=50):
    x = y = 0.0
    for step in range(limit):
        x, y = x * x - y * y + real, 2 * x * y + imaginary
        if x * x + y * y > 4:
            return step
    return limit


def mandelbrot(size):
    return [[escape_time(3 * i / size - 2, 2 * j / size - 1) for i in range(size)] for j in range(size)]


def fall(bodies, steps):
    for _ in range(steps):
        for body in bodies:
            for other in bodies:
                if body is not other:
                    body[1] += GRAVITY * (other[0] - body[0]) / math.hypot(other[0] - body[0], 1)
        for body in bodies:
            body[0] += body[1]
    return bodies


def diffuse(size, steps):
    grid = np.zeros((size, size))
    grid[0, :] = 100
    for _ in range(steps):
        for i in range(1, size - 1):
            for j in range(1, size - 1):
                grid[i, j] = (grid[i - 1, j] + grid[i + 1, j] + grid[i][j - 1] + grid[i][j + 1]) / 4
    return grid


def running_mean(values):
    means = np.zeros_like(values)
    total = 0.0
    for i in range(values.shape[0]):
        total += values[i]
        means[i] = total / (i + 1)
    return means


def handler_with_io(params):
    with tempfile.TemporaryDirectory() as folder, open(os.path.join(folder, "log"), "w+") as log:
        log.write("started\n")
        total = 0
        for i in range(params["n"]):
            total += math.sin(i) * params.get("scale", 1)
        log.write(json.dumps(total))
        log.seek(0)
        return {"log": log.read()}


def lcg_checksum(n):
    state = checksum = 1
    for _ in range(n):
        state = (state * 1103515245 + 12345) % 2**31
        checksum ^= state
    return checksum


def random_walk(steps):
    position = 0.0
    for _ in range(steps):
        position += random.choice([-1, 1]) * random.randint(1, 6)
    return position


class Polynomial:
    def __init__(self, coefficients):
        self.coefficients = coefficients

    def integrate(self, slices):
        area = 0.0
        for i in range(slices):
            value = 0.0
            for coefficient in self.coefficients:
                value = value * i / slices + coefficient
            area += value / slices
        return area


def integrate(slices):
    return Polynomial([3, 0.5, 1]).integrate(slices)


def mean_steps(start, stop):
    return sum([collatz_steps(n) for n in range(start, stop)]) / (stop - start)


def collatz_profile(limit):
    return [round(mean_steps(start, start + 5), 2) for start in range(1, limit, 5)]


def largest_gap(params):
    widest = 0
    for i in range(params["n"]):
        point = math.sin(i)
        if i:
            widest = max(widest, abs(point - previous))  # noqa: F821
        previous = point  # noqa: F841
    return {"gap": widest}


def is_safe(columns, column):
    for row, taken in enumerate(columns):  # noqa: SIM110
        if taken == column or abs(taken - column) == len(columns) - row:
            return False
    return True


def place_queens(columns, size):
    if len(columns) == size:
        return 1
    ways = 0
    for column in range(size):
        if is_safe(columns, column):
            columns.append(column)
            ways += place_queens(columns, size)
            columns.pop()
    return ways


def count_queens(size):
    return place_queens([], size)


def price_option(paths):
    random.seed(42)
    payoff = 0
    for _ in range(paths):
        shock = sqrt(-2 * math.log(1 - random.random())) * math.cos(2 * math.pi * random.random())
        payoff += max(100 * math.exp(0.03 + 0.2 * shock) - 105, 0)
    return f"{payoff / paths:.6f}"


def rank_scores(entries):
    best = float("-inf")
    records = []
    for player, score in entries:
        if score > best:
            best = score
            records.append((score, player))
    return sorted(records, reverse=True)[:3]
