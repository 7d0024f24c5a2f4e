import os
import subprocess
import sys

import pytest

import cases

PROJECT = """\
test: python -c 'from m import positive; assert positive(5)'
-- m.py --
def positive(n):
    return n > 0
"""


def self_check(folder, *header, ci="", line_end="\n"):
    archive = folder / "sample.txtar"
    archive.write_bytes("\n".join([*header, PROJECT]).replace("\n", line_end).encode())
    command = [sys.executable, cases.__file__, "--self-check", archive]
    run = subprocess.run(command, capture_output=True, text=True, env={**os.environ, "CI": ci})
    return run.returncode, run.stdout


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_true_expectations_pass(tmp_path, line_end):
    expectations = "expect: m.py:2 :: > :: < :: detected", "expect: m.py:2 :: > :: >= :: undetected"
    assert self_check(tmp_path, *expectations, line_end=line_end) == (
        0,
        "passed  sample\n1 passed, 0 failed, 0 skipped\n",
    )


@pytest.mark.parametrize(
    ("header", "reason"),
    [
        ("expect: m.py:2 :: > :: >= :: detected", "really undetected"),
        ("expect: m.py:1 :: > :: >= :: detected", "m.py:1 does not hold '>'"),
        ("Only a description.", "the case expects nothing"),
    ],
)
def test_a_faulty_case_fails_with_its_reason(tmp_path, header, reason):
    status, output = self_check(tmp_path, header)
    assert status == 1
    assert reason in output


@pytest.mark.parametrize(
    ("ci", "status", "counts"), [("", 0, "0 failed, 1 skipped"), ("true", 1, "1 failed, 0 skipped")]
)
def test_a_case_for_a_newer_python_skips_except_in_ci(tmp_path, ci, status, counts):
    got, output = self_check(tmp_path, "python: 3.99", "expect: m.py:2 :: > :: < :: detected", ci=ci)
    assert got == status
    assert output.endswith(f"needs Python 3.99\n0 passed, {counts}\n")
