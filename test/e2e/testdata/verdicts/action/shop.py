LIMIT = 10


def capped(n):
    return min(n, 1000)


def excess(n):
    return abs(n)


def scaled(n):
    return capped(n + 3)


def fee(n):
    # Only a mutant takes this branch under the tests.
    if n > 50:
        return excess(n)
    return 0


def is_bulk(n):
    return n >= LIMIT


def is_few(n):
    return n <= 3


def is_adult(age):
    return age >= 18


def is_cheap(n):
    return n < 5


def double(n):
    return n * 2
