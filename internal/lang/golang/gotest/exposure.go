package gotest

import (
	"path"
	"slices"

	"mutbox/internal/model"
)

// sourceUsers returns the IDs of a package's tests that build or read the files in scope, as a test of the project's
// command does. The program is built already, so no other test notices when those files are broken.
func (s *session) sourceUsers(st start, usual model.Outcome) (tests []string, err error) {
	// One that is seen to build is not asked. It may expect its command to fail, or wait for it for ever.
	builders := s.buildersAmong(usual.Tests, st.program)
	if len(builders) > 0 {
		st.tests = slices.DeleteFunc(slices.Clone(usual.Tests), func(test model.Test) bool { return slices.Contains(builders, test.ID) })
		if len(st.tests) == 0 {
			return builders, nil
		}
	}
	breaking := *s
	breaking.laid = map[string][]byte{}
	for _, name := range s.Switches.Sources {
		breaking.laid[name] = []byte("this is not Go\n")
	}
	broken, err := breaking.run(st)
	if err != nil {
		return nil, err
	}
	for _, result := range usual.Results {
		if slices.Contains(builders, result.Test) || endsOtherwise(result, broken) {
			tests = append(tests, result.Test)
		}
	}
	return tests, nil
}

// buildersAmong returns the IDs of the tests that start the go tool. All may if the package does so in some other way.
func (s *session) buildersAmong(tests []model.Test, p *testProgram) (ids []string) {
	if !s.Switches.Builders[path.Clean(p.dir)] {
		return nil
	}
	builds := func(test model.Test) bool { return s.Switches.Builds(test.Name) }
	all := s.Switches.Builds("TestMain") || s.Switches.Builds("init") || !slices.ContainsFunc(tests, builds)
	for _, test := range tests {
		if all || builds(test) {
			ids = append(ids, test.ID)
		}
	}
	return ids
}
