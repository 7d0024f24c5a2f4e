"""Varies plain values toward the constants in a function, and toward the edges of their types."""

from __future__ import annotations

import itertools
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from mutbox_shim.explain import samples
from mutbox_shim.explain.facts import literal
from mutbox_shim.explain.scenario import Literal, Node, with_item

EDGES: dict[type, list[Any]] = {
    str: ["", "a", "a b", " a ", "A", "é", "a.b", "1", "a/b", "a:b"],
    int: [0, 1, -1, 2, 3, 10, 100],
    bool: [True, False],
    float: [0.0, 0.5, 1.0, -0.5, 1.5],
    bytes: [b"", b"a", b"a.b", b"\xff"],
    list: [[], [1], [2, 1], ["a"]],
    tuple: [(), (1,), (2, 1)],
    dict: [{}, {"a": 1}],
}
MAX_CONSTANTS = 24
MAX_PATTERNS = 4
MAX_LITERAL = 700
# A larger number may be a size, and fill the memory.
MAX_NUMBER = 1 << 33
SPLICES = 40
# A mutant puts this text where there was none, and it would look odd in a test.
PLACEHOLDER = "mutbox"


class Values:
    def __init__(self, constants: Iterable[object], texts: list[list[str]], chance: random.Random) -> None:
        """texts are those that the tests pass, each as its words and signs."""
        self._texts, self._chance = texts, chance
        self.changes_types = False
        self.constants: dict[type, list[Any]] = defaultdict(list)
        for constant in constants:
            known, is_plain = self.constants[type(constant)], type(constant) in (int, float, str, bytes)
            is_useful = is_plain and literal(constant, 40) and constant != PLACEHOLDER
            is_hint = type(constant) is re.Pattern or issubclass(type(constant), type)
            if (is_useful or is_hint) and len(known) < MAX_CONSTANTS and constant not in known:
                known.append(constant)
        self.classes = [each for kind, known in self.constants.items() if issubclass(kind, type) for each in known]
        patterns = self.constants[re.Pattern][:MAX_PATTERNS]
        self._samples = list(dict.fromkeys(in_turn(samples.texts_for(each, chance) for each in patterns)))

    def near(self, value: Any) -> Iterator[object]:
        others = _of_other_types(value) if self.changes_types else ()
        return in_turn([itertools.chain(self._of_same_type(value), EDGES.get(type(value), ())), others])

    def _of_same_type(self, value: Any) -> Iterator[object]:
        kind = type(value)
        if kind in (int, float):
            numbers = [each for each in self.constants[int] + self.constants[float] if abs(each) < MAX_NUMBER]
            near = (number + by for number in (*numbers, value) for by in (0, -1, 1))
            yield from (kind(each) for each in in_turn([near, (0, -value, 2 * value, -1, value + 0.5)]))
        elif kind in (str, bytes):
            joined = (each for text in self.constants[kind] for each in (text, text + value, value + text))
            cut = (value[:0], value[:-1], value[1:], value + value, value.swapcase(), *self._resized(value))
            edged = (each for edge in EDGES[kind][::-1] if edge for each in (value + edge, edge + value))
            spliced = (self._spliced(value) for _ in range(SPLICES))
            yield from in_turn([joined, cut, edged, spliced, self._samples if kind is str else self._flipped(value)])
        elif kind in (list, tuple):

            def of_item(index: int) -> Iterator[object]:
                return (kind(with_item(tuple(value), index, other)) for other in self.near(value[index]))

            resized = (value[:0], value[:-1], value[1:], value[::-1], value + value[:1], *self._resized(value))
            longer = (value + kind([other]) for last in value[-1:] or [1] for other in self._of_same_type(last))
            yield from in_turn([resized, itertools.islice(longer, 4), *map(of_item, range(min(len(value), 4)))])
        elif kind is dict:

            def of_key(key: object) -> Iterator[object]:
                rest = {each: item for each, item in value.items() if each != key}
                renamed = ({**rest, other: value[key]} for other in self._of_same_type(key) if type(key) is not tuple)
                changed = ({**value, key: other} for other in self.near(value[key]))
                return in_turn([[rest], changed, itertools.islice(renamed, 8)])

            added = ({**value, key: 1} for key in (*self.constants[str], "other"))
            yield from in_turn([*map(of_key, list(value)[:4]), added])

    def _spliced(self, value: Any) -> object:
        """Adds, drops, doubles or replaces one word, number or sign, or a few in a row."""
        if isinstance(value, bytes):
            return str(self._spliced(value.decode("latin-1"))).encode("latin-1", "replace")
        pick, words = self._chance.choice, words_in(value)
        piece = pick(
            pick([self.constants[str], [self._phrase()], [self._phrase()], EDGES[str], self._samples]) or EDGES[str]
        )
        at = self._chance.randrange(len(words) + 1)
        end = at + pick([1, 1, 1, 1, 2, 3, 4, len(words)])
        old, number = "".join(words[at:end]), str(pick(self.constants[int] + EDGES[int]))
        if old.isdecimal() and old.isascii() and len(old) < 20:
            piece = number = str(pick([int(number), int(old) + 1, int(old) - 1, 0])).zfill(len(old))
        if len(old) == 1 and self._chance.random() < 0.2:
            return value.replace(old, piece)
        words[at:end] = [pick([piece, piece + old, piece + old, "", old * 2, number])]
        return "".join(words)

    def _phrase(self) -> str:
        words = self._chance.choice(self._texts or [[""]])
        at = self._chance.randrange(len(words))
        return "".join(words[at : at + self._chance.choice([1, 1, 2, 3, 4, 4])])

    def _flipped(self, value: bytes) -> Iterator[bytes]:
        """Binary data has its fields at fixed places."""
        numbers = [0, 1, 0x7F, 0x80, 0xFF, *(each for each in self.constants[int] if 0 <= each <= 0xFF)]
        for _ in range(SPLICES if value else 0):
            at = self._chance.randrange(len(value))
            other = self._chance.choice([self._chance.choice(numbers), value[at] ^ 1 << self._chance.randrange(8)])
            yield value[:at] + bytes([other]) + value[at + 1 :]

    def _resized(self, value: Any) -> Iterator[object]:
        for size in self.constants[int] if value else ():
            yield from ((value * (size + 1))[:length] for length in (size, size + 1, size - 1) if 0 < size < 100)


def _of_other_types(value: object) -> Iterator[object]:
    others: list[object] = [None, [value], "", 0, [], {}, True, 1, "a", (value,), 1.5, {"a": value}]
    if isinstance(value, (str, bytes)):
        others.insert(0, value.encode(errors="replace") if isinstance(value, str) else value.decode("latin-1"))
    elif isinstance(value, (int, float)):
        others.insert(0, str(value))
    return (other for other in others if type(other) is not type(value))


def in_turn(sources: Iterable[Iterable[Any]]) -> Iterator[Any]:
    """Takes one from each in turn, so that a limit leaves some of all."""
    missing = object()
    rounds = itertools.zip_longest(*sources, fillvalue=missing)
    return (item for item in itertools.chain.from_iterable(rounds) if item is not missing)


def words_in(text: str) -> list[str]:
    return re.findall(r"\d+|[^\W\d]+|\W", text)


def literals(values: Iterable[object]) -> Iterator[Node]:
    return (Literal(text) for value in values if (text := literal(value, MAX_LITERAL)))
