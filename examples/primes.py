"""fw deploy examples/primes.py --warmup '{"below": 20000}'"""


def is_prime(n):
    divisor = 2
    while divisor * divisor <= n:
        if n % divisor == 0:
            return False
        divisor += 1
    return n > 1


def count_primes(below):
    count = 0
    for n in range(below):
        if is_prime(n):
            count += 1
    return count


def main(params):
    return {"primes": count_primes(int(params.get("below", 20000)))}
