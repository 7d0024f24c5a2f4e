package ruby

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"mutbox/internal/lang"
	"mutbox/internal/paths"
	"mutbox/internal/project"
	"mutbox/mutators"
)

// SuiteOf returns the innermost package around a file that has a spec or test folder.
func (d *detector) SuiteOf(file string) (string, error) {
	dir := "."
	for _, p := range d.Tree.Packages[mutators.Ruby] {
		if paths.Within(file, p.Dir) && paths.Within(p.Dir, dir) && len(d.below(p.Dir, "spec"))+len(d.below(p.Dir, "test")) > 0 {
			dir = p.Dir
		}
	}
	return dir, nil
}

// below returns the files in a folder of dir, as the tree has them.
func (d *detector) below(dir, folder string) []string {
	return paths.Below(d.Tree.Files, path.Join(dir, folder))
}

var testFile = regexp.MustCompile(`(_spec|_test|/(test|spec|tc)_[^/]*)\.rb$`)

var testSupport = regexp.MustCompile(`/(test|spec)_helper\.rb$|/(fixtures|dummy)/`)

// testFiles returns the test files in a folder of dir, relative to dir.
func (d *detector) testFiles(dir, folder string) (names []string) {
	for _, name := range d.below(dir, folder) {
		if testFile.MatchString(name) && !testSupport.MatchString(strings.TrimPrefix(name, dir+"/")) {
			names = append(names, "./"+strings.TrimPrefix(name, dir+"/"))
		}
	}
	return names
}

// testCommands returns what tests the code in dir.
func (d *detector) testCommands(dir string) (commands [][]string) {
	specs, tests := d.testFiles(dir, "spec"), d.testFiles(dir, "test")
	if len(specs) > 0 {
		first := d.Tree.Text(dir, "spec/spec_helper.rb") + d.Tree.Text(dir, specs[0])
		if d.Tree.Has(path.Join(dir, ".rspec")) || !strings.Contains(first, "minitest") {
			commands = append(commands, []string{"rspec"})
		} else {
			tests = append(tests, specs...)
		}
	}
	switch rakefile := d.Tree.Text(dir, "Rakefile"); {
	case len(tests) == 0:
	case d.Tree.Has(path.Join(dir, "bin/rails")) && d.Tree.Has(path.Join(dir, "config/application.rb")):
		commands = append(commands, []string{"ruby", "bin/rails", "test"})
	case callsTestTask.MatchString(defaultTask.FindString(rakefile)):
		commands = append(commands, []string{"rake"})
	case testTask.MatchString(rakefile):
		commands = append(commands, []string{"rake", "test"})
	default:
		commands = append(commands, slices.Concat([]string{"ruby", "-Ilib", "-Itest", "-Ispec", "-e", "require ARGV.shift until ARGV.empty?"}, tests))
	}
	// Without a lock file, nothing was installed through Bundler.
	if d.Tree.Nearest(dir, "Gemfile.lock", "gems.locked") != "" {
		for i, argv := range commands {
			commands[i] = append([]string{"bundle", "exec"}, argv...)
		}
	}
	return commands
}

var (
	// testTask matches a task named test, whether Rake's TestTask makes it or it has a body of its own.
	testTask = regexp.MustCompile(`(?m)TestTask\.(new|create)(\s*(do\b|\{|\r?\n)|[( ]\s*[:"']test\b)|^task[( ]+[:"']test["']?\)?\s+do\b`)
	// A default task that calls the test task does so in its own way, such as once for each file.
	defaultTask   = regexp.MustCompile(`(?ms)^task[( ]+[:"']default["']?\)?\s+do\b.*?^end\b`)
	callsTestTask = regexp.MustCompile(`Rake::Task\[[:"']test["']?\]`)
)

// Suite describes the tests that start in a folder.
func (d *detector) Suite(dir string, _ []project.Target) (*lang.Suite, error) {
	argv := d.Options.Command
	if len(argv) == 0 {
		switch commands := d.testCommands(dir); len(commands) {
		case 0:
			return nil, lang.NoTests("neither spec/ nor test/ holds a test file")
		case 1:
			argv = commands[0]
		default:
			argv = []string{"sh", "-c", shellquote.Join(commands[0]...) + "; status=$?; " + shellquote.Join(commands[1]...) + " && exit $status"}
		}
	}
	found, err := d.findToolchain(dir)
	if err != nil {
		return nil, err
	}
	suite := d.NewSuite(found, dir, argv)
	suite.VersionCommand, suite.Runners = []string{"ruby", "--version"}, []lang.NewRunner{newRunner}
	suite.Plain.Uninstalled, suite.Plain.Install = uninstalled, "bundle install"
	return suite, nil
}
