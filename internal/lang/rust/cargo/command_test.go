package cargo

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhatTheSwitchedPathPassesOnOrRefuses(t *testing.T) {
	for command, want := range map[string]string{
		"cargo test --release -p shop price":                                   "[] [] <nil>",
		"cargo test -- price --skip slow --test-threads 4 --include-ignored":   "[price --skip slow --include-ignored] [--include-ignored] <nil>",
		"cargo test -- --exact price --test-threads=4 --skip=slow --nocapture": "[--exact price --skip=slow --nocapture] [--nocapture] <nil>",
		"cargo test --target=wasm32-wasip1":                                    "[] [] the test command has --target",
		"cargo test -- --shuffle":                                              "[] [] the test command gives the tests --shuffle",
	} {
		call, _ := Recognise(strings.Fields(command))
		if s, err := call.selection(); fmt.Sprint(s.whole, s.chosen, " ", err) != want {
			t.Errorf("%s gives %v, %v", command, s, err)
		}
	}
}
