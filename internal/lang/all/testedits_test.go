package all

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"mutbox/internal/changes"
	"mutbox/internal/project"
	"mutbox/internal/testkit"
)

var reaches = map[project.Reach]string{
	project.NoTest: "none", project.DeselectedTests: "deselected", project.NamedTests: "named", project.TestsOfFile: "file", project.AnyTest: "any",
}

func TestAnEditReachesTheTestsThatItMayWeaken(t *testing.T) {
	sample, err := txtar.ParseFile("testdata/testedits.txtar")
	testkit.Must(t, err)
	root, texts := t.TempDir(), map[string]string{}
	for _, file := range sample.Files {
		texts[file.Name] = string(file.Data)
		testkit.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, file.Name)), 0o755))
		testkit.Must(t, os.WriteFile(filepath.Join(root, file.Name), file.Data, 0o644))
	}
	tree, err := Scan(&project.Options{Root: root})
	testkit.Must(t, err)
	const end, whole = "$", "*"
	for _, c := range []struct{ file, old, new, want string }{
		{"tests/test_a.py", end, "\n@pytest.mark.parametrize(\n    'n', [1]\n)\ndef test_new(n):\n    assert n\n", "none"},
		{"tests/test_a.py", end, "\n    def test_new(self):\n        pass\n\ndef fresh():\n    pass\nLIMIT = 3\n# a note\n", "none"},
		{"tests/test_a.py", "import f", "import (\n    f,\n    g,\n)", "none"},
		{"tests/test_a.py", "    assert f(2)\n", "", "named test_one"},
		{"tests/test_a.py", "    assert f(1)\n", "    return\n    assert f(1)\n", "named test_one"},
		{"tests/test_a.py", "def test_one", "@pytest.mark.skip\ndef test_one", "named test_one"},
		{"tests/test_a.py", end, "def test_one():\n    pass\n", "named test_one"},
		{"tests/test_a.py", "check(3)", "pass", "named test_two"},
		{"tests/test_a.py", "    assert f(n)", "    f(n)", "file"},
		{"tests/test_a.py", "class TestB", "@pytest.mark.skip\nclass TestB", "file"},
		{"tests/test_a.py", end, "    def setup_method(self):\n        pytest.skip()\n", "file"},
		{"tests/test_a.py", end, "pytestmark = pytest.mark.skip\n", "file"},
		{"tests/test_a.py", "from a import", "from fake import", "file"},
		{"tests/test_a.py", whole, "", "file"},
		{"tests/test_new.py", "", "import a\n\na.f(1)\n", "none"},
		{"tests/conftest.py", "", "@pytest.fixture(autouse=True)\ndef fake(monkeypatch):\n    pass\n", "any"},
		{"tests/helper.py", "assert ", "", "file, shared"},
		{"tests/cases.json", "1", "2", "any"},
		{"tests/more.json", "", "1", "none"},
		{"rates.csv", "1", "2", "any"},
		{"pyproject.toml", end, "[tool.pytest.ini_options]\n", "deselected"},
		{"a.py", ">>> f(1)\n    1\n", ">>> f(1)  # doctest: +SKIP\n    1\n", "file"},
		{"a.py", "return n", "return +n", ""},
		{"README.md", end, "More.\n", ""},

		{"js/a.test.js", "  it('adds'", "  it('is new', () => {\n    f()\n  })\n\n  it('adds'", "none"},
		{"js/a.test.js", "{ f }", "{ f, g }", "none"},
		{"js/a.test.js", ".toBe(1)", "", "named adds"},
		{"js/a.test.js", "it('adds'", "it.skip('adds'", "named adds"},
		{"js/a.test.js", "describe(", "describe.skip(", "file"},
		{"js/a.test.js", end, "test.only('new', () => {})\n", "any"},
		{"js/a.test.js", end, "jest.mock('./a')\n", "file"},
		{"js/jest.config.js", "", "module.exports = {}\n", "deselected"},

		{"go/a_test.go", end, "\n// More.\nfunc TestNew(t *testing.T) {\n}\n\nfunc fresh() {}\n", "none"},
		{"go/a_test.go", `import "testing"`, "import (\n\t\"os\"\n\t\"testing\"\n)", "none"},
		{"go/a_test.go", "\t// Output: 1\n", "", "named ExampleF"},
		{"go/a_test.go", "package a", "//go:build never\n\npackage a", "file"},
		{"go/main_test.go", "", "package a\n\nfunc TestMain(*testing.M) {}\n", "any"},

		{"rb/spec/a_spec.rb", "  it 'adds'", "  it { is_expected.to be }\n\n  it 'is new' do\n  end\n\n  it 'adds'", "none"},
		{"rb/spec/a_spec.rb", "    expect", "    skip\n    expect", "named adds"},
		{"rb/spec/a_spec.rb", "  it 'adds'", "  before { skip }\n  it 'adds'", "file"},

		{"rs/src/lib.rs", "    #[test]", "    #[test]\n    fn fresh() {\n    }\n\n    #[test]", "none"},
		{"rs/src/lib.rs", "assert_eq!(f(1), 1)", "f(1)", "named adds"},
		{"rs/src/lib.rs", "#[test]", "#[test]\n    #[ignore]", "named adds"},
		{"rs/src/lib.rs", "/// assert!(a::f(2) > 1);\n", "", "file"},
		{"rs/src/lib.rs", "    n\n", "    n + 0\n", ""},
	} {
		before, known := texts[c.file]
		edited := changes.Difference{Name: c.file, Before: []byte(before), After: []byte(strings.Replace(before, c.old, c.new, 1))}
		switch {
		case !known:
			edited.Before = nil
		case c.old == end:
			edited.After = []byte(before + c.new)
		case c.old == whole:
			edited.After = nil
		case !strings.Contains(before, c.old):
			t.Fatalf("%s lacks %q", c.file, c.old)
		}
		for _, lineEnd := range []string{"\n", "\r\n"} {
			if edited.After != nil {
				edited.After = []byte(strings.ReplaceAll(string(edited.After), "\n", lineEnd))
			}
			if got := describeEdits(tree.TestEdits([]changes.Difference{edited})); got != c.want {
				t.Errorf("%s with %q for %q, and %q: got %q, want %q", c.file, c.new, c.old, lineEnd, got, c.want)
			}
		}
	}
}

func describeEdits(edits []project.TestEdit) (text string) {
	for _, edit := range edits {
		switch text += reaches[edit.Reach]; {
		case edit.Reach == project.NamedTests:
			text += " " + strings.Join(edit.Tests, " ")
		case edit.Reach == project.TestsOfFile && !edit.Standalone:
			text += ", shared"
		}
	}
	return text
}
