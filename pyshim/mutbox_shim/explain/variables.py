"""Puts back what the project's modules held before the tests, so that each call starts as it would in a new process."""

from __future__ import annotations

import gc
import threading
from collections import OrderedDict, defaultdict, deque
from typing import Any

from mutbox_shim.state import StateWatch, same_items

RESTORED = (dict, defaultdict, OrderedDict, list, deque, set)


class Variables:
    def __init__(self, root: str) -> None:
        watch = StateWatch(root)
        # Python would not notice a change that is made straight to the dictionary of a class.
        holders = [each for each in watch.holders if type(each) in RESTORED and id(each) not in watch.classes]
        held = (value for each in holders if type(each) is dict for value in each.values())
        holders += [vars(value) for value in held if issubclass(type(value), threading.local)]
        self._saved = [(holder, holder.copy(), gc.get_referents(holder)) for holder in holders if holder]
        # The tests may fill and empty one of these, and so leave no sign that it changes.
        self._empty = [holder for holder in holders if not holder]
        # The IDs of the objects that the modules hold. What is in them depends on the tests that have run before.
        self.shared = {id(each) for each in watch.holders if not issubclass(type(each), RESTORED)}

    def keep_only_changed(self) -> None:
        """Most never change, and there is no time to look at all of them before each call."""
        self._saved = [each for each in self._saved if not same_items(gc.get_referents(each[0]), each[2])]

    def restore(self) -> None:
        for holder in filter(None, self._empty):
            holder.clear()
        for holder, contents, _ in self._saved:
            _refill(holder, contents)


def _refill(holder: Any, contents: Any) -> None:
    # A package gains a name for each of its modules that is imported later, and would not get that again.
    if not (type(holder) is dict and "__spec__" in holder):
        holder.clear()
    (holder.extend if type(holder) in (list, deque) else holder.update)(contents)
