"""Keeps Django's test runner in one process and one order, and from asking questions."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import Any

from mutbox_shim.recorder import RANDOM_ORDER_SEED

MODULE = "django.test.runner"
# These take most of Django's start-up, and need no settings as they are imported.
PRELOADED = (
    *("django.test.runner", "django.db.migrations.executor", "django.db.backends.sqlite3.base"),
    *("django.core.management.commands.migrate", "django.views.generic", "django.template.defaulttags"),
)


def is_used() -> bool:
    return MODULE in sys.modules


def libraries() -> list[str]:
    """What a server can load before the project. Other packages may read Django's settings as they are imported."""
    return [name for name in PRELOADED if name in sys.modules] if is_used() else []


def patch(module: Any, before_loading: Callable[[], object], failed_to_load: Callable[[str], None]) -> None:
    runner = module.DiscoverRunner
    usual_build, usual_checks = runner.build_suite, runner.run_checks
    runs: list[object] = []

    def build_suite(self: Any, *arguments: Any, **named: Any) -> Any:
        # A later runner is the doing of a test.
        if not runs:
            runs.append(self)
            before_loading()
            self.parallel, self.interactive, self.pdb = 1, False, False
            if getattr(self, "shuffle", False) is None:
                self.shuffle = RANDOM_ORDER_SEED
            _name_databases_by_worker()
        return usual_build(self, *arguments, **named)

    def run_checks(self: Any, *arguments: Any, **named: Any) -> Any:
        try:
            return usual_checks(self, *arguments, **named)
        except sys.modules["django.core.management"].CommandError as error:
            if self in runs:
                failed_to_load(f"Django's checks fail: {_first_problem(str(error))}")
            raise

    runner.build_suite, runner.run_checks = build_suite, run_checks


def _first_problem(report: str) -> str:
    lines = report.splitlines() or [""]
    return next((line for line in lines if ": (" in line), lines[0])


def _name_databases_by_worker() -> None:
    """Workers share a database server, and each makes and destroys its own test database there."""
    worker = os.environ.get("MUTBOX_WORKER", "0")
    for wrapper in sys.modules["django.db"].connections.all() if worker != "0" else ():
        if wrapper.vendor in ("postgresql", "mysql"):
            wrapper.settings_dict["TEST"]["NAME"] = f"{wrapper.creation._get_test_db_name()}_mutbox{worker}"
