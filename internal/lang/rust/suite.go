package rust

import (
	"path"

	"github.com/pelletier/go-toml/v2"

	"mutbox/internal/lang"
	"mutbox/internal/lang/rust/cargo"
	"mutbox/internal/paths"
	"mutbox/internal/project"
)

// workspaceAt returns the workspace whose top is dir, or nil.
func (d *detector) workspaceAt(dir string) *crate {
	c := &crate{dir: dir}
	if toml.Unmarshal([]byte(d.Tree.Text(dir, "Cargo.toml")), &c.manifest) != nil || c.manifest.At("workspace") == nil {
		return nil
	}
	return c
}

// SuiteOf takes a whole workspace for one suite, since one crate's tests may catch another's mutants.
func (d *detector) SuiteOf(file string) (string, error) {
	own := d.Tree.Nearest(path.Dir(file), "Cargo.toml")
	for top := range paths.Upwards(own) {
		if workspace := d.workspaceAt(top); workspace != nil {
			if own != "" && d.Options.Cwd == "" && !workspace.listsAsExcluded(own) {
				return top, nil
			}
			break
		}
	}
	return d.Narrowed(own), nil
}

// Suite describes the tests that start in a folder.
func (d *detector) Suite(dir string, _ []project.Target) (*lang.Suite, error) {
	call, known := cargo.Recognise(d.Options.Command)
	if !known && d.workspaceAt(dir) != nil {
		call.Args = []string{"--workspace"}
	}
	inCrate := d.Tree.Nearest(dir, "Cargo.toml") != ""
	if len(d.Options.Command) == 0 && !inCrate {
		return nil, lang.NoTests("it has no Cargo.toml")
	}
	found, err := d.findToolchain(dir)
	if err != nil {
		return nil, err
	}
	suite := d.NewSuite(found, dir, cargo.WithoutFloors(d.CommandOr(append([]string{"cargo", "test"}, call.Args...)...)))
	suite.VersionCommand, suite.Runners = []string{"cargo", "--version"}, []lang.NewRunner{cargo.New(unbuiltMutants)}
	suite.ExactTimes = true
	cargo.TurnOffLints(suite)
	plain := suite.Plain
	plain.Uninstalled, plain.Install = cargo.Uninstalled, "cargo fetch"
	if inCrate {
		if plain.Prepare = call.Prepare(); plain.Build == nil {
			plain.Build, plain.BuildOnlyChecks = call.Build(), true
		}
	}
	return suite, nil
}
