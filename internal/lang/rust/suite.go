package rust

import (
	"path"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"mutbox/internal/lang"
	"mutbox/internal/lang/rust/cargo"
	"mutbox/internal/paths"
	"mutbox/internal/project"
)

type cargoWorkspace struct{ Exclude []string }

// cargoWorkspace returns the workspace whose top is dir, or nil.
func (d *detector) cargoWorkspace(dir string) *cargoWorkspace {
	var manifest struct{ Workspace *cargoWorkspace }
	_ = toml.Unmarshal([]byte(d.Text(dir, "Cargo.toml")), &manifest) // cargo will say what is wrong
	return manifest.Workspace
}

func (d *detector) SuiteOf(file string) (string, error) {
	crate := d.Tree.Nearest(path.Dir(file), "Cargo.toml")
	for top := crate; top != "" && d.Options.Cwd == ""; top = path.Dir(top) {
		if workspace := d.cargoWorkspace(top); workspace != nil {
			if !slices.ContainsFunc(workspace.Exclude, func(excluded string) bool { return paths.Within(crate, path.Join(top, excluded)) }) {
				return top, nil
			}
			break
		}
		if top == "." {
			break
		}
	}
	return d.Narrowed(crate), nil
}

// Suite describes the tests that start in a folder.
func (d *detector) Suite(dir string, targets []project.Target) (*lang.Suite, error) {
	call, known := cargo.Recognise(d.Options.Command)
	if !known && d.cargoWorkspace(dir) != nil {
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
