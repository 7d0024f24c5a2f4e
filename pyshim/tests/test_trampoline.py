import gc
import textwrap
from importlib.machinery import SourceFileLoader

import pytest

from mutbox_shim.functions import UnswitchableError
from mutbox_shim.survey import survey
from mutbox_shim.trampoline import Trampoline

LIBRARY = """
    import functools

    LIMIT = 100

    def plain(x):
        return x + 1

    alias = plain

    def doubled(function):
        @functools.wraps(function)
        def wrapper(*arguments):
            return 2 * function(*arguments)
        return wrapper

    @doubled
    def decorated(x):
        return x + 2

    class Base:
        def size(self):
            return 10

    class Outer:
        class Child(Base):
            __secret = 3

            def size(self):
                return super().size() + self.__secret

            @property
            def name(self):
                return "é" + "child"

    def adder(n):
        def add(x):
            return x + n
        return add

    add_five = adder(5)

    def countdown(n):
        yield n
        yield n - 1

    def paused():
        yield 20
        yield 21

    waiting = paused()

    def defaults(a, b=30, c=31, *, d=32, e=LIMIT):
        return a, b, c, d, e

    def copied():
        return 40

    copied.__code__ = copied.__code__.replace(co_name="copy")

    if LIMIT:
        def conditional():
            return (50 +
                    51)

    def sorter():
        return lambda x: -x

    key = sorter()

    TABLE = {"é": lambda: 60,
             "same": lambda: 60.0,
             "maker": lambda n:
                 lambda: n * 61}
    TWINS = lambda: 63, lambda: 64
    made = TABLE["maker"](1)

    class Priced:
        __rate = 2
        price = lambda self: self.__rate * 62
"""


@pytest.fixture(autouse=True)
def small_heap():
    """The trampoline looks at every object that is not frozen."""
    gc.freeze()
    yield
    gc.unfreeze()


def redirect(project, old, new, *, in_defaults=False, **changes):
    mutant, line = project.loader.catalog.mutant(project.mutate(old, new)), project.line(old.split("\n")[0])
    outline = survey(project.loader)["files"][0]
    functions = outline["functions"] + outline["tables"]
    function = next((f | changes for f in functions if f["first"] <= line <= f["last"]), None)
    trampoline = Trampoline(project.loader)
    trampoline.redirect(mutant, function, in_defaults=in_defaults)
    return trampoline


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("old", "new", "call", "before", "after"),
    [
        ("x + 1", "x - 1", "alias(5)", 6, 4),
        ("x + 1", "(x\n - 1)", "plain(5)", 6, 4),
        ("x + 2", "x - 2", "decorated(5)", 14, 6),
        ("2 * function", "3 * function", "decorated(5)", 14, 21),
        ("() + self", "() - self", "Outer.Child().size()", 13, 7),
        ("super().size() + ", "", "Outer.Child().size()", 13, 3),
        ('"child"', '"ü"', "Outer.Child().name", "échild", "éü"),
        ("x + n", "x - n", "add_five(1), adder(2)(1)", (6, 3), (-4, -1)),
        ("n - 1", "n + 1", "list(countdown(3))", [3, 2], [3, 4]),
        ("50 +", "50 -", "conditional()", 101, -1),
        ("-x", "+x", "key(1)", -1, 1),
        ("60,", "6,", "TABLE['é'](), TABLE['same']()", (60, 60.0), (6, 60.0)),
        ("n * 61", "n + 61", "made(), TABLE['maker'](2)()", (61, 122), (62, 63)),
        ("* 62", "+ 62", "Priced().price()", 124, 64),
        ("30", "0", "defaults(1)", (1, 30, 31, 32, 100), (1, 0, 31, 32, 100)),
        ("31", "-1", "defaults(1)", (1, 30, 31, 32, 100), (1, 30, -1, 32, 100)),
        ("32", "None", "defaults(1)", (1, 30, 31, 32, 100), (1, 30, 31, None, 100)),
    ],
)
def test_live_function_follows_the_toggle(hooked, line_end, old, new, call, before, after):
    project = hooked(textwrap.dedent(LIBRARY).lstrip().replace("\n", line_end))
    names = vars(project.load())
    known = set(names)
    assert eval(call, names) == before
    trampoline = redirect(project, old, new, in_defaults=call.startswith("defaults"))
    for expected in (after, before, after):
        assert eval(call, names) == expected
        trampoline.toggle()
    assert set(names) == known


def test_mutant_keeps_its_line_numbers_and_adds_no_frame(hooked):
    project = hooked(LIBRARY)
    lib = project.load()
    redirect(project, "return 10", "return 1 / 0")
    with pytest.raises(ZeroDivisionError) as raised:
        lib.Base().size()
    assert [entry.lineno + 1 for entry in raised.traceback[1:]] == [project.line("return 10")]


@pytest.mark.parametrize(
    ("old", "new", "options", "reason"),
    [
        ("100", "101", {}, "its module is loaded already"),
        ("21", "22", {}, "suspended or was copied"),
        ("40", "41", {}, "suspended or was copied"),
        ("x + 1", "x", {"first": 2}, "was not compiled"),
        ("lambda x: -x", "None", {}, "which closures exist"),
        ("lambda: 60.0", "None", {}, "which lambdas exist"),
        ("63", "64", {}, "its module is loaded already"),
        ("x + n", "x", {}, "a closure's variables"),
        ("return x + 1", "yield x", {}, "a function's kind"),
        ("e=LIMIT", "e=-LIMIT", {"in_defaults": True}, "no literal"),
        ("30", "int()", {"in_defaults": True}, "no literal"),
        ("x + 1", "x +", {}, "does not compile alone"),
        ("x + 1", "x is 1", {}, "does not compile alone"),
        ("def plain", "def other", {}, "another name"),
    ],
)
def test_unswitchable_mutant_says_why_and_changes_nothing(hooked, old, new, options, reason):
    project = hooked(LIBRARY)
    lib = project.load()
    with pytest.raises(UnswitchableError, match=reason):
        redirect(project, old, new, **options)
    assert (lib.plain(1), lib.add_five(1), lib.key(1)) == (2, 6, -1)


def test_module_of_another_import_hook_is_unswitchable(hooked):
    project = hooked(LIBRARY)
    project.load(importer=type("Rewriter", (SourceFileLoader,), {}))
    with pytest.raises(UnswitchableError, match="loaded already"):
        redirect(project, "x + 1", "x")
