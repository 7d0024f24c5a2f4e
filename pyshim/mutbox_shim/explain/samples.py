"""Makes up texts that a regular expression matches, or nearly does."""

from __future__ import annotations

import importlib
import random
import re
import sys
from collections.abc import Iterator
from typing import Any

TEXTS = 24
MAX_LENGTH = 80
CATEGORIES = {"DIGIT": "0123456789", "SPACE": "  \t", "WORD": "abZ1_", "NOT_SPACE": "a-1", "NOT_WORD": "- ."}
ANY = "ab1 -./"

# The standard library has no public parser of patterns.
_parser = importlib.import_module("re._parser" if sys.version_info >= (3, 11) else "sre_parse")


def texts_for(pattern: re.Pattern[str], chance: random.Random) -> Iterator[str]:
    parts = _parser.parse(pattern.pattern, pattern.flags)
    texts = (_text_for(parts, chance) for _ in range(TEXTS))
    return (text for text in texts if len(text) <= MAX_LENGTH)


def _text_for(parts: Any, chance: random.Random) -> str:
    return "".join(_part(str(kind), detail, chance) for kind, detail in parts)


def _part(kind: str, detail: Any, chance: random.Random) -> str:
    """It leaves out what only looks around, or repeats an earlier group."""
    if kind == "LITERAL":
        return chr(detail)
    if kind == "RANGE":
        return chr(chance.choice([*detail, chance.randint(*detail)]))
    if kind == "CATEGORY":
        return chance.choice(CATEGORIES.get(str(detail).removeprefix("CATEGORY_"), "a-"))
    if kind in ("ANY", "NOT_LITERAL") or (kind == "IN" and str(detail[0][0]) == "NEGATE"):
        return chance.choice(ANY)
    if kind == "IN":
        return _text_for([chance.choice(detail)], chance)
    if kind == "BRANCH":
        return _text_for(chance.choice(detail[1]), chance)
    if kind == "SUBPATTERN":
        return _text_for(detail[-1], chance)
    if kind.endswith("_REPEAT"):
        least, most, repeated = detail
        count = min(least + chance.choice([0, 0, 1, 1, 2]), most, MAX_LENGTH)
        return "".join(_text_for(repeated, chance) for _ in range(count))
    return ""
