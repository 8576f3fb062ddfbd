"""Multiplies two random n x n matrices, as in FaaSdom's matrix test. The sums let the caller check the product."""

import math
import random
import time


def main(params):
    started = time.perf_counter()
    left, right, product = multiply(int(params["n"]))
    ms = (time.perf_counter() - started) * 1000
    return {
        "columnSums": list(map(sum, zip(*left, strict=True))),
        "rowSums": list(map(sum, right)),
        "total": sum(map(sum, product)),
        "ms": ms,
    }


def random_matrix(n):
    return [[math.floor(random.random() * 100) for _ in range(n)] for _ in range(n)]


def multiply(n):
    left = random_matrix(n)
    right = random_matrix(n)
    product = [[0 for _ in range(n)] for _ in range(n)]
    for i in range(n):
        for j in range(n):
            cell = 0
            for k in range(n):
                cell += left[i][k] * right[k][j]
            product[i][j] = cell
    return left, right, product
