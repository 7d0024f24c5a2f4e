package stack

import (
	"path"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"mutbox/internal/paths"
	"mutbox/internal/project"
	"mutbox/internal/runner"
	"mutbox/internal/runner/cargo"
	"mutbox/internal/runner/command"
	"mutbox/internal/toolchain"
)

type cargoWorkspace struct{ Exclude []string }

// cargoWorkspace returns the workspace whose top is dir, or nil.
func (d *detector) cargoWorkspace(dir string) *cargoWorkspace {
	var manifest struct{ Workspace *cargoWorkspace }
	_ = toml.Unmarshal([]byte(d.text(dir, "Cargo.toml")), &manifest) // cargo will say what is wrong
	return manifest.Workspace
}

func rustSuiteOf(d *detector, file string) (string, error) {
	crate := d.tree.Nearest(path.Dir(file), "Cargo.toml")
	for top := crate; top != "" && d.options.Cwd == ""; top = path.Dir(top) {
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
	return d.narrowed(crate), nil
}

func detectRust(d *detector, dir string, targets []project.Target) (*Stack, error) {
	call, known := cargo.Recognise(d.options.Command)
	if !known && d.cargoWorkspace(dir) != nil {
		call.Args = []string{"--workspace"}
	}
	inCrate := d.tree.Nearest(dir, "Cargo.toml") != ""
	if len(d.options.Command) == 0 && !inCrate {
		return nil, noTests("it has no Cargo.toml")
	}
	found, err := toolchain.Rust(d.ctx, d.options, dir)
	if err != nil {
		return nil, err
	}
	stack := newStack(found, "cargo", "--version")
	stack.ExactTimes, stack.Overlay = true, cargo.Overlay
	stack.Runner = func(passed []string) runner.Runner {
		plain := &command.Runner{
			Env: cargo.WithoutLints(stack.environment(passed)), Dir: dir, Test: call.Test(found.Name),
			Uninstalled: cargo.Uninstalled, Install: "cargo fetch",
		}
		if inCrate {
			plain.Prepare, plain.Build = call.Prepare(), call.Build()
		}
		plain.Build, plain.BuildOnlyChecks = d.build(plain.Build), d.options.Build == ""
		if len(d.options.Command) > 0 && !known {
			plain.Test = command.Plain(cargo.WithoutFloors(d.options.Command))
		}
		// Under any other command, the tests may be built in a way that mutbox does not see.
		if d.options.Build != "" || len(d.options.Command) > 0 && !known {
			return plain
		}
		return &cargo.Runner{Runner: plain, Unbuilt: func(cfgs map[string]map[string]bool) map[string]bool {
			return d.tree.RustUnbuilt(d.options, cfgs, targets)
		}}
	}
	return stack, nil
}
