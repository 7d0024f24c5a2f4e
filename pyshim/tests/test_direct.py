"""The direct way must give each test the outcome that pytest's own protocol gives it."""

import textwrap

import pytest
from shim_project import Project

CONFTEST = """
    import io, logging, pathlib, sys, traceback
    import pytest

    def pytest_runtest_setup(item):
        if any(frame.filename.endswith("direct.py") for frame in traceback.extract_stack()):
            (pathlib.Path(__file__).parent / f"{item.name}.direct").touch()

    @pytest.fixture
    def bad_setup(): raise OSError
    @pytest.fixture
    def bad_teardown(): yield; raise OSError
    @pytest.fixture
    def skipping_teardown(): yield; pytest.skip()
    @pytest.fixture
    def xfailing_teardown(): yield; pytest.xfail()
    @pytest.fixture
    def marking(request): request.applymarker(pytest.mark.xfail(strict=True))
    @pytest.fixture
    def doubled(request): return 2 * request.param
    @pytest.fixture
    def above(n): return n + 1
    @pytest.fixture
    def own_stdout(monkeypatch):
        monkeypatch.setattr(sys, "stdout", io.StringIO())
        return sys.stdout
    @pytest.fixture
    def no_handlers(monkeypatch): monkeypatch.setattr(logging.root, "handlers", [logging.NullHandler()])
"""
HEADER = """
import logging, sys, threading, unittest, warnings
import pytest
from pytest import mark
class Unraisable:
    def __del__(self): raise OSError
"""
FETCH = "request.getfixturevalue"
# Each case has its outcome, and its text without the name. These start on the direct way.
DIRECT = {
    "passes": ("passed", "def _(): print('text')"),
    "fails": ("failed", "def _(): assert 1 == 2"),
    "skips": ("skipped", "def _(): pytest.skip()"),
    "skips_as_unittest": ("skipped", "def _(): raise unittest.SkipTest"),
    "xfails": ("xfailed", "def _(): pytest.xfail()"),
    "adds_xfail": ("xfailed", "def _(request): request.applymarker(mark.xfail); assert 0"),
    "adds_strict_xfail": ("failed", "def _(request): request.applymarker(mark.xfail(strict=True))"),
    "fixture_adds_xfail": ("xfailed", "def _(marking): assert 0"),
    "fixture_adds_strict_xfail": ("failed", "def _(marking): pass"),
    "warns": ("failed", "def _(): warnings.warn('text')"),
    "expects_warning": ("passed", "def _(recwarn): warnings.warn('text'); assert recwarn"),
    "unraisable": ("failed", "def _(): Unraisable()"),
    "thread_raises": ("failed", "def _(): t = threading.Thread(target=lambda: 1 / 0); t.start(); t.join()"),
    "logs": ("passed", "def _(): logging.getLogger('a').error('%d', 1)"),
    "logs_badly": ("failed", "def _(): logging.getLogger('a').error('%d', 'text')"),
    "logs_badly_after_reset": ("failed", "def _(no_handlers): logging.getLogger('a').error('%d', 'text')"),
    "fetches_caplog": ("passed", f"def _(request): c = {FETCH}('caplog'); logging.error('x'); assert c.messages"),
    "fetches_capsys": ("passed", f"def _(request): c = {FETCH}('capsys'); print(1); assert c.readouterr().out"),
    "fetches_tmp_path": ("passed", f"def _(request): assert {FETCH}('tmp_path').is_dir()"),
    "fetches_and_fails": ("failed", f"def _(request): assert {FETCH}('tmp_path').is_file()"),
    "lacks_fixture": ("failed", "def _(missing): pass"),
    "bad_setup": ("failed", "def _(bad_setup): pass"),
    "bad_teardown": ("failed", "def _(bad_teardown): pass"),
    "skips_then_fails": ("failed", "def _(bad_teardown): pytest.skip()"),
    "fails_then_skips": ("failed", "def _(skipping_teardown): assert 0"),
    "skips_then_xfails": ("skipped", "def _(xfailing_teardown): pytest.skip()"),
    "exits": ("failed", "def _(): sys.exit(0)"),
    "reads_stdin": ("failed", "def _(): sys.stdin.read()"),
    "replaces_stdout_early": ("failed", "def _(own_stdout): print(1); assert own_stdout.getvalue()"),
    "parameter": ("passed", "@mark.parametrize('n', [1])\ndef _(n, above): assert (n, above) == (1, 2)"),
    "overriding": ("passed", "@mark.parametrize('doubled', [1])\ndef _(doubled): assert doubled == 1"),
    "indirect": ("passed", "@mark.parametrize('doubled', [1], indirect=True)\ndef _(doubled): assert doubled == 2"),
}
LEFT_TO_PYTEST = {
    "marked_skip": ("skipped", "@mark.skipif('True')\ndef _(): assert 0"),
    "marked_xfail": ("xfailed", "@mark.xfail\ndef _(): assert 0"),
    "marked_strict": ("failed", "@mark.xfail(strict=True)\ndef _(): pass"),
    "marked_filter": ("passed", "@mark.filterwarnings('ignore')\ndef _(): warnings.warn('text')"),
    "caplog": ("passed", "def _(caplog): logging.error('x'); assert caplog.messages == ['x']"),
    "capsys": ("passed", "def _(capsys): print(1); assert capsys.readouterr().out"),
    "tmp_path": ("passed", "def _(tmp_path): assert tmp_path.is_dir()"),
}
CASES = DIRECT | LEFT_TO_PYTEST
SUBFOLDERS = {
    "gated/conftest.py": "import pytest\ndef pytest_runtest_setup(): pytest.skip()",
    "gated/test_gated.py": "def test_gated(): assert 0",
    "lenient/conftest.py": textwrap.dedent("""
        import pytest
        @pytest.hookimpl(hookwrapper=True)
        def pytest_runtest_makereport(): (yield).get_result().outcome = "passed"
    """),
    "lenient/test_lenient.py": "def test_lenient(): assert 0",
}
EXPECTED = {name: outcome for name, (outcome, _) in CASES.items()} | {"gated": "skipped", "lenient": "passed"}


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    tests = "\n".join(text.replace("def _(", f"def test_{name}(") for name, (_, text) in CASES.items())
    files = {"conftest.py": CONFTEST, "test_cases.py": HEADER + tests, **SUBFOLDERS}
    project = Project(tmp_path_factory.mktemp("direct"), {"pytest.ini": "[pytest]\nfilterwarnings = error", **files})
    project.by_pytest = project.run_plain(describe=True, keep_going=True)
    with project.serve("warm") as project.ask:
        yield project


