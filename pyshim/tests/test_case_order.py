"""A case is known by its place, which must be the same in every process."""

import os
import pathlib
import subprocess
import sys

import mutbox_shim

TESTS = """
import pytest

class Size:
    def __init__(self, name):
        self.name = name

    def __repr__(self):
        raise SystemExit

@pytest.mark.parametrize("size", {Size(name) for name in "hgfedcba"}, ids=lambda size: size.name)
def test_set(size):
    pass

@pytest.mark.parametrize("number", {2, 11})
def test_numbers(number):
    pass

NAMED = {Size(name) for name in "hgfedcba"}

@pytest.mark.parametrize("size", NAMED, ids=[size.name for size in NAMED])
def test_named(size, request):
    assert request.node.name.endswith(f"[{size.name}]")

@pytest.mark.parametrize(argnames="letter", argvalues=["z", "y"])
def test_list(letter):
    pass
"""


def test_only_the_cases_of_an_unsteady_set_are_sorted(tmp_path):
    (tmp_path / "test_a.py").write_text(TESTS)
    listed = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "mutbox_shim.for_pytest.cases", "-qrp"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(pathlib.Path(mutbox_shim.__file__).parent.parent)},
        capture_output=True,
        text=True,
        check=True,
    )
    passed = [line for line in listed.stdout.splitlines() if "::" in line]
    assert "".join(line[-2] for line in passed if "test_named" not in line) == "abcdefgh21zy"
