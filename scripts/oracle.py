#!/usr/bin/env python3
"""Check a mutation report against the slow, obvious method.

Each mutant in a mutation-testing-report-schema file is written into a fresh copy of the
project, and the whole test command runs on it from cold. Prints every verdict that differs.

    oracle.py REPORT.json --project DIR --test 'PYTHONPATH=src python -m pytest -xq'

ORACLE_JOB is the same for commands that never run at once, so that they can share built dependencies.

The mutants run on this machine with no sandbox: use it on code that you trust.
"""

from __future__ import annotations

import argparse
import io
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
import tokenize
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

VERDICTS = {
    "Killed": "detected",
    "Timeout": "detected",
    "Survived": "undetected",
    "NoCoverage": "undetected",
    "CompileError": "unviable",
}
LEFT_OUT = (".git", ".mutbox", "__pycache__", ".pytest_cache", "target")
LINKED = (".venv", "node_modules")
MEMORY_KIB = 4 << 20


@dataclass(frozen=True)
class Mutant:
    file: str
    line: int
    operator: str
    replacement: str
    status: str
    text: str  # the whole file, mutated

    def __str__(self) -> str:
        return f"{self.file}:{self.line} {self.operator} -> {self.replacement[:50]!r}"


def encoding_of(path: Path) -> str:
    if path.suffix == ".py":
        return tokenize.detect_encoding(io.BytesIO(path.read_bytes()).readline)[0]
    return "utf-8"


def read_source(path: Path) -> str:
    return path.read_bytes().decode(encoding_of(path)).removeprefix("\ufeff")


def offset(lines: list[str], position: dict[str, int]) -> int:
    """Lines and columns start at 1, and columns count UTF-16 code units."""
    row = position["line"] - 1
    head = lines[row].encode("utf-16-le")[: 2 * (position["column"] - 1)]
    return sum(len(line) + 1 for line in lines[:row]) + len(head.decode("utf-16-le"))


def mutants_in(report: dict[str, Any], project: Path) -> list[Mutant]:
    found = []
    for name, file in report["files"].items():
        source = file["source"].removeprefix("\ufeff")
        if source != read_source(project / name):
            raise ValueError(f"{name}: the report's source differs from the file")
        lines = source.split("\n")
        for mutant in file["mutants"]:
            start, end = mutant["location"]["start"], mutant["location"]["end"]
            new = mutant["replacement"]
            text = source[: offset(lines, start)] + new + source[offset(lines, end) :]
            found.append(Mutant(name, start["line"], mutant["mutatorName"], new, mutant["status"], text))
    return found


def passes(command: str, folder: Path, limit: float) -> bool:
    process = subprocess.Popen(
        ["bash", "-c", f"ulimit -d {MEMORY_KIB}; {command}"],
        cwd=folder,
        env={**os.environ, "ORACLE_JOB": threading.current_thread().name},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        return process.wait(limit) == 0
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        return False


def link(source: Path, target: Path) -> None:
    """Share an installed folder. A workspace's relative links must lead into the copy."""
    if source.is_symlink():
        target.symlink_to(os.readlink(source))
    elif source.name == "node_modules" or source.name.startswith("@"):
        target.mkdir()
        for entry in source.iterdir():
            link(entry, target / entry.name)
    else:
        target.symlink_to(source)


def copy_project(project: Path, copy: Path) -> None:
    """Copy the project's own files, and share what is installed in it and in each member of its workspace."""
    installed: list[Path] = []

    def left_out(folder: str, names: list[str]) -> list[str]:
        installed.extend(Path(folder, name) for name in names if name in LINKED)
        return [*LEFT_OUT, *LINKED]

    shutil.copytree(project, copy, symlinks=True, ignore=left_out)
    for source in installed:
        link(source, copy / source.relative_to(project))


class Oracle:
    def __init__(self, project: Path, test: str, build: str | None = None) -> None:
        self.project, self.test, self.build = project.resolve(), test, build
        self.limit = 900.0
        started = time.monotonic()
        if self.verdict() != "undetected":
            raise ValueError(f"the unmutated project fails: {test}")
        self.baseline = time.monotonic() - started
        self.limit = 3 + 6 * self.baseline

    def verdict(self, file: str | None = None, text: str = "", patience: int = 1) -> str:
        with tempfile.TemporaryDirectory() as scratch:
            copy = Path(scratch) / self.project.name
            copy_project(self.project, copy)
            if file:
                (copy / file).write_bytes(text.encode(encoding_of(self.project / file)))
            if self.build and not passes(self.build, copy, self.limit * patience):
                return "unviable"
            return "undetected" if passes(self.test, copy, self.limit * patience) else "detected"

    def disagreements(self, mutants: list[Mutant], jobs: int) -> list[str]:
        def agrees(mutant: Mutant) -> bool:
            return self.verdict(mutant.file, mutant.text) == VERDICTS.get(mutant.status)

        with ThreadPoolExecutor(jobs) as pool:
            doubted = [mutant for mutant, agreed in zip(mutants, pool.map(agrees, mutants), strict=True) if not agreed]
        return [line for line in map(self.second_look, doubted) if line]

    def second_look(self, mutant: Mutant) -> str | None:
        """Judge a mutant again, alone and with more time. Timeout is accepted if it makes the suite much slower."""
        started = time.monotonic()
        truth = self.verdict(mutant.file, mutant.text, patience=5)
        slow = time.monotonic() - started > 1 + 2 * self.baseline
        if truth == VERDICTS.get(mutant.status) or (slow and mutant.status == "Timeout"):
            return None
        return f"{mutant}: reported {mutant.status}, really {truth}"


def judged(mutants: list[Mutant]) -> list[Mutant]:
    """Leave out the mutants that were skipped on purpose. Those with an error stay, and count as wrong verdicts."""
    return [mutant for mutant in mutants if mutant.status != "Ignored"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("report", type=Path, help="unpacked JSON, as from mutbox report --report json")
    parser.add_argument("--project", type=Path, default=Path())
    parser.add_argument("--test", required=True, help="shell command; exit 0 means the tests pass")
    parser.add_argument("--build", help="shell command; its failure makes a mutant unviable")
    parser.add_argument("--sample", type=int, help="check this many mutants, drawn with --seed")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()

    try:
        mutants = judged(mutants_in(json.loads(args.report.read_bytes()), args.project))
        oracle = Oracle(args.project, args.test, args.build)
    except (OSError, ValueError, KeyError) as error:
        parser.exit(2, f"cannot check {args.report}: {type(error).__name__}: {error}\n")
    if args.sample and args.sample < len(mutants):
        mutants = random.Random(args.seed).sample(mutants, args.sample)
    wrong = oracle.disagreements(mutants, args.jobs)
    print(*wrong, f"{len(mutants) - len(wrong)} of {len(mutants)} verdicts agree", sep="\n")
    return 1 if wrong or not mutants else 0


if __name__ == "__main__":
    sys.exit(main())
