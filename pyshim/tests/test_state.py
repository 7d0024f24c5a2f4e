import sys

import pytest

from mutbox_shim.state import StateWatch

LIBRARY = """
    import functools, itertools, random

    FLAG, SEEN, TABLE = False, [], {"inner": {}}

    class Config:
        level = 0

    config = Config()
    config.name = "first"

    @functools.lru_cache
    def memo(x):
        return [x]

    def remember(x, into=[]):
        into.append(x)

    def counter():
        count = 0
        def bump():
            nonlocal count
            count += 1
        return bump

    bump = counter()
    ids, dice, squares = itertools.count(), random.Random(1), (n * n for n in range(9))
    next(squares)
"""


@pytest.mark.parametrize(
    ("action", "label"),
    [
        ("FLAG = True", "lib.FLAG"),
        ("del FLAG", "lib.FLAG"),
        ("SEEN.append(1)", "lib.SEEN"),
        ("TABLE['inner']['key'] = 1", "lib.TABLE.inner.key"),
        ("Config.level = 1", "lib.Config.level"),
        ("config.name = 'second'", "lib.config.name"),
        ("memo(1)", "lib.memo"),
        ("remember(1)", "lib.remember"),
        ("bump()", "lib.bump"),
        ("next(ids)", "lib.ids"),
        ("dice.random()", "lib.dice"),
        ("next(squares)", "lib.squares"),
        ("SEEN.append(1); SEEN.pop()", None),
        ("__warningregistry__ = {}", None),
    ],
)
def test_watch_names_what_is_left_changed_once(hooked, monkeypatch, action, label):
    project = hooked(LIBRARY)
    lib = project.load()
    monkeypatch.setitem(sys.modules, "lib", lib)
    watch = StateWatch(str(project.root))
    watch.start()
    exec(action, vars(lib))
    assert {change[: len(label or change)] for change in watch.changes()} == ({label} if label else set())
    assert watch.changes() == []
