def is_free(total):
    return total >= 50


def with_tip(total):
    return total + 5


def is_large(total):
    return total > 900


def is_small(total):
    return total < 3


def refund(total):
    return total - 2


def deposit(total):
    return total + 7
