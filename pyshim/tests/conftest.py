import importlib.util
from importlib.machinery import SourceFileLoader

import pytest
from shim_project import Project

from mutbox_shim.catalog import Catalog
from mutbox_shim.loader import Loader


class Hooked(Project):
    """A project that is loaded into this process, through the import hook."""

    def __init__(self, folder, files):
        super().__init__(folder, files)
        self.loader = Loader(Catalog(str(self.root), str(self.tools)))
        self.loader.install()

    def load(self, name="lib", importer=SourceFileLoader):
        path = str(self.root / f"{name}.py")
        module = importlib.util.module_from_spec(importlib.util.spec_from_loader(name, importer(name, path)))
        module.__spec__.loader.exec_module(module)
        return module


@pytest.fixture
def hooked(tmp_path, monkeypatch):
    monkeypatch.setattr(SourceFileLoader, "get_code", SourceFileLoader.get_code)  # takes the hook out afterwards
    return lambda lib, **others: Hooked(tmp_path, {"lib.py": lib, **{f"{k}.py": v for k, v in others.items()}})
