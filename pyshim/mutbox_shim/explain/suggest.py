"""Watches the tests call some functions. As the process ends, it seeks calls that tell a mutant from the original."""

from __future__ import annotations

import atexit
import contextlib
import functools
import gc
import json
import os
import time
from collections.abc import Callable
from typing import Any

from mutbox_shim.explain import swap, testcode, trial
from mutbox_shim.explain.callbacks import TEST_FILE
from mutbox_shim.explain.exploration import Exploration
from mutbox_shim.explain.seeds import Place, Seeds, function_of
from mutbox_shim.functions import UnswitchableError
from mutbox_shim.state import MEMO

# Each function that has a mutant with no test gets so many new calls in each round, so hard ones starve no others.
ROUNDS = (250, 500, 1000, 1500)

_clock = time.monotonic
_real_path: Callable[[str], str] = functools.cache(os.path.realpath)


@functools.cache
def start(task_file: str) -> None:
    """Each mutated file calls this as it is imported. internal/lang/python/runner/explain.go writes the task."""
    with open(task_file, encoding="utf-8") as file:
        search = Search(json.load(file))
    search.seeds.watch()
    atexit.register(search.run)


class Search:
    def __init__(self, task: dict[str, Any]) -> None:
        self._task, self._root, self._process = task, task["root"] + "/", os.getpid()
        self._dialect = testcode.UNITTEST if task["unittest"] else testcode.PYTEST
        self._by_function: dict[Place, list[dict[str, Any]]] = {}
        for mutant in task["mutants"]:
            self._by_function.setdefault((mutant["file"], mutant["functionLine"]), []).append(mutant)
        modules = {file: swap.parse(text.encode()) for file, text in task["files"].items()}
        self._definitions = {}
        for file, line in self._by_function:
            with contextlib.suppress(UnswitchableError):  # it is a lambda
                self._definitions[file, line] = swap.definition_at(modules[file], line)
        self.seeds = Seeds(self._is_test, self._is_ours, self._place_of)

    def _name_of(self, file: str) -> str:
        return _real_path(file).removeprefix(self._root)

    def _is_ours(self, file: str) -> bool:
        return not file.startswith("<") and not self._name_of(file).startswith("/") and "-packages/" not in file

    def _is_test(self, file: str) -> bool:
        return self._name_of(file) not in self._task["files"] and bool(TEST_FILE.search(self._name_of(file)))

    def _place_of(self, file: str, line: int) -> Place | None:
        name = self._name_of(file)
        around = (at for at, node in self._definitions.items() if at[0] == name and at[1] <= line <= node.end_lineno)
        return next(around, None)

    def run(self) -> None:
        self.seeds.stop()
        if os.getpid() != self._process:
            return
        end, due = _clock() + self._task["seconds"], self._explorations()
        trial.forgetters += [each.cache_clear for each in gc.get_objects() if self._is_our_memo(each)]
        with open(self._task["log"], "a", encoding="utf-8", buffering=1) as log:
            for size in ROUNDS:
                for index, exploration in enumerate(due):
                    # A function may take more than its share, as most need much less.
                    seconds = (end - _clock()) / min(len(due) - index, 4)
                    log.writelines(json.dumps(record) + "\n" for record in exploration.turn(size, seconds))
                due = [each for each in due if each.targets]
            log.writelines(json.dumps(record) + "\n" for each in due for record in each.finish())

    def _is_our_memo(self, value: Any) -> bool:
        code = getattr(getattr(value, "__wrapped__", None), "__code__", None) if type(value) is MEMO else None
        return bool(code and self._is_ours(code.co_filename))

    def _explorations(self) -> list[Exploration]:
        others = [seed for pool in (self.seeds.entries, *self.seeds.found.values()) for seed in pool.scenarios]
        found = []
        for place, definition in self._definitions.items():
            seeds = list(self.seeds.found[place].scenarios)
            if seeds and place in self.seeds.codes and (function := function_of(self.seeds.codes[place])):
                exploration = Exploration(function, definition, seeds, others, self.seeds.entered, self._dialect)
                for mutant in self._by_function[place]:
                    exploration.aim_at(mutant, self._task["files"][place[0]].encode())
                found.append(exploration)
        return found
