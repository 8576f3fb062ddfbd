"""All divisors of n by trial division, as in FaaSdom's CPU test."""

import math
import time


def main(params):
    started = time.perf_counter()
    divisors = factors(int(params["n"]))
    return {"divisors": divisors, "ms": (time.perf_counter() - started) * 1000}


def factors(n):
    found = []
    for i in range(1, math.floor(math.sqrt(n)) + 1):
        if n % i == 0:
            found.append(i)
            if i * i != n:
                found.append(int(n / i))
    found.sort()
    return found
