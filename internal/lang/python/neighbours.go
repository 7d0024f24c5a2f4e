package python

import (
	"regexp"
	"strings"

	"mutbox/internal/around"
	"mutbox/internal/project"
)

var neighbours = around.Rules{Manifests: project.Names{"pyproject.toml", "setup.py", "setup.cfg", "pipfile", "requirements*.txt"}, Read: readNeighbours}

var (
	packageMarks = []string{"pyproject.toml", "setup.py", "setup.cfg"}
	// localPackage matches a folder as uv, Poetry and Pipenv name it, as a file URL, and as a line of requirements.
	localPackage = regexp.MustCompile(`(?m)\bpath\s*=\s*["']([./][^"']*)|\bfile:(?://)?(?:/?\$\{PROJECT_ROOT\}/|\{root:uri\}/)?([./][^\s"'#;\[]*)|^\s*(?:-e\s*|--editable[ =]+)?(\.\.[^\s#;\[]*|/[^\s#;\[]+)`)
)

// readNeighbours takes the packages that are installed from a folder, and the settings that pytest looks for above the project.
func readNeighbours(s *around.Search, folder string) {
	if folder == s.Root {
		inheritPytestSettings(s)
	}
	for _, file := range s.Matching(folder, "pyproject.toml", "Pipfile", "*requirements*.txt", "requirements/*.txt") {
		for _, match := range localPackage.FindAllStringSubmatch(s.Text(folder, file), -1) {
			if name := strings.Join(match[1:], ""); !strings.HasSuffix(name, ".whl") && !strings.HasSuffix(name, ".gz") {
				s.Package(folder, name, packageMarks...)
			}
		}
	}
}

var (
	pytestFiles   = []string{"pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"}
	pytestSection = regexp.MustCompile(`(?m)^\[(tool[.:])?pytest[].]`)
)

// inheritPytestSettings takes the nearest file of settings, and each conftest.py from there down to the project.
func inheritPytestSettings(s *around.Search) {
	folders := append([]string{s.Root}, s.Above(s.Root)...)
	for i, folder := range folders {
		for _, name := range s.Matching(folder, pytestFiles...) {
			if !strings.Contains(name, "pytest") && !pytestSection.MatchString(s.Text(folder, name)) {
				continue
			}
			s.Tracked(folder, name)
			for _, between := range folders[:i+1] {
				s.Tracked(between, "conftest.py")
			}
			return
		}
	}
}
