"""Watches the tests call some functions. As the process ends, it seeks calls that tell a mutant from the original."""

from __future__ import annotations

import atexit
import contextlib
import functools
import gc
import json
import os
import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

from mutbox_shim.explain import log, supervisor, swap, testcode, trial
from mutbox_shim.explain.callbacks import TEST_FILE
from mutbox_shim.explain.exploration import Exploration
from mutbox_shim.explain.seeds import Place, Seeds
from mutbox_shim.explain.variables import Variables
from mutbox_shim.explain.vocabulary import Vocabulary
from mutbox_shim.functions import UnswitchableError
from mutbox_shim.state import MEMO

# Each mutant with no test gets so many new calls in each round, so hard ones starve no others.
ROUNDS = (0, 150, 300, 600, 1200, 2400)
MAX_CLOSURES = 100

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
        self.seeds.on_entry = self._note_variables
        self._variables: Variables | None = None

    def _note_variables(self) -> None:
        if self._variables is None and log.running_test() != log.LOADING:
            self._variables = Variables(self._task["root"])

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
        end = _clock() + self._task["seconds"]
        gc.collect()
        objects = gc.get_objects()
        trial.forgetters += [each.cache_clear for each in objects if self._is_our_memo(each)]
        if self._variables:
            self._variables.keep_only_changed()
            trial.shared |= self._variables.shared
            trial.forgetters.append(self._variables.restore)
        due = self._explorations([each for each in objects if type(each) is FunctionType])
        # To go through all that the tests have left would take so long that the call under way counts as hanging.
        gc.freeze()
        supervisor.supervise(lambda: self._search(due, end))

    def _search(self, due: list[Exploration], end: float) -> None:
        with open(self._task["log"], "a+", encoding="utf-8", buffering=1) as file:
            # A process that has ended early may have finished some mutants.
            file.seek(0)
            written = file.read()
            for exploration in due:
                exploration.targets = [each for each in exploration.targets if f'"{each.id}", "tried"' not in written]
            due = [each for each in due if each.targets]
            for number, size in enumerate(ROUNDS):
                for index, exploration in enumerate(due):
                    # A function may take more than its share, as most need much less, but leaves some for later rounds.
                    shares = (len(due) - index) / 2 + 0.5 + len(due) / 2 * (number < len(ROUNDS) - 1)
                    records = _surviving(exploration.turn(size, (end - _clock()) / shares, end))
                    file.writelines(json.dumps(record) + "\n" for record in records)
                due = [each for each in due if each.targets]
            file.writelines(json.dumps(record) + "\n" for each in due for record in _surviving(each.finish(end)))

    def _is_our_memo(self, value: Any) -> bool:
        code = getattr(getattr(value, "__wrapped__", None), "__code__", None) if type(value) is MEMO else None
        return bool(code and self._is_ours(code.co_filename))

    def _explorations(self, functions: list[FunctionType]) -> list[Exploration]:
        inside: dict[Place, list[FunctionType]] = defaultdict(list)
        for each in functions:
            code = each.__code__
            if self._name_of(code.co_filename) in self._task["files"]:
                inside[self._place_of(code.co_filename, code.co_firstlineno) or ("", 0)].append(each)
        vocabulary, found = Vocabulary(self.seeds), []
        for place, definition in self._definitions.items():
            seeds = list(self.seeds.found[place].scenarios)
            outermost = (each for each in inside[place] if each.__code__.co_name == definition.name)
            if seeds and (function := min(outermost, key=lambda each: each.__code__.co_firstlineno, default=None)):
                closures = [each for each in inside[place] if each.__code__ is not function.__code__][:MAX_CLOSURES]
                exploration = Exploration(function, definition, seeds, vocabulary, self._dialect)
                for mutant in self._by_function[place]:
                    exploration.aim_at(mutant, self._task["files"][place[0]].encode(), closures)
                found.append(exploration)
        return found


def _surviving(records: Iterator[object]) -> Iterator[object]:
    """The project's values can be of any kind, and one that breaks the search for one function must not end all."""
    try:
        yield from records
    except Exception:
        traceback.print_exc()
