"""Shipping and coupons. Amounts are in cents."""

import re

FREE_SHIPPING = 5000
SHIPPING = 490
COUPON = re.compile(r"SAVE(\d\d)")


def shipping(total):
    if total >= FREE_SHIPPING:
        return 0
    return SHIPPING


def discount(total, coupon):
    match = COUPON.fullmatch(coupon.upper())
    if match is None:
        raise ValueError(coupon)
    return total * int(match[1]) // 100
