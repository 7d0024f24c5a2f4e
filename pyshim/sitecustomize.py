"""Loads the switch with the interpreter, so that child processes follow MUTBOX_MUTANT too."""

import os
import sys

from mutbox_shim import boot


def _run_hidden_sitecustomize() -> None:
    """This file stands first on the path, and must not cost the environment its own."""
    here = os.path.dirname(__file__)
    path, this = sys.path[:], sys.modules.pop(__name__)
    sys.path[:] = [entry for entry in path if entry != here]
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, this)
        if here in path:
            sys.path.insert(path.index(here), here)


boot.start()
_run_hidden_sitecustomize()
