package project

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mutbox/internal/testkit"
	"mutbox/mutators"
)

func TestOneFileTooManyIsRefused(t *testing.T) {
	root := plant(t, "a.py", nil).Root
	testkit.Must(t, walk(&Tree{Root: root, Files: make([]string, maxFiles-1)}, nil))
	testkit.WantRefusal(t, walk(&Tree{Root: root, Files: make([]string, maxFiles)}, nil), "more than 500000 files")
}

func TestManifestLimitsGetANotice(t *testing.T) {
	globs := strings.Repeat("'t*',", maxDeclaredGlobs+1)
	options := plant(t, "a.py", map[string]string{"pyproject.toml": "[tool.pytest.ini_options]\ntestpaths = [" + globs + "]"})
	testkit.WantNotices(t, scan(t, options).Notices, "lists over 200 globs")
	testkit.Must(t, os.Truncate(filepath.Join(options.Root, "pyproject.toml"), MaxSettingsSize+1))
	testkit.WantNotices(t, scan(t, options).Notices, "pyproject.toml is not used to find the code: larger than 16MiB")
}

func TestAPatternPastALimitGetsANotice(t *testing.T) {
	source := "import re\nFLAG = True\n"
	for _, pattern := range []string{strings.Repeat("a", mutators.MaxPatternSize+1), strings.Repeat("(", 101) + strings.Repeat(")", 101), "a+"} {
		source += "re.compile('" + pattern + "')\n"
	}
	options := plant(t, "", map[string]string{"a.py": source})
	_, notices, err := scan(t, options).Mutants(t.Context(), options)
	testkit.Must(t, err)
	testkit.WantNotices(t, notices, "a.py:3: the regex operators skip this pattern", "a.py:4: the regex operators skip this pattern")

	options.Operators = []string{"boolean"}
	_, notices, err = scan(t, options).Mutants(t.Context(), options)
	testkit.Must(t, err)
	testkit.WantNotices(t, notices)
}
