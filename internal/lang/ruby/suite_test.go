package ruby

import (
	"strings"
	"testing"

	"mutbox/internal/lang/langtest"
)

func TestRubyHelpersAndFixturesAreNoTests(t *testing.T) {
	d := Language{}.Detector(langtest.Project(t, Language{}, map[string]string{"test/spec_a.rb": "", "test/b_test.rb": "", "test/test_helper.rb": "", "test/fixtures/c_test.rb": ""})).(*detector)
	if got := strings.Join(d.testFiles(".", "test"), " "); got != "./test/b_test.rb ./test/spec_a.rb" {
		t.Errorf("tests are %q", got)
	}
}

func TestTheRakefileSaysHowTheTestsRun(t *testing.T) {
	const made, calls = "Rake::TestTask.new\n", "  ENV['TEST'] = 'test/a_test.rb'\n  Rake::Task[:test].execute\n"
	for rakefile, want := range map[string]string{
		made + "task default: %i[test rubocop]\n":                                 "rake test",
		made + "task :default do\n" + calls + "end\n":                             "rake",
		made + "task :default do\n  puts 1\nend\ntask :ci do\n" + calls + "end\n": "rake test",
		"task :test do\n  ruby 'test/all.rb'\nend\n":                              "rake test",
		"task :tests_on_ci do\nend\n":                                             "ruby -Ilib",
	} {
		d := Language{}.Detector(langtest.Project(t, Language{}, map[string]string{"Rakefile": rakefile, "test/a_test.rb": ""})).(*detector)
		if argv := d.testCommands(".")[0]; strings.Join(argv[:min(len(argv), 2)], " ") != want {
			t.Errorf("with %q: runs %q, want %s", rakefile, argv, want)
		}
	}
}

func TestAMissingFileIsNoMissingGem(t *testing.T) {
	if uninstalled.MatchString("cannot load such file -- /shop/lib/gone (LoadError)") || !uninstalled.MatchString("cannot load such file -- rack (LoadError)") {
		t.Error("a path is not told from a gem")
	}
}
