"""Tests that run the code, check nothing that the steady ones do not, and fail for reasons of their own."""

import os
import random
import time

import pytest

from till.prices import deposit, is_free, is_large, is_small, refund, with_tip

warmed_up = []


def unlucky(name, percent):
    """With TALLY, failures are spread evenly over a test's runs, so that it never fails three times running."""
    if "TALLY" not in os.environ:
        return random.SystemRandom().randrange(100) < percent
    with open(os.path.join(os.environ["TALLY"], name), "ab", buffering=0) as tally:
        tally.write(b".")
        return tally.tell() * percent % 100 < percent


@pytest.fixture(autouse=True)
def use_the_code():
    for function in (is_free, with_tip, is_large, is_small):
        function(20)


@pytest.mark.parametrize("percent", [5, 30, 60])
def test_by_chance(percent):
    if percent == 60:
        refund(20)
    assert not unlucky(f"chance{percent}", percent)


def test_by_timing():
    started = time.monotonic()
    if "TALLY" in os.environ:
        took = 0.02 if unlucky("timing", 25) else 0
    else:
        time.sleep(random.SystemRandom().expovariate(1 / 0.004))
        took = time.monotonic() - started
    assert took < 0.01


def test_by_order_only_before():
    assert not warmed_up


def test_by_order_only_once():
    warmed_up.append(True)
    assert len(warmed_up) == 1


def test_by_order_only_after():
    assert warmed_up


def test_always_fails():
    assert deposit(20) == "never"
