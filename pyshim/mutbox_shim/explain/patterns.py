"""Logs each use of the patterns that one statement compiles. Of a match, it logs only the parts that are read."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Callable, Iterator
from typing import Any

from mutbox_shim.explain.facts import brief, facts_of
from mutbox_shim.explain.log import append, start_record

# Every function of re gets its pattern from this one, under whatever name it was imported.
_compile = vars(re)["_compile"]
# These give away the pattern, so that it can be used unseen.
COPYING = frozenset({"pattern", "scanner", "re"})


def watch(log: str, name: str) -> Callable[[Any], Any]:
    """Is called just before the statement's value is worked out. That value then goes through what this returns."""
    numbers = itertools.count(1)

    def compile_watched(*arguments: Any) -> Any:
        real = _compile(*arguments)
        if type(real) is Pattern:
            return real
        subject = str(next(numbers))
        append(log, {"subject": subject, "pattern": f"{real.flags} {real.pattern!r}"})
        return Pattern(real, log, subject, "pattern")

    def finish(value: Any) -> Any:
        stop()
        if type(value) is Pattern:
            value._path = name
        return value

    vars(re)["_compile"] = compile_watched
    return finish


def stop() -> None:
    vars(re)["_compile"] = _compile


class _StandIn:
    """The types of re can be neither changed nor extended, so this takes the place of their objects."""

    def __init__(self, real: Any, log: str, subject: str, path: str) -> None:
        self._real, self._log, self._subject, self._path = real, log, subject, path

    @property  # type: ignore[misc]  # isinstance reads it, and nothing sets it
    def __class__(self) -> type:
        return type(self._real)

    def __getattr__(self, name: str) -> Any:
        part = getattr(self._real, name)
        if name in COPYING:
            append(self._log, {"subject": self._subject, "copied": True})
        if name in COPYING or name.startswith("__"):
            return part
        return functools.partial(self._call, name) if callable(part) else self._note(f"{self._path}.{name}", part)

    def __repr__(self) -> str:
        return repr(self._real)

    def __eq__(self, other: object) -> bool:
        return bool(self._real == other)

    def __hash__(self) -> int:
        return hash(self._real)

    def __copy__(self) -> _StandIn:
        return self

    def __deepcopy__(self, _: object) -> _StandIn:
        return self

    def _call(self, method: str, /, *arguments: Any, **named: Any) -> Any:
        shown = [*map(brief, arguments), *(f"{key}={brief(value)}" for key, value in named.items())]
        call, result = f"{self._path}.{method}({', '.join(shown)})", getattr(self._real, method)(*arguments, **named)
        return self._each(call, result) if method == "finditer" else self._note(call, result)

    def _each(self, call: str, matches: Iterator[Any]) -> Iterator[Any]:
        self._note(call, None)  # the one use, of which the matches are parts
        for index in itertools.count():
            if not (match := self._note(f"{call}[{index}]", next(matches, None))):
                return
            yield match

    def _note(self, call: str, result: Any) -> Any:
        if record := start_record(self._log, self._subject):
            facts = list(facts_of({"result": result}).items())
            append(self._log, record | {"call": call, "gave": brief(result), "facts": facts})
        return Match(result, self._log, self._subject, call) if type(result) is re.Match else result


class Pattern(_StandIn):
    pass


class Match(_StandIn):
    def __getitem__(self, group: int | str) -> Any:
        return self._note(f"{self._path}[{group!r}]", self._real[group])
