package job

import (
	"fmt"
	"testing"
)

func TestCluesAreWhatAFailureMisses(t *testing.T) {
	for output, want := range map[string]clues{
		"FileNotFoundError: [Errno 2] No such file or directory: '../data/a.csv'": {paths: []string{"../data/a.csv"}},
		"FileNotFoundError: [Errno 2] No such file or directory: 'ffmpeg'":        {programs: []string{"ffmpeg"}},
		"sh: 1: protoc: not found":                             {programs: []string{"protoc"}},
		`exec: "helm": executable file not found in $PATH`:     {programs: []string{"helm"}},
		"KeyError: 'SHOP_REGION'":                              {variables: []string{"SHOP_REGION"}},
		"fatal: not a git repository":                          {git: true},
		"OSError: [Errno 101] Network is unreachable":          {network: true},
		`AssertionError: 'red' == '\x1B[31mred\x1B[39m'`:       {colour: true},
		"\x1b[31mAssertionError: 5 != 7\x1b[39m":               {},
		"RuntimeError: the database has no socket to connect":  {},
		"retrying: connection refused\nAssertionError: 5 != 7": {},
	} {
		if got := cluesIn("", []byte(output)); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%q: got %+v, want %+v", output, got, want)
		}
	}
}
