package sandbox

import (
	"crypto/sha256"
	"strings"
	"testing"
)

func TestABoxGoesOnServingOnlyIfAJobCanLayAllThatHasChanged(t *testing.T) {
	holding := func(entries string) contents {
		held := contents{}
		for entry := range strings.FieldsSeq(entries) {
			name, text, _ := strings.Cut(entry, "=")
			held[name] = sha256.Sum256([]byte(text))
		}
		return held
	}
	for latest, want := range map[string]bool{
		"project/a=1 project/t project/t/a=2 tools/x=2":             true,
		"project/a=1 project/t project/t/a=1 project/u project/u/b": true,
		"project/a=2 project/t project/t/a=2":                       false,
		"project/t project/t/a=2":                                   false,
		"project/a=1 project/t project/t/a=1 project/t/ab":          false,
	} {
		box, s := &Box{server: &Program{}}, &Sandbox{}
		s.updates.firstContents, s.updates.lastContents = holding("project/a=1 project/t project/t/a=1 tools/x=1"), holding(latest)
		s.Keep(&Box{})
		s.Keep(box)
		if got := s.Serving([]string{"t/a", "u/b"}); got == box != want || s.IsServing([]string{"t/a", "u/b"}) {
			t.Errorf("%s gives %v", latest, got)
		}
	}
}
