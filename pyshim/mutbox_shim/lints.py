"""Lets a mutant compile where warnings are errors, so that the tests judge it and not the compiler's advice."""

from __future__ import annotations

import os
from _frozen_importlib_external import SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import TypeVar

    T = TypeVar("T")


def compile_leniently(path: object, compile_file: Callable[[], T]) -> T:
    """A warning that a filter makes an error comes as a SyntaxError. A real one comes again without the filter."""
    try:
        return compile_file()
    except SyntaxError:
        sources = os.environ.get("MUTBOX_SOURCES")
        if not (sources and os.path.abspath(str(path)).startswith(sources + os.sep)):
            raise
    import warnings

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return compile_file()


def install() -> None:
    strict_get_code = SourceFileLoader.get_code

    def get_code(importer: SourceFileLoader, fullname: str) -> CodeType | None:
        return compile_leniently(importer.path, lambda: strict_get_code(importer, fullname))

    SourceFileLoader.get_code = get_code  # type: ignore[assignment]
