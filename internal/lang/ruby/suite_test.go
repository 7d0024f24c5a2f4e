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
