"""Spells the path of a test's temporary file, which no later run would find, as one in a new folder."""

from __future__ import annotations

import os
import pathlib
import tempfile
from typing import Any

from mutbox_shim.explain.program import FOLDER
from mutbox_shim.explain.scenario import Code

MAX_BYTES = 600

_temporary, _project = os.path.join(tempfile.gettempdir(), ""), os.path.join(os.getcwd(), "")


def spell_temporary(value: object) -> Code | None:
    """A short file is written again with what it holds now."""
    if not _is_temporary(value):
        return None
    path = str(value)
    text, setup = FOLDER if os.path.isdir(path) else f"{FOLDER} / {os.path.basename(path)!r}", ""
    if os.path.isfile(path):
        with open(path, "rb") as file:
            setup = f"({text}).write_bytes({file.read(MAX_BYTES)!r})"
    return Code(f"str({text})" if type(value) is str else f"({text})" if "/" in text else text, setup=setup)


def holds_temporary(value: Any) -> bool:
    """Looks through a value that is short enough for a literal."""
    if type(value) in (list, tuple, set, dict):
        return any(map(holds_temporary, value.items() if type(value) is dict else value))
    return _is_temporary(value)


def _is_temporary(value: object) -> bool:
    if not (type(value) is str or issubclass(type(value), pathlib.Path)):
        return False
    path = str(value)
    return path.startswith(_temporary) and (not path.startswith(_project) or _temporary.startswith(_project))
