"""Shows a call another time than the real one, to find out which parts of its result come from the clock."""

from __future__ import annotations

import contextlib
import datetime
import re
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

READERS = frozenset({"time", "time_ns", "gmtime", "localtime", "ctime", "now", "utcnow", "today"})
DRAWS = frozenset({"random", "getrandbits", "urandom"})
# In seconds. Between them they change each part of a date, the day of the week and the half of the day.
SHIFTS = (13 * 3600 + 1337.5, 187 * 86400 + 7 * 3600 + 2051.25, 4002 * 86400 + 19 * 3600 + 611.75)

_shift = 0.0
_time, _date, _datetime = time.time, datetime.date, datetime.datetime


class _StandIn(type):
    """The classes of datetime cannot be changed, so this takes their place. It makes and accepts real objects."""

    def __call__(cls, *arguments: Any, **named: Any) -> Any:
        return cls.__mro__[1](*arguments, **named)

    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, cls.__mro__[1])


class _Date(datetime.date, metaclass=_StandIn):
    @classmethod
    def today(cls) -> Any:
        return _date.fromtimestamp(_shifted_time())


class _Datetime(datetime.datetime, metaclass=_StandIn):
    @classmethod
    def now(cls, tz: Any = None) -> Any:
        return _datetime.fromtimestamp(_shifted_time(), tz)

    @classmethod
    def utcnow(cls) -> Any:
        return cls.now(datetime.timezone.utc).replace(tzinfo=None)

    @classmethod
    def today(cls) -> Any:
        return cls.now()


def _shifted_time() -> float:
    return _time() + _shift


STAND_INS = {"time": (_time, _shifted_time), "date": (_date, _Date), "datetime": (_datetime, _Datetime)}


@dataclass
class Sources:
    # The globals of each piece of code that has read the real clock.
    readers: list[dict[str, Any]] = field(default_factory=list)
    # Whether any has drawn a random number.
    draws: bool = False


@contextlib.contextmanager
def watching() -> Iterator[Sources]:
    found = Sources()

    def watch(frame: FrameType, event: str, called: Any) -> None:
        found.draws |= event == "c_call" and called.__name__ in DRAWS
        is_reader = event == "c_call" and called.__name__ in READERS
        is_clock = is_reader and re.search("(?i)time|date", getattr(called.__self__, "__name__", ""))
        if is_clock and frame.f_globals.get("__name__") not in ("logging", __name__):
            found.readers.append(frame.f_globals)

    sys.setprofile(watch)
    try:
        yield found
    finally:
        sys.setprofile(None)


@contextlib.contextmanager
def shifted(seconds: float, modules: list[dict[str, Any]]) -> Iterator[None]:
    """modules are the globals that may have imported a clock by its name."""
    global _shift
    _shift = seconds
    places = [
        (names, name, real, stand_in)
        for names in (vars(time), vars(datetime), *modules)
        for name, (real, stand_in) in STAND_INS.items()
        if names.get(name) is real
    ]
    for names, name, _, stand_in in places:
        names[name] = stand_in
    try:
        yield
    finally:
        for names, name, real, _ in places:
            names[name] = real
