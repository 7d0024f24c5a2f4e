package node

import (
	"path"

	"mutbox/internal/lang"
	"mutbox/internal/lang/node/jstest"
	"mutbox/mutators"
)

// configReader returns Node.js with the project's packages and no tests, to read Stryker's config where that is a program.
func configReader(p *lang.Project, script string) (*lang.Suite, error) {
	found, err := (&detector{Project: p}).findToolchain(".")
	if err != nil {
		return nil, err
	}
	suite := p.NewSuite(found, "", nil)
	suite.Name, suite.Language, suite.Runner, suite.Overlay = string(mutators.JavaScript), Language{}, suite.Plain, jstest.Overlay()
	suite.Plain.Test = func(box lang.Box, _ lang.RunOptions) lang.Launch {
		return lang.Launch{Argv: []string{"node", path.Join(box.Paths().Tools, jstest.StrykerReader), script}}
	}
	return suite, nil
}
