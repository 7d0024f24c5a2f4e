package python

import (
	"testing"

	"mutbox/internal/lang/langtest"
	"mutbox/internal/testkit"
)

func TestProductionCode(t *testing.T) {
	pyproject := func(text string) map[string]string { return map[string]string{"pyproject.toml": text} }
	const testpaths = "[tool.pytest.ini_options]\ntestpaths = "
	cases := map[string]struct {
		code, others, roots string
		contents            map[string]string
	}{
		"src layout": {
			code:   "src/shop/__init__.py src/shop/testing.py src/shop/setup.py src/shop/docs/render.py src/single.py src/build/x.py",
			others: "tests/helper.py docs/conf.py setup.py noxfile.py conftest.py release.py src/shop/_version.py src/shop/a.pyi", roots: "src",
		},
		"flat layout": {
			code: "shop/__init__.py shop/cart.py app.py",
			others: `manage.py test_app.py app_test.py Tests/x.py test/x.py examples/a.py benchmarks/b.py bench/b.py build/lib/shop/cart.py dist/x.py
				scripts/release.py .github/x.py shop/tests.py shop/_vendor/six.py shop/api_pb2.py shop/migrations/0001_initial.py
				shop/migrations/__init__.py db/env.py db/script.py.mako db/versions/a1.py`, roots: ".",
		},
		"what only serves the tests or the docs": {
			code: "shop/__init__.py shop/conf.py shop/stubs/a.py shop/fixtures.py", roots: ".",
			others: "conf.py fuzz/parse.py fuzz_cart.py mocks/__init__.py stubs/a.py manual/source/conf.py manual/source/index.rst manual/source/ext/a.py",
		},
		"a product with the same names": {
			code: "app.py conf.py fuzz/__init__.py mocks.py", others: "tests/test_mocks.py", roots: ".",
			contents: map[string]string{"app.py": "import conf\nfrom fuzz.ratio import best\n"},
		},
		"single module":       {code: "oven.py", others: "README.md", roots: "."},
		"only scripts":        {code: "scripts/sync.py", others: "tests/test_sync.py", roots: "."},
		"tools as a package":  {code: "agent.py tools/__init__.py tools/search.py", roots: "."},
		"src as a package":    {code: "src/__init__.py src/a.py", roots: "."},
		"namespace package":   {code: "harbour/tides/depth.py", others: "harbour/tides/tests/boats.py harbour/tides/tests/conftest.py", roots: "."},
		"test support":        {code: "web/__init__.py web/test/client.py web/db/migrations/graph.py", others: "web/db/test/test_a.py web/db/test/helper.py", roots: "."},
		"named like a folder": {code: "bench/__init__.py", others: "docs/conf.py", roots: ".", contents: pyproject("[project]\nname = 'Bench'")},
		"several packages": {
			code: "libs/a/src/a/x.py libs/b/b/y.py", others: "libs/a/setup.py libs/a/docs/conf.py libs/b/setup.py examples/c/setup.py examples/c/c.py",
			roots: "libs/a/src libs/b",
		},
		"setuptools where":   {code: "lib/a/x.py", others: "other/y.py", roots: "lib", contents: pyproject("[tool.setuptools.packages.find]\nwhere = ['lib']")},
		"setuptools include": {code: "a/b/x.py", others: "c/y.py", roots: ".", contents: pyproject("\ufeff[tool.setuptools.packages.find]\r\ninclude = ['a.*']\r\n")},
		"setuptools lists": {
			code: "a/x.py m.py", others: "n.py docs/conf.py tests/h.py", roots: ".",
			contents: pyproject("[tool.setuptools]\npackages = ['a', 'docs', 'tests']\npy-modules = ['m']"),
		},
		"found beside listed": {code: "a/x.py m.py", roots: ".", contents: pyproject("[tool.setuptools]\npy-modules = ['m']\npackages.find = {}")},
		"poetry":              {code: "lib/a/x.py", others: "lib/b/y.py", roots: "lib", contents: pyproject("[tool.poetry]\npackages = [{include = 'a', from = 'lib'}]")},
		"hatch":               {code: "py/a/x.py", others: "b/y.py", roots: "py", contents: pyproject("[tool.hatch.build.targets.wheel]\npackages = ['py/a']")},
		"maturin":             {code: "python/a/x.py", others: "src/gen.py", roots: "python", contents: pyproject("[tool.maturin]\npython-source = 'python'")},
		"setup.cfg": {
			code: "lib/a/x.py", others: "b/y.py", roots: "lib",
			contents: map[string]string{"setup.cfg": "[metadata]\r\nname = a\r\n\r\n[options]\r\npackages = find:\r\npackage_dir =\r\n    =lib\r\n"},
		},
		"stale or odd declarations": {code: "a/x.py", roots: ".", contents: pyproject("[tool]\npoetry = 1\nsetuptools = {packages = ['gone', 2], package-dir = {'' = '../..'}}")},
		"testpaths":                 {code: "a/x.py", others: "checks/helper.py checks/test_a.py", roots: ".", contents: pyproject(testpaths + "['checks']")},
		"testpaths as a glob":       {code: "a/x.py", others: "qa1/deep/helper.py qa1/deep/test_a.py", roots: ".", contents: pyproject(testpaths + "['qa*']")},
		"testpaths in pytest.ini": {
			code: "a/x.py", others: "qa/helper.py qa/test_a.py", roots: ".",
			contents: map[string]string{"pytest.ini": "[pytest]\ntestpaths =\n  docs\n  qa\n"},
		},
		"testpaths hold all the code":   {code: "a/x.py", others: "a/test_all.py", roots: ".", contents: pyproject(testpaths + "['a']")},
		"testpaths hold code and tests": {code: "a/x.py b/y.py c/z.py main.py", others: "a/tests/test_a.py b/test_y.py", roots: ".", contents: pyproject(testpaths + "['a', 'b', 'c']")},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			tree := langtest.Scan(t, Language{}, langtest.Plant(t, c.code+" "+c.others, c.contents))
			testkit.WantNames(t, tree.Code, c.code)
			var roots []string
			for _, p := range tree.Packages["python"] {
				roots = append(roots, p.Roots...)
			}
			testkit.WantNames(t, roots, c.roots)
			testkit.WantNotices(t, tree.Notices)
		})
	}
}

func TestBrokenManifestFallsBackToTheGuess(t *testing.T) {
	tree := langtest.Scan(t, Language{}, langtest.Plant(t, "src/a.py", map[string]string{"pyproject.toml": "[project"}))
	testkit.WantNames(t, tree.Code, "src/a.py")
	testkit.WantNotices(t, tree.Notices, "pyproject.toml is not used")
}
