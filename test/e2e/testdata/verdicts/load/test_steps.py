import time

from steps import checksum, steps_down


def test_steps():
    assert steps_down(3) == 3


def test_work_and_wait():
    time.sleep(0.05)
    assert checksum(1_000_000) > 0
