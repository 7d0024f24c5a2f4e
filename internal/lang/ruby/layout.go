package ruby

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/paths"
	"mutbox/internal/project"
)

// Layout tells production code from the rest.
func (Language) Layout() *project.Rules {
	return &project.Rules{
		Tests:         testSyntax,
		Manifests:     project.Names{"gemfile", "gems.rb", "*.gemspec", "rakefile", ".rspec"},
		Declare:       declare,
		SettingsFiles: regexp.MustCompile(`(^|/)(Gemfile|Rakefile|\.rspec)$`),
		Installed:     project.Installed{Dependencies: []string{"vendor/bundle"}},
		NeedsManifest: true,
		SourceFolder:  "lib",
		TestFiles:     project.Names{"*_spec.rb", "*_test.rb", "test_*.rb", "spec_helper.rb", "rails_helper.rb"},
		TestFolders:   project.Names{"testdata"},
		// Below lib/, these may well be code: rack/test, minitest/spec.
		LikelyTestFolders: project.Names{"spec", "specs", "test", "tests", "features"},
		OtherFiles:        project.Names{".*", "version.rb", "gems.rb", "rakefile.rb", "extconf.rb", "*_pb.rb"},
		OtherFolders:      project.Names{".*", "vendor", "third_party", "generated"},
		TopFolders: project.Names{
			"db", "config", "bin", "exe", "tasks", "rakelib", "script", "gemfiles", "sorbet", "doc", "docs", "example", "examples",
			"sample", "samples", "bench", "benchmark", "benchmarks", "coverage", "pkg", "tmp", "fixtures", "mocks", "stubs", "fuzz",
		},
		ToolFolders:   project.Names{"scripts", "tools", "ci"},
		IsOtherFolder: isRakeTasks,
	}
}

// isRakeTasks finds lib/tasks, but not a library's own classes of that name.
func isRakeTasks(name string, files []string) bool {
	return name == "tasks" && slices.ContainsFunc(files, project.Names{"*.rake"}.Match)
}

// A gemspec is a program, which must not run here; these find what it states in literals.
var (
	gemName         = regexp.MustCompile(`(?m)^[ \t]*\w+\.name\s*=\s*["']([\w.-]+)["']`)
	gemRequirePaths = regexp.MustCompile(`(?m)^[ \t]*\w+\.require_paths?\s*=\s*(?:%w[\[({]([^\])}]*)|\[([^\]]*)|(["'].*))`)
	quotedPath      = regexp.MustCompile(`["']([\w./-]+)["']`)
)

// maxRequirePaths bounds the folders that a package's gemspecs add, since each file is compared with all.
const maxRequirePaths = 100

func declare(t *project.Tree, dir string) project.Package {
	p := project.Package{Dir: dir, Roots: []string{path.Join(dir, "app"), path.Join(dir, "lib")}}
	isGemspec := func(name string) bool { return path.Ext(name) == ".gemspec" && path.Dir(name) == dir }
	for _, name := range project.Filter(paths.Below(t.SourceFiles, dir), isGemspec) {
		text, err := project.ReadText(t.Root, name)
		if err != nil {
			t.NoticeUnusable(name, err)
			continue
		}
		if match := gemName.FindStringSubmatch(text); match != nil && p.Name == "" {
			p.Name = match[1]
		}
		for _, folder := range requirePaths(text) {
			if root := path.Join(dir, folder); filepath.IsLocal(folder) && !slices.Contains(p.Roots, root) {
				if len(p.Roots) == maxRequirePaths {
					t.Notice("%s lists too many require paths, and the rest are not used to find the code", name)
					break
				}
				p.Roots = append(p.Roots, root)
			}
		}
	}
	return p
}

func requirePaths(gemspec string) []string {
	match := gemRequirePaths.FindStringSubmatch(gemspec)
	if match == nil {
		return nil
	}
	folders := strings.Fields(match[1])
	for _, quoted := range quotedPath.FindAllStringSubmatch(match[2]+match[3], -1) {
		folders = append(folders, quoted[1])
	}
	return folders
}
