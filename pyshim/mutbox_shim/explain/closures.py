"""Finds what closures hold, which a caller cannot see until it calls them."""

from __future__ import annotations

import contextlib
import functools
import sys
from types import CodeType, FrameType, FunctionType, MethodType
from typing import Any

from mutbox_shim.explain.facts import OF_CALL, Facts, Limits, Met, facts_of
from mutbox_shim.loader import walk

MAX_LAYERS = 4

# The code of the watched function and of those within it, by identity.
_own: dict[int, CodeType] = {}


def adopt(function: FunctionType) -> None:
    _own.update((id(code), code) for code in walk(function.__code__))


def is_own_code_running() -> bool:
    frame: FrameType | None = sys._getframe()
    while frame and id(frame.f_code) not in _own:
        frame = frame.f_back
    return frame is not None


def held_by(met: Met, limits: Limits = OF_CALL) -> tuple[Facts, Facts]:
    """What the closures among some objects hold: first those from elsewhere, then those of the watched function."""
    own: Met = []
    return _layers(met, limits, own), _layers(own, limits, None)


def _layers(met: Met, limits: Limits, own: Met | None) -> Facts:
    """A closure may hold closures. If own is given, it gets those of the watched function, which are left out."""
    facts: Facts = {}
    seen: set[int] = set()
    for _ in range(MAX_LAYERS):
        roots: dict[str, object] = {}
        for path, value in met:
            bare = _unwatched(value)
            if own is not None and type(bare) is FunctionType and id(bare.__code__) in _own:
                own.append((path, bare))
            elif id(bare) not in seen:
                seen.add(id(bare))
                roots |= {f"{path}.{name}": part for name, part in _holdings(bare).items()}
        if not roots or len(facts) >= limits.facts:
            break
        met = []
        facts |= facts_of(roots, limits, met)
    return facts


def _unwatched(value: Any) -> Any:
    is_wrapper = type(value) is FunctionType and value.__globals__.get("__name__") == f"{__package__}.observer"
    return variables_of(value).get("function") if is_wrapper else value


def _holdings(value: Any) -> dict[str, object]:
    kind = type(value)
    if kind is functools.partial:
        return {"func": value.func, "args": value.args, "keywords": value.keywords}
    if kind is MethodType:
        return {"__self__": value.__self__, "__func__": value.__func__}
    if kind is not FunctionType:
        return {}
    defaults = {"__defaults__": value.__defaults__, "__kwdefaults__": value.__kwdefaults__}
    held = {f"<closure>.{name}": part for name, part in variables_of(value).items()}
    return held | {name: part for name, part in defaults.items() if part}


@functools.cache
def names_in(code: CodeType) -> frozenset[str]:
    """The global variables and the attributes that some code names, or the code within it."""
    return frozenset(name for nested in walk(code) for name in nested.co_names)


def variables_of(function: FunctionType) -> dict[str, object]:
    """The variables of the functions around it that a function names."""
    variables = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # it is not set yet
            variables[name] = cell.cell_contents
    return variables
