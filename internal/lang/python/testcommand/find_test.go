package testcommand_test

import (
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mutbox/internal/lang/langtest"
	"mutbox/internal/lang/python"
	"mutbox/internal/lang/python/testcommand"
)

const (
	unitTest   = "import unittest\nclass T(unittest.TestCase):\n    def test_a(self): pass\n"
	djangoTest = "from django.test import TestCase\nclass T(TestCase):\n    def test_a(self): pass\n"
	pytestTest = "def test_a(): pass\n"
	script     = "from django.core.management import execute_from_command_line\n"
	settings   = "INSTALLED_APPS = []\n"
)

type files = map[string]string

// find returns the command's line, after its folder if that is not the root.
func find(t *testing.T, contents files, installed string, testsDirs ...string) string {
	t.Helper()
	options := langtest.Plant(t, "shop.py", contents)
	options.TestsDirs = testsDirs
	command := testcommand.Find(options, langtest.Scan(t, python.Language{}, options), func(module string) bool {
		return slices.Contains(strings.Fields(installed), module)
	})
	if !filepath.IsLocal(command.Dir) {
		t.Errorf("the tests start outside the project, in %q", command.Dir)
	}
	return strings.TrimPrefix(command.Dir+": "+command.Line("python"), ".: ")
}

func TestTheFilesSuggestACommand(t *testing.T) {
	t.Setenv("DJANGO_SETTINGS_MODULE", "elsewhere.settings")
	const configured = "[tool.pytest.ini_options]\n"
	for name, c := range map[string]struct {
		files           files
		installed, want string
	}{
		"no pytest":                {files{"test_a.py": unitTest, "pyproject.toml": configured}, "", "python -m unittest discover"},
		"pytest runs unittest too": {files{"test_a.py": unitTest}, "pytest", "python -m pytest"},
		"pytest would miss a file": {files{"test_a.py": unitTest, "tests.py": unitTest}, "pytest", "python -m unittest discover"},
		"pytest is missing":        {files{"test_a.py": unitTest, "test_b.py": pytestTest}, "", "python -m pytest"},
		"a folder that is no package": {
			files{"tests/test_a.py": unitTest, "examples/test_b.py": pytestTest}, "", `python -m unittest discover -s tests -t tests -p test\*.py`,
		},
		"inside a package": {
			files{"src/a/__init__.py": "", "src/a/t/__init__.py": "", "src/a/t/x_test.py": unitTest}, "", `python -m unittest discover -s src/a/t -t src -p \*_test.py`,
		},
		"out of discovery's reach": {files{"a/test_a.py": unitTest, "b/test_b.py": unitTest}, "", "python -m unittest a/test_a.py b/test_b.py"},
		"a script":                 {files{"test_a.py": unitTest, "run_tests.py": "import unittest"}, "", "python run_tests.py"},
		"manage.py":                {files{"tests.py": djangoTest, "manage.py": script}, "pytest", "python manage.py test"},
		"manage.py further down":   {files{"web/a/__init__.py": "", "web/a/tests.py": djangoTest, "web/manage.py": script}, "", "web: python manage.py test"},
		"Django without a package": {files{"tests/test_a.py": djangoTest, "manage.py": script}, "", "python manage.py test tests"},
		"runtests.py":              {files{"test_a.py": djangoTest, "manage.py": script, "runtests.py": script}, "pytest", "python runtests.py"},
		"settings among the tests": {
			files{"tests/__init__.py": "", "tests/test_a.py": djangoTest, "tests/settings.py": settings, "site/manage.py": script},
			"pytest pytest_django", "python -m django test --settings=tests.settings",
		},
		"pytest-django":      {files{"tests.py": djangoTest, "manage.py": script, "pyproject.toml": configured}, "pytest pytest_django", "python -m pytest"},
		"not installed here": {files{"tests.py": djangoTest, "manage.py": script, "pyproject.toml": configured}, "pytest", "python manage.py test"},
		"a conftest":         {files{"tests.py": djangoTest, "manage.py": script, "conftest.py": ""}, "pytest", "python -m pytest"},
		"exported settings": {
			files{"tests.py": djangoTest, "manage.py": script, "elsewhere/settings.py": settings}, "", "DJANGO_SETTINGS_MODULE=elsewhere.settings python manage.py test",
		},
	} {
		if got := find(t, c.files, c.installed); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
	chosen := files{"a/test_a.py": unitTest, "b/test_b.py": pytestTest, "Makefile": "test:\n\tpython -m unittest b"}
	if got, want := find(t, chosen, "", "a"), `python -m unittest discover -s a -t a -p test\*.py`; got != want {
		t.Errorf("--tests-dir: got %s, want %s", got, want)
	}
	chosen["a/test_other.py"] = unitTest
	if got, want := find(t, chosen, "", "a/test_a.py"), "python -m unittest a/test_a.py"; got != want {
		t.Errorf("--tests-dir with a file: got %s, want %s", got, want)
	}
}

var tasks = []struct{ file, text, want string }{
	{"Makefile", "PY ?= python3\nexport MODE = ci\ntest: lint unit # all\nlint:\n\tflake8\nunit:\n\t@$(PY) -W error -m unittest -v $(ARGS) 2>&1 | tee log\n", "MODE=ci python -W error -m unittest -v"},
	{"Makefile", "test:\r\n\tcd tests && PYTHONPATH=..:$$PYTHONPATH \\\r\n\t  uv run --with x python -m unittest test_*.py\r\n", "tests: PYTHONPATH=.. python -m unittest test_a.py"},
	{"Makefile", "test:\n\t./runtests.py a; ./runtests.py b\n", "(cd ./. && python ./runtests.py a) && (cd ./. && python ./runtests.py b)"},
	{"Makefile", "test:\n\tpython -m unittest $(shell ls)\n\tcd .. && python -m unittest\n\tpython -I -m unittest\n", "python -m pytest"},
	{"makefile", "test:\n\tpython3 -munittest\n", "python -m unittest"},
	{"Makefile", "A = $(A)$(A)$(A)\ntest: test\n\tpython -m unittest $(A)\n", "python -m pytest"},
	{
		"tox.ini", "[testenv]\nsetenv =\n  PYTHONWARNINGS = error\n  DB = {env:DB:lite}\n  pg: DB = pg\ncommands =\n  lint: flake8\n  {envbindir}/django-admin test \\\n    {posargs:tests}\n",
		"DB=lite python -m django test tests",
	},
	{"tox.ini", "[testenv]\ncommands = coverage run --source shop {toxinidir}/runtests.py --testrunner xml.Runner {posargs}\n", "python ./runtests.py"},
	{"tox.ini", "[testenv]\nchangedir = tests\ncommands = {envpython} -m unittest discover {toxinidir}/tests\n", "tests: python -m unittest discover ../tests"},
	{"tox.ini", "[testenv]\ncommands = pytest -v --cov tests -n auto --basetemp={envtmpdir} -m 'not slow' {posargs:tests/test_a.py}\n", "python -m pytest -m 'not slow' tests/test_a.py"},
	{"tox.ini", "[testenv]\ncommands = pytest --plugin shop.py tests\n", "python -m pytest"},
	{"tox.toml", `env_run_base.commands = [["python", "-m", "unittest", {replace = "posargs", default = ["-b"], extend = true}]]`, "python -m unittest -b"},
	{"pyproject.toml", "[tool.tox]\nlegacy_tox_ini = '''\n  [testenv]\n  deps = a\n  commands =\n    python -m unittest -f\n'''", "python -m unittest -f"},
	{"pyproject.toml", "[tool.hatch.envs.default]\nenv-vars.A = 'b c'\nscripts.test = 'python -m unittest {args:tests}'", "A='b c' python -m unittest tests"},
	{"pyproject.toml", "[tool.pdm.scripts]\ntest.composite = ['test', 'unit']\nunit.cmd = ['python', 'runtests.py']", "python runtests.py"},
	{"pyproject.toml", "[tool.poe.tasks]\ntest = {cmd = 'coverage run -m unittest -c', env = {A = 'b'}}", "A=b python -m unittest -c"},
	{"noxfile.py", "def lint(s):\n    s.run('python', 'runtests.py')\n\ndef tests(s):\n    s.run(\n        'python', \"-m\", 'unittest', *s.posargs\n    )", "python -m unittest"},
}

func withTask(file, text string) files {
	return files{"tests/test_a.py": unitTest, "runtests.py": "import unittest", file: text}
}

func TestATaskRunnerNamesTheCommand(t *testing.T) {
	for _, c := range tasks {
		if got := find(t, withTask(c.file, c.text), "pytest"); got != c.want {
			t.Errorf("%s:\n%s\ngot %s, want %s", c.file, c.text, got, c.want)
		}
	}
	forPytest := withTask("Makefile", "test:\n\tpython -m unittest")
	maps.Copy(forPytest, files{"tests/test_b.py": pytestTest})
	if got := find(t, forPytest, "pytest"); got != "python -m pytest" {
		t.Errorf("tests that unittest would miss: got %s", got)
	}
}

func TestADamagedTaskStillGivesACommand(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		c := tasks[random.IntN(len(tasks))]
		from := random.IntN(len(c.text))
		text := c.text[:from] + []string{"", "{", "$(", "'", " && ", ";", " ../", "\n"}[random.IntN(8)] + c.text[min(len(c.text), from+random.IntN(12)):]
		if got := find(t, withTask(c.file, text), "pytest"); !strings.Contains(got, "python ") {
			t.Errorf("%q: got %s", text, got)
		}
	}
}

func TestRunsUnittest(t *testing.T) {
	options := langtest.Plant(t, "shop.py", files{"manage.py": script, "all.py": "import unittest", "wraps.py": "import django\npytest.main()"})
	tree := langtest.Scan(t, python.Language{}, options)
	for command, want := range map[string]bool{
		"python3 -X dev -Wd -m unittest": true, "./manage.py test": true, "python all.py": true, "python -m all": true, "django-admin test": true,
		"python manage.py check": false, "python -E -m unittest": false, "python wraps.py": false, "python -m": false, "python -W": false, "make test": false,
	} {
		if testcommand.RunsUnittest(tree, "", strings.Fields(command)) != want {
			t.Errorf("%s: want %v", command, want)
		}
	}
}

func TestPytestsOwnTestPathsOutrankATask(t *testing.T) {
	project := files{
		"tox.ini":         "[testenv]\ncommands = pytest --doctest-modules -m quick {posargs: tests docs}\n",
		"tests/test_a.py": pytestTest, "docs/conftest.py": "import sybil\n", "pytest.ini": "[pytest]\ntestpaths = tests\n",
	}
	if got := find(t, project, "pytest"); got != "python -m pytest -m quick" {
		t.Error(got)
	}
}
