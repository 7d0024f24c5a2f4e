"""Spots the ways in which tests see the project's files, and not the switch."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from mutbox_shim.catalog import Catalog

# Audit events that start a program, with the places of its arguments and its environment.
SPAWNS = {"subprocess.Popen": (1, 3), "os.posix_spawn": (1, 2), "os.exec": (1, 2), "os.system": (0, None)}
# These read source to compile it or to word a message, and only pass it on.
COURIERS = frozenset({"linecache", "tokenize", "inspect", "pathlib", "pkgutil", "codecs", "shutil"})
BYSTANDERS = frozenset(
    {"importlib", "_frozen_importlib", "_frozen_importlib_external", "mutbox_shim", "_pytest", "hypothesis"}
    | {"traceback", "warnings", "_py_warnings", "doctest", "logging", "asyncio", "tracemalloc", "pdb", "bdb"}
)
# A module's loader reads for whoever asks it to.
LOADER_READS = frozenset({"get_data", "get_source"})
STACK_READERS = frozenset({"getframeinfo", "getouterframes", "getinnerframes"})


def reads_as_text(frame: FrameType | None) -> bool:
    """Whether the caller who opens a source file may care for what it says."""
    while frame:
        module = str(frame.f_globals.get("__name__"))
        package = module.partition(".")[0]
        if module.startswith("importlib.resources"):
            return True
        if not ("importlib" in package and frame.f_code.co_name in LOADER_READS):
            if package in BYSTANDERS or frame.f_code.co_name in STACK_READERS:
                return False
            if package not in COURIERS:
                return True
        frame = frame.f_back
    return False


def loses_switch(event: str, arguments: tuple[Any, ...], catalog: Catalog) -> bool:
    """Whether a program that may run the project starts without the shim."""
    command_at, environment_at = SPAWNS[event]
    command = arguments[command_at]
    parts = command if isinstance(command, (list, tuple)) else [command]
    words = " ".join(os.fsdecode(part) for part in parts if isinstance(part, (str, bytes, os.PathLike))).split()
    folder = arguments[2] if event == "subprocess.Popen" else None
    if any(_is_script(os.path.join(os.fsdecode(folder or ""), word), catalog.root) for word in words):
        return True
    if not any(_may_run_project(word, catalog.root) for word in words):
        return False
    given = None if environment_at is None else arguments[environment_at]
    environment = {os.fsdecode(k): os.fsdecode(v) for k, v in (os.environ if given is None else given).items()}
    kept = "MUTBOX_TRACE" in environment and "MUTBOX_ROOT" in environment
    return not kept or f"{catalog.tools}/switch" not in environment.get("PYTHONPATH", "") or _isolates(words)


def _is_script(path: str, root: str) -> bool:
    """A shell script or a makefile gives its programs what environment it likes, where no hook can see it."""
    if path.endswith((".sh", ".bash")) or os.path.basename(path) == "make":
        return True
    try:
        if not (os.path.isfile(path) and os.path.abspath(path).startswith(root + "/")) or path.endswith(".py"):
            return False
        with open(path, "rb") as file:
            first_line = file.readline(200)
    except OSError:
        return False
    return first_line.startswith(b"#!") and b"python" not in first_line


def _may_run_project(word: str, root: str) -> bool:
    name = word.rpartition("/")[2]
    if "python" in name or name.endswith(".py") or word.startswith((root, "./")):
        return True
    return bool(name) and sys.prefix != sys.base_prefix and os.path.isfile(f"{sys.prefix}/bin/{name}")


def _isolates(words: list[str]) -> bool:
    """Whether python is told to ignore its environment or to skip site, or env is told to drop variables."""
    for index, word in enumerate(words):
        name = word.rpartition("/")[2]
        letters = "IES" if "python" in name else "iu" if name == "env" else ""
        options = iter(words[index + 1 :] if letters else ())
        for option in options:
            if not option.startswith("-") or option in ("-c", "-m"):
                break
            if option in ("-W", "-X"):
                next(options, None)  # its value
            elif not option.startswith(("--", "-W", "-X")) and any(letter in option for letter in letters):
                return True
    return any(word.startswith("PYTHONPATH=") for word in words)
