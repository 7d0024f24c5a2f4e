"""Takes a process back to the state in which it was forked, so that it can serve another step without a new fork."""

from __future__ import annotations

import builtins
import contextlib
import copy
import gc
import locale
import logging
import sys
import threading
from collections import defaultdict, deque
from types import CellType
from typing import Any

from mutbox_shim.leftovers import Leftovers
from mutbox_shim.loader import Loader
from mutbox_shim.state import BLOCK, MEMO, StateWatch, same_items

COPIED = (dict, defaultdict, list, deque)


class Rewinder:
    """It puts back what the project's modules hold. Any other change that it sees rules out a further step."""

    def __init__(self, loader: Loader, watch: StateWatch) -> None:
        self._loader, self._watch = loader, watch
        self._leftovers = Leftovers(loader.catalog.root, most_entries=0)
        # Each function has an empty dictionary. These are most of the holders, and can be checked far more quickly.
        holders: list[Any] = []
        self._empty: list[dict[object, object]] = []
        for holder in watch.holders:
            (self._empty if type(holder) is dict and not holder else holders).append(holder)
        self._blocks = [holders[first : first + BLOCK] for first in range(0, len(holders), BLOCK)]
        self._referents = [gc.get_referents(*block) for block in self._blocks]
        self._saved = {id(holder): _save(holder) for holder in holders}
        self._builtins = _builtins()
        self._surroundings = self._look_around()
        watch.moved_streams()

    def rewind(self) -> bool:
        """Returns whether the process is as it was."""
        if self._leftovers.started_a_process or self._leftovers.take() or self._watch.moved_streams():
            return False
        for filled in filter(None, self._empty):
            filled.clear()
        for block, referents in zip(self._blocks, self._referents, strict=True):
            if not same_items(gc.get_referents(*block), referents):
                for holder in block:
                    if id(holder) in self._watch.classes:
                        _put_back_class(self._watch.classes[id(holder)], holder, self._saved[id(holder)])
                    else:
                        _put_back(holder, self._saved[id(holder)])
                if not same_items(gc.get_referents(*block), referents):
                    return False
        return same_items(_builtins(), self._builtins) and self._look_around() == self._surroundings

    def _look_around(self) -> list[object]:
        """The state outside the project that code most often sets."""
        loggers = [logging.root, *logging.root.manager.loggerDict.values()]
        return [
            sum(map(len, self._loader.loaded.values())),
            threading.active_count(),
            sys.path[:],
            sys.getrecursionlimit(),
            _decimal_settings(),
            locale.setlocale(locale.LC_ALL),
            [_settings(logger) for logger in loggers if isinstance(logger, logging.Logger) and _is_set(logger)],
        ]


def _builtins() -> list[object]:
    """Each doctest leaves `_` as None, which is as good as none."""
    return [value for name, value in vars(builtins).items() if name != "_" or value is not None]


def _decimal_settings() -> object:
    context = sys.modules["decimal"].getcontext() if "decimal" in sys.modules else None
    return context and (context.prec, context.rounding, context.Emin, context.Emax, dict(context.traps))


def _is_set(logger: logging.Logger) -> bool:
    return bool(logger.level or logger.handlers or logger.filters or logger.disabled or not logger.propagate)


def _settings(logger: logging.Logger) -> object:
    return logger.name, logger.level, logger.handlers[:], logger.filters[:], logger.disabled, logger.propagate


def _save(holder: Any) -> Any:
    """None stands for a holder that cannot be put back."""
    kind = type(holder)
    if kind in COPIED:
        return copy.copy(holder)
    if kind is set:
        return list(holder)  # a copy of a set may have another order, and so look changed
    if kind is CellType:
        return gc.get_referents(holder) or None
    return True if kind is MEMO and not holder.cache_info().currsize else None


def _put_back_class(kind: type, members: dict[str, object], saved: dict[str, object]) -> None:
    """Python caches what a class holds, so its dictionary must not be written to directly."""
    with contextlib.suppress(TypeError, AttributeError):
        for name in members.keys() - saved.keys():
            type.__delattr__(kind, name)
        for name, value in saved.items():
            if members.get(name, saved) is not value:
                type.__setattr__(kind, name, value)


def _put_back(holder: Any, saved: Any) -> None:
    if saved is None:
        return
    if type(holder) is MEMO:
        holder.cache_clear()
    elif type(holder) is CellType:
        holder.cell_contents = saved[0]
    elif isinstance(holder, dict):
        if not (same_items(list(holder), list(saved)) and same_items(list(holder.values()), list(saved.values()))):
            holder.clear()
            holder.update(saved)
    elif not same_items(list(holder), list(saved)):
        holder.clear()
        (holder.update if isinstance(holder, set) else holder.extend)(saved)
