"""The adapter for unittest and Django, in a real server."""

import pytest
from shim_project import Project

LIBRARY = """
    def for_module():
        return 1
    def for_class():
        return 2
    def called():
        return 3
    def at_the_end():
        return 4
"""
TESTS = """
    import functools, sys, unittest
    import lib

    def setUpModule(): lib.for_module()

    class Shared(unittest.TestCase):
        @classmethod
        def setUpClass(cls): assert lib.for_class() == 2
        def tearDown(self): lib.at_the_end()
        def test_first(self): pass
        def test_second(self): pass

    class Outcomes(unittest.TestCase):
        @functools.cached_property
        def value(self): return lib.called()
        def test_remembering(self): self.assertEqual(self.value, 3)
        def test_subtests(self):
            with self.subTest(): self.skipTest("this part")
            with self.subTest(): self.assertEqual(lib.called(), 3)
        @unittest.expectedFailure
        def test_expected(self): self.assertIsNone(lib.called())
        def test_nested(self):
            result = unittest.TestResult()
            unittest.TestSuite([unittest.FunctionTestCase(lambda: 1 / 0)]).run(result)
            self.assertEqual(len(result.errors), 1)

    class OwnInit(unittest.TestCase):
        def __init__(self, name):
            super().__init__(name)
            self.seen = []
        def test_collecting(self):
            self.seen.append(lib.called())
            self.assertEqual(self.seen, [3])

    class Skipped(unittest.TestCase):
        @classmethod
        def setUpClass(cls): raise unittest.SkipTest("no printer")
        def test_skipped(self): pass
        def test_skipped_too(self): pass
"""
OTHER_TESTS = """
    import sys, unittest

    class Other(unittest.TestCase):
        def test_alone(self): self.assertNotIn("test_lib", sys.modules)
"""


def function_at(line):
    return {"first": line, "header": line, "body": line + 1, "last": line + 1, "classes": []}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    files = {"lib.py": LIBRARY, "test_lib.py": TESTS, "test_other.py": OTHER_TESTS}
    project = Project(tmp_path_factory.mktemp("unittest"), files, unittest=["-m", "unittest"])
    with project.serve("fresh") as project.fresh:
        project.baseline = project.fresh(describe=True, trace=True, keep_going=True)
        project.ids = project.baseline.ids
        with project.serve("warm") as project.warm:
            yield project


def trace_of(report, name):
    return next(trace for trace in report.events("trace") if trace["test"] == report.ids[name])


def test_outcomes(project):
    outcomes = {name: project.baseline.outcomes[test] for name, test in project.ids.items()}
    unusual = {name: outcome for name, outcome in outcomes.items() if outcome != "passed"}
    skipped = dict.fromkeys(("test_skipped", "test_skipped_too"), "skipped")
    assert unusual == {"test_expected": "xfailed", "test_alone": "failed", **skipped}
    assert [skip["message"] for skip in project.baseline.events("skip")] == ["no printer"] * 2


@pytest.mark.parametrize("name", ["test_first", "test_second"])
def test_each_test_gets_the_lines_of_its_class_and_module(project, name):
    trace = trace_of(project.baseline, name)
    assert (set(trace["lines"]), trace["teardown"], trace["state"], trace["written"]) == ({2, 4}, [8], [], [])


def test_the_check_of_reach_does_too(project):
    tests = [project.ids["test_first"], project.ids["test_second"]]
    assert project.fresh(watch=[[[6, 6]], [[4, 4]]], tests=tests).lines("reach") == [f"{test} 1" for test in tests]


@pytest.mark.parametrize(
    ("old", "line", "killer", "passing"),
    [
        ("3", 5, "test_remembering", "passed"),
        ("3", 5, "test_collecting", "passed"),
        ("3", 5, "test_subtests", "passed"),
        ("3", 5, "test_expected", "xfailed"),
        ("2", 3, "test_second", "passed"),
    ],
)
def test_a_test_follows_the_switch_in_one_process(project, old, line, killer, passing):
    on = {"mutant": project.mutate(old, "None"), "function": function_at(line)}
    report = project.warm(**on, tests=[project.ids[killer]], then=[{"after": "failed"}, {**on, "after": "passed"}])
    assert report.steps == [["failed"], [passing], ["failed"]]


def test_a_fresh_child_imports_only_the_files_that_it_needs(project):
    alone = project.ids["test_alone"]
    assert project.fresh(tests=[alone], files=["test_other.py"]).outcomes == {alone: "passed"}


def test_a_failed_import_is_no_missing_test(project):
    report = project.fresh(mutant=project.mutate("def called", "1 / 0\ndef called"), tests=[project.ids["test_first"]])
    assert report.events("fail") == [{"test": "", "message": "test_lib: ZeroDivisionError: division by zero"}]


