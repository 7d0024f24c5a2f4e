"""Spells the path of a test's temporary file, which no later run would find, as one in a new folder."""

from __future__ import annotations

import os
import pathlib
import tempfile

from mutbox_shim.explain.program import FOLDER
from mutbox_shim.explain.scenario import Code

MAX_BYTES = 600

_temporary, _project = os.path.join(tempfile.gettempdir(), ""), os.path.join(os.getcwd(), "")


def spell_temporary(value: object) -> Code | None:
    """A short file is written again with what it holds now."""
    if not (type(value) is str or issubclass(type(value), pathlib.Path)):
        return None
    path = str(value)
    if not path.startswith(_temporary) or (path.startswith(_project) and not _temporary.startswith(_project)):
        return None
    text, setup = FOLDER if os.path.isdir(path) else f"{FOLDER} / {os.path.basename(path)!r}", ""
    if os.path.isfile(path):
        with open(path, "rb") as file:
            setup = f"({text}).write_bytes({file.read(MAX_BYTES)!r})"
    return Code(f"str({text})" if type(value) is str else f"({text})" if "/" in text else text, setup=setup)
