package node

import (
	"path"

	"mutbox/internal/lang"
	"mutbox/internal/lang/node/jstest"
	"mutbox/mutators"
)

// ConfigReader returns Node.js with the project's packages and no tests, to read a configuration that is a program.
func ConfigReader(p *lang.Project) (*lang.Suite, error) {
	found, err := findToolchain(p.Context, p.Options, p.Tree, ".")
	if err != nil {
		return nil, err
	}
	suite := lang.NewSuite(found)
	suite.Name, suite.Language = string(mutators.JavaScript), Language{}
	suite.Runner = func(passed []string) lang.Runner { return &lang.PlainRunner{Env: suite.Environment(passed)} }
	suite.Overlay = jstest.Overlay()
	return suite, err
}

// ReadConfig returns the command that prints a script's settings as JSON, in a box of ConfigReader's.
func ReadConfig(box lang.Box, script string) []string {
	return []string{"node", path.Join(box.Paths().Tools, jstest.StrykerReader), script}
}
