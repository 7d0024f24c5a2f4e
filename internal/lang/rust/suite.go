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
func (d *detector) Suite(dir string, targets []project.Target) (*lang.Suite, error) {
	call, known := cargo.Recognise(d.Options.Command)
	if !known && d.workspaceAt(dir) != nil {
		call.Args = []string{"--workspace"}
	}
	inCrate := d.Tree.Nearest(dir, "Cargo.toml") != ""
	if len(d.Options.Command) == 0 && !inCrate {
		return nil, lang.NoTests("it has no Cargo.toml")
	}
	found, err := findToolchain(d.Context, d.Options, dir)
	if err != nil {
		return nil, err
	}
	suite := lang.NewSuite(found, "cargo", "--version")
	suite.ExactTimes, suite.Overlay = true, cargo.Overlay
	suite.Runner = func(passed []string) lang.Runner {
		plain := &lang.PlainRunner{
			Env: cargo.WithoutLints(suite.Environment(passed)), Dir: dir, Test: call.Test(found.Name),
			Uninstalled: cargo.Uninstalled, Install: "cargo fetch",
		}
		if inCrate {
			plain.Prepare, plain.Build = call.Prepare(), call.Build()
		}
		plain.Build, plain.BuildOnlyChecks = d.BuildStep(plain.Build), d.Options.Build == ""
		if len(d.Options.Command) > 0 && !known {
			plain.Test = lang.PlainCommand(cargo.WithoutFloors(d.Options.Command))
		}
		// Under any other command, the tests may be built in a way that mutbox does not see.
		if d.Options.Build != "" || len(d.Options.Command) > 0 && !known {
			return plain
		}
		return &cargo.Runner{PlainRunner: plain, Unbuilt: func(cfgs map[string]map[string]bool) map[string]bool {
			return unbuiltMutants(d.Tree, d.Options, cfgs, targets)
		}}
	}
	return suite, nil
}