def test_a_suite_with_its_own_way_to_run_is_not_taken_apart(tmp_path):
    tests = """
        import unittest
        class Wrapping(unittest.TestSuite):
            def run(self, result): return super().run(result)
        def load_tests(*_): return Wrapping([unittest.FunctionTestCase(print)])
    """
    with Project(tmp_path, {"lib.py": "", "test_lib.py": tests}, unittest=["-m", "unittest"]).serve("fresh") as ask:
        assert ask().events("unswitchable") == ["whole: a Wrapping runs tests in its own way"]


def test_a_script_in_scope_is_known_to_miss_the_switch(tmp_path):
    script = "import unittest\nclass T(unittest.TestCase):\n def test_a(self): pass\nunittest.main()"
    with Project(tmp_path, {"lib.py": script}, unittest=["lib.py"]).serve("fresh") as ask:
        assert ask(trace=True).events("load") == [[0]]


MODELS = "from django.db import models\nclass Item(models.Model): id = models.AutoField(primary_key=True)"
DJANGO_TESTS = """
    from django.contrib.contenttypes.models import ContentType
    from django.db import connection
    from django.test import TestCase, TransactionTestCase
    from lib.models import Item

    class Rolled(TestCase):
        def test_rolled_back(self):
            Item.objects.create()
            self.assertEqual(Item.objects.count(), 2)
            self.assertTrue(ContentType.objects.filter(id=ContentType.objects.get_for_model(Item).id).exists())

    class Flushed(TransactionTestCase):
        def test_flushing(self): self.assertEqual(Item.objects.count(), 1)
"""
DJANGO_SCRIPT = """
    import django, sys
    from django.conf import settings
    from django.test.runner import DiscoverRunner

    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": "db", "TEST": {"NAME": sys.argv[1]}}
    settings.configure(INSTALLED_APPS=["django.contrib.contenttypes", "lib"], DATABASES={"default": database})
    django.setup()

    class Runner(DiscoverRunner):
        def setup_databases(self, **options):
            made = super().setup_databases(**options)
            sys.modules["lib.models"].Item.objects.create()
            with open("made", "a") as file: file.write("x")
            return made

    sys.exit(Runner(parallel=2, verbosity=0).run_tests([]))
"""


@pytest.mark.parametrize("database", [":memory:", "test.db"])
def test_django_makes_its_database_once_and_no_test_finds_it_flushed_by_a_later_one(tmp_path, database):
    pytest.importorskip("django")
    files = {"lib/models.py": MODELS, "lib/__init__.py": "", "test_lib.py": DJANGO_TESTS, "run.py": DJANGO_SCRIPT}
    project = Project(tmp_path, files, unittest=["run.py", database])
    with project.serve("fresh") as ask:
        baseline = ask(describe=True, trace=True, keep_going=True)
    rolled, flushing = baseline.ids["test_rolled_back"], baseline.ids["test_flushing"]
    assert [trace_of(baseline, "test_rolled_back")[key] for key in ("left", "state", "written")] == [[], [], []]
    assert "the database default" in trace_of(baseline, "test_flushing")["left"]
    with project.serve("warm") as ask:
        report = ask(tests=[flushing, rolled, flushing], then=[{"tests": [rolled]}])
        assert report.steps == [["passed"] * 3, ["passed"]]
        assert ask(tests=[rolled]).outcomes == {rolled: "passed"}
    assert (project.root / "made").read_text() == "xx"


MIGRATION = """
    from django.db import migrations, models

    def add(apps, editor):
        with open("applied", "a") as file: file.write("x")
        {}
        apps.get_model("lib", "Item").objects.create(id=FIRST)

    class Migration(migrations.Migration):
        key = ("id", models.AutoField(primary_key=True))
        operations = [migrations.CreateModel("Item", [key]), migrations.RunPython(add)]
"""


@pytest.mark.parametrize(
    ("source", "with_mutant", "applied"), [("FIRST = 7", "failed", "x"), ("from lib import FIRST", "passed", "xx")]
)
def test_migrations_are_applied_again_only_if_the_mutant_could_change_them(tmp_path, source, with_mutant, applied):
    pytest.importorskip("django")
    tests = """
        from django.test import TestCase
        from lib import FIRST, models
        class T(TestCase):
            def test_first(self): models.Item.objects.get(id=FIRST)
    """
    files = {"lib/__init__.py": "FIRST = 7", "lib/models.py": MODELS, "test_lib.py": tests}
    files["run.py"] = DJANGO_SCRIPT.replace(
        "django.setup()", "settings.MIGRATION_MODULES = {'lib': 'steps'}; django.setup()"
    )
    files |= {"steps/__init__.py": "", "steps/0001_initial.py": MIGRATION.format(source)}
    project = Project(tmp_path, files, unittest=["run.py", ":memory:"])
    with project.serve("fresh") as ask:
        test, mutant = ask(describe=True).ids["test_first"], project.mutate("7", "5")
        (project.root / "applied").unlink()
        outcomes = [ask(tests=[test], mutant=on, keep_going=True).outcomes[test] for on in ("", mutant, "", mutant)]
        assert outcomes == ["passed", with_mutant] * 2
        assert (project.root / "applied").read_text() == applied
        ask(tests=[test], written=True)
        assert (project.root / "applied").read_text() == applied + "x"
