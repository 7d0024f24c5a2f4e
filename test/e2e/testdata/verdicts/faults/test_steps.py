"""A suite that the fault tests steer from outside, through the folder that GATES names."""

import os
from pathlib import Path

import steps


def gate(name):
    """Wait while the FIFO of this name is held open, and loop for ever if it says so."""
    try:
        with Path(os.environ["GATES"], name).open("rb", buffering=0) as fifo:
            order = fifo.read(4)
    except FileNotFoundError:
        return
    while order == b"spin":
        pass


def forgiving():
    return Path(os.environ["GATES"], "forgive").exists()


def test_first():
    gate("baseline")
    assert steps.first() or forgiving()


def test_unchecked():
    steps.unchecked()


def test_third():
    assert steps.third() or forgiving()


def test_at_the_gate():
    if not steps.at_the_gate():
        gate("mutant")
    assert steps.at_the_gate()


def test_fifth():
    assert steps.fifth()


def test_unchecked_at_the_gate():
    if not steps.unchecked_at_the_gate():
        gate("survivor")
