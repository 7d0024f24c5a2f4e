"""Writes a small stateful program and a suite that passes on it: write_project.py SEED FOLDER

Checks are of any strength, and take their values from a run in the suite's order. So some tests need
the ones before them, some pass either way, and a value often shows only in a test that did not compute it.
"""

# ruff: noqa: E501 - each part of a program stands on one line

from __future__ import annotations

import random
import re
import sys
from pathlib import Path
from typing import Any

# Each part has its code, and the expressions with which a test can use it. In both, @@ makes names unique,
# # is a small number and ~ an operator. In an expression, `held` is a value from a fixture that makes a Box.
PARTS = {
    "memo": ("@functools.cache\ndef memo@@(x):\n    return x ~ #", ["memo@@(2)", "memo@@(#)"]),
    "table": (
        "_table@@ = {}\n\ndef look@@(x):\n    if x not in _table@@:\n        _table@@[x] = x ~ #\n    return _table@@[x]",
        ["look@@(2)", "look@@(#)", "_table@@.clear()"],
    ),
    "singleton": (
        "_one@@ = None\n\ndef one@@(x):\n    global _one@@\n    if _one@@ is None:\n        _one@@ = x ~ #\n    return _one@@",
        ["one@@(#)"],
    ),
    "constant": (
        "def work@@(x):\n    return x ~ #\n\nLIMIT@@ = work@@(#)\n\ndef over@@(x):\n    return work@@(x) ~ LIMIT@@",
        ["LIMIT@@", "work@@(#)", "over@@(#)"],
    ),
    "default": (
        "def step@@(x, by=#, *, seen=[]):\n    seen.append(x)\n    return len(seen) ~ by",
        ["step@@(#)", "step@@(#, #)"],
    ),
    "decorator": (
        "def plus@@(n):\n    def decorate(f):\n        return lambda x: f(x) ~ n\n    return decorate\n\n"
        "@plus@@(#)\ndef wrapped@@(x):\n    return x ~ #",
        ["wrapped@@(#)", "plus@@(#)(abs)(#)"],
    ),
    "class": (
        "class Tally@@:\n    total = #\n\n    @classmethod\n    def add(cls, x):\n        cls.total = cls.total ~ x\n"
        "        return cls.total",
        ["Tally@@.add(#)", "Tally@@.total", "setattr(Tally@@, 'total', 2)"],
    ),
    "generator": (
        "def count@@(x):\n    while True:\n        yield x\n        x = x ~ #\n\nstream@@ = count@@(#)",
        ["next(stream@@)", "next(count@@(#))"],
    ),
    "closure": (
        "def counter@@(n):\n    def bump():\n        nonlocal n\n        n = n ~ #\n        return n\n    return bump\n\n"
        "bump@@ = counter@@(#)",
        ["bump@@()", "counter@@(#)()"],
    ),
    "global": (
        "_level@@ = 2\n\ndef put@@(x):\n    global _level@@\n    _level@@ = x\n\ndef get@@():\n    return _level@@ ~ #",
        ["put@@(2)", "put@@(#)", "get@@()", "get@@()"],
    ),
    "log": (
        "log@@ = []\n\ndef note@@(x):\n    log@@.append(x ~ #)\n\ndef mark@@():\n    log@@.append(#)",
        ["note@@(#)", "mark@@()", "len(log@@)", "sum(log@@)"],
    ),
    "fixture": (
        "class Box:\n    def __init__(self):\n        self.size = 2\n\n    def grow(self, x):\n        self.size = self.size ~ x\n"
        "        return self.size",
        ["held.size", "held.grow(#)", "setattr(held, 'size', 2)"],
    ),
}
FIXTURE = "import pytest\n\nimport program\n\n\n@pytest.fixture(scope={!r})\ndef held():\n    return program.Box()\n"


def fill(text: str, unique: int, chance: random.Random) -> str:
    text = re.sub("#", lambda _: str(chance.randint(1, 4)), text.replace("@@", str(unique)))
    return re.sub("~", lambda _: chance.choice("++-*"), text)


def check(expression: str, value: object, chance: random.Random) -> str:
    if not isinstance(value, int):
        return expression
    side = "> 0" if value > 0 else "<= 0"
    checks = [f"== {value}", f"== {value}", side, side, f"% 2 == {value % 2}", f"<= {value + 1}", "is not None"]
    return f"assert {expression} {chance.choice(checks)}" if chance.random() < 0.8 else expression


def write(seed: int, folder: Path) -> None:
    chance = random.Random(seed)
    kinds = chance.sample(sorted(PARTS), 3)
    source = "\n\n".join(["import functools", *(fill(PARTS[kind][0], at, chance) for at, kind in enumerate(kinds))])
    scope = chance.choice(["module", "session"])
    files = {"program.py": source + "\n", "pytest.ini": "[pytest]\n", "tests/conftest.py": FIXTURE.format(scope)}
    names: dict[str, Any] = {}
    exec(source, names)
    for file in range(2):
        if "Box" in names and (file == 0 or scope == "module"):
            names["held"] = names["Box"]()
        lines = ["import program"]
        for test in range(chance.randint(4, 6)):
            at = chance.randrange(len(kinds))
            lines.append(f"\n\ndef test_{test}({'held' if kinds[at] == 'fixture' else ''}):")
            for template in chance.choices(PARTS[kinds[at]][1], k=chance.randint(1, 2)):
                line = check(expression := fill(template, at, chance), eval(expression, names), chance)
                lines.append("    " + re.sub(r"\b([A-Za-z_]+\d)\b", r"program.\1", line))
        files[f"tests/test_{file}.py"] = "\n".join(lines) + "\n"
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


if __name__ == "__main__":
    write(int(sys.argv[1]), Path(sys.argv[2]))
