package jstest

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"mutbox/internal/lang/node/npm"
)

// warmVersions has the oldest and newest major version of each package that the server knows.
var warmVersions = map[string][2]int{"mocha": {8, 12}, "jest": {27, 30}, "vitest": {3, 5}, "typescript": {4, 7}}

// A warmPlan is a plan whose tests can run in a warm process.
type warmPlan struct {
	// CleanUps run once, before the server. It stands in for Compilers, which are calls of tsc.
	CleanUps, Compilers []npm.Step
	Tests               npm.Step
}

// planWarm returns nil for a plan whose tests cannot be kept warm, and then says why.
func planWarm(plan *npm.Plan) (serving *warmPlan, obstacle string) {
	if len(plan.Tests) != 1 {
		return nil, fmt.Sprintf("the test command has %d test steps", len(plan.Tests))
	}
	serving = &warmPlan{Tests: plan.Tests[0]}
	name := nameOf(serving.Tests)
	if _, hasServer := warmVersions[name]; !hasServer && (name != "node" || path.Base(serving.Tests.Words[0].Value) != "node") {
		return nil, fmt.Sprintf("%.80q is no direct call of jest, vitest, mocha or node --test", serving.Tests)
	}
	obstacle = unknownVersion(serving.Tests, name)
	for _, step := range plan.Build {
		switch {
		case step.CleansUp() && len(serving.Compilers) == 0:
			serving.CleanUps = append(serving.CleanUps, step)
		case nameOf(step) == "tsc" && !step.Has("-b", "--build", "-w", "--watch") && !slices.ContainsFunc(step.Words, expands):
			serving.Compilers = append(serving.Compilers, step)
			obstacle = cmp.Or(obstacle, unknownVersion(step, "typescript"))
		default:
			return nil, fmt.Sprintf("the build step %.80q cannot be kept warm", step)
		}
	}
	if obstacle != "" {
		return nil, obstacle
	}
	return serving, ""
}

func expands(word npm.Word) bool { return strings.ContainsAny(word.Text, "$`*") }

func unknownVersion(step npm.Step, name string) string {
	known, isPackage := warmVersions[name]
	if major := step.Major(name); isPackage && (major < known[0] || major > known[1]) {
		return fmt.Sprintf("only %s %d to %d can be kept warm", name, known[0], known[1])
	}
	return ""
}
