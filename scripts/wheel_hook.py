"""Puts the mutbox program into the wheel, as its one script."""

import os
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ProgramHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # A release gives a program that it has built for another platform.
        program, platform = os.environ.get("WHEEL_PROGRAM"), os.environ.get("WHEEL_PLATFORM")
        if not program:
            self.scratch = tempfile.TemporaryDirectory()
            program = str(Path(self.scratch.name, "mutbox"))
            subprocess.run([Path(self.root, "scripts", "build"), program], check=True)
        platform = platform or sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(pure_python=False, tag=f"py3-none-{platform}", shared_scripts={program: "mutbox"})
