"""Notes what a call prints, logs, warns of, and does to files or processes."""

from __future__ import annotations

import builtins
import functools
import io
import logging
import sys
import warnings
from collections.abc import Callable
from typing import Any

from mutbox_shim import audit
from mutbox_shim.explain.facts import literal, text_of

AUDITED = frozenset({"os.remove", "os.rename", "os.mkdir", "os.rmdir", "os.chmod", "os.system", "subprocess.Popen"})
LOG_METHODS = ("debug", "info", "warning", "error", "critical", "log")

# Each call that is under way has a list here.
listeners: list[list[str]] = []


def spell_call(name: str, arguments: tuple[Any, ...], named: dict[str, Any]) -> str:
    def spell(value: object) -> str:
        if type(value) in (str, bytes):
            return text_of(value)
        return literal(value) or (value.__name__ if isinstance(value, type) else f"<{type(value).__name__}>")

    spelled = [*map(spell, arguments), *(f"{key}={spell(value)}" for key, value in named.items())]
    return f"{name}({', '.join(spelled)})"


def _note(name: str, arguments: tuple[Any, ...], named: dict[str, Any]) -> None:
    for effects in listeners:
        effects.append(spell_call(name, arguments, named))


def _noting(name: str, function: Callable[..., Any], *, skipped: int = 0) -> Callable[..., Any]:
    @functools.wraps(function)
    def noting(*arguments: Any, **named: Any) -> Any:
        _note(name, arguments[skipped:], named)
        return function(*arguments, **named)

    return noting


def is_for_writing(mode: str | None) -> bool:
    return not set(mode or "").isdisjoint("wax+")


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if listeners and (event != "open" or is_for_writing(arguments[1])):
        _note(event, arguments[:2], {})


def listen_to_streams() -> None:
    """Libraries such as argparse write there without print. The tests may put new streams in place at any time."""
    for name in ("stdout", "stderr"):
        stream: Any = getattr(sys, name)
        if isinstance(stream, io.TextIOBase) and "write" not in getattr(stream, "__dict__", {"write"}):
            vars(stream)["write"] = functools.partial(_write, f"sys.{name}.write", stream.write)


def _write(name: str, write: Callable[[str], int], text: str) -> int:
    # These are noted already, and without the time that a log's line may have.
    if sys._getframe(1).f_globals.get("__name__") not in (__name__, "logging", "warnings"):
        _note(name, (text,), {})
    return write(text)


@functools.cache
def listen() -> None:
    builtins.print = _noting("print", print)
    warnings.warn = _noting("warnings.warn", warnings.warn)
    for method in LOG_METHODS:
        setattr(logging.Logger, method, _noting(f"logger.{method}", getattr(logging.Logger, method), skipped=1))
    audit.listen({"open", *AUDITED}, _audit)