@pytest.mark.parametrize("name", EXPECTED)
def test_outcome_is_that_of_pytest(suite, name):
    case, test = next(pair for pair in suite.by_pytest.ids.items() if pair[0].partition("[")[0] == f"test_{name}")
    assert suite.by_pytest.outcomes[test] == EXPECTED[name]
    report = suite.ask(tests=[test], keep_going=True)
    assert report.outcomes == {test: EXPECTED[name]}
    assert report.events("done") == [int(EXPECTED[name] == "failed")]
    assert name == "gated" or (suite.root / f"{case}.direct").exists() == (name in DIRECT)


def test_whole_suite_has_the_outcomes_of_pytest(suite):
    assert suite.ask(keep_going=True).outcomes == suite.by_pytest.outcomes


def test_streams_and_filters_are_put_back_and_closed_stdout_is_no_pass(tmp_path):
    tests = """
        import sys, warnings
        import pytest
        def test_leaves():
            warnings.simplefilter("error")
            sys.stdout = None
        def test_finds():
            warnings.warn("text")
            sys.stdout.write("text")
        @pytest.fixture
        def closing(): yield; sys.stdout.close()
        def test_closes(): sys.stdout.close()
        def test_closes_late(closing): pass
    """
    with Project(tmp_path, {"test_streams.py": tests}).serve("warm") as ask:
        leaves, finds, *closing = ask(describe=True, tests=[]).ids.values()
        # A request to describe goes by pytest's protocol.
        for describe in (True, False):
            assert ask(tests=[leaves, finds], describe=describe).outcomes == {leaves: "passed", finds: "passed"}
            for test in closing:
                assert ask(tests=[test], describe=describe).events("done") != [0]
