"""What a process does at start-up, by its environment."""

from __future__ import annotations

import os

from mutbox_shim.catalog import Catalog
from mutbox_shim.loader import Loader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mutbox_shim.server import Server

server: Server | None = None


def start() -> None:
    if "MUTBOX_ROOT" in os.environ:
        _start_switch(os.environ["MUTBOX_ROOT"])
    # pytest loads its adapter as a plugin, and unittest has no such thing.
    if os.environ.pop("MUTBOX_UNITTEST", None):
        from mutbox_shim.for_unittest.session import Session

        Session(server).install()
    elif "MUTBOX_SOURCES" in os.environ and "MUTBOX_ROOT" not in os.environ:
        from mutbox_shim import command

        command.start()


def _start_switch(root: str) -> None:
    global server  # an adapter picks it up from here
    tools = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    loader = Loader(Catalog(root, tools))
    loader.install()
    role = os.environ.pop("MUTBOX_SERVE", None)
    if role:
        from mutbox_shim import buildcache

        buildcache.start(loader.catalog.root, tools)
        from mutbox_shim.server import Server

        server = Server(loader, fresh=role == "fresh")
    elif mutant := os.environ.get("MUTBOX_MUTANT"):
        loader.mutant = loader.catalog.mutant(mutant)
    elif trace := os.environ.get("MUTBOX_TRACE"):
        from mutbox_shim.tracing import Tracer

        Tracer(loader, trace, in_child=True).start()
