package gotest

import (
	"path"

	"mutbox/internal/model"
)

// sourceUsers returns the IDs of a package's tests that build or read the files in scope, as a test of the project's
// command does. The program is built already, so no other test notices when those files are broken.
func (s *session) sourceUsers(st start, usual model.Outcome) (tests []string, err error) {
	// A test that expects its command to fail would not notice, so a package that is seen to build counts whole.
	all := s.Switches.Builders[path.Clean(st.program.dir)]
	var broken model.Outcome
	if !all {
		breaking := *s
		breaking.laid = map[string][]byte{}
		for _, name := range s.Switches.Sources {
			breaking.laid[name] = []byte("this is not Go\n")
		}
		if broken, err = breaking.run(st); err != nil {
			return nil, err
		}
	}
	for _, result := range usual.Results {
		if all || endsOtherwise(result, broken) {
			tests = append(tests, result.Test)
		}
	}
	return tests, nil
}
