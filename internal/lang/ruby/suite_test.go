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

func TestAMissingFileIsNoMissingGem(t *testing.T) {
	if uninstalled.MatchString("cannot load such file -- /shop/lib/gone (LoadError)") || !uninstalled.MatchString("cannot load such file -- rack (LoadError)") {
		t.Error("a path is not told from a gem")
	}
}
