"""The import hook: it compiles the active mutant in memory, and remembers the code that was loaded."""

from __future__ import annotations

from _frozen_importlib_external import SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from types import CodeType

    from mutbox_shim.catalog import Catalog, Mutant


class Loader:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.mutant: Mutant | None = None
        self.loaded: dict[int, list[CodeType]] = {}
        # Files that another import hook compiles in its own way, so that a function of theirs cannot be compiled alone.
        self.transformed: set[int] = set()
        self.before_load: Callable[[], object] | None = None
        # A quicker way from a module's own code to the mutant's, which may decline.
        self.graft: Callable[[CodeType], CodeType | None] | None = None

    def install(self) -> None:
        """Hooks the loader, not the finder: runpy and spec_from_file_location pass through it too."""
        plain_get_code = SourceFileLoader.get_code

        def get_code(importer: SourceFileLoader, fullname: str) -> CodeType | None:
            file = self.catalog.index_of(str(importer.path))
            if file is None:
                return plain_get_code(importer, fullname)
            if self.before_load:
                self.before_load()
            code: CodeType | None = None
            if self.mutant and self.mutant.file == file:
                if self.graft and type(importer) is SourceFileLoader and (code := plain_get_code(importer, fullname)):
                    code = self.graft(code)
                code = code or importer.source_to_code(self.mutant.source, importer.path)
            else:
                code = plain_get_code(importer, fullname)
            if code is not None:
                self.loaded.setdefault(file, []).append(code)
            if type(importer) is not SourceFileLoader:
                self.transformed.add(file)
            return code

        SourceFileLoader.get_code = get_code  # type: ignore[assignment]


def walk(code: CodeType) -> Iterator[CodeType]:
    """The code and all that is nested in it, outermost first."""
    yield code
    for constant in code.co_consts:
        if type(constant) is type(code):
            yield from walk(constant)
