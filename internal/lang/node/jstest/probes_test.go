package jstest

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"mutbox/internal/model"
	"mutbox/internal/project"
	"mutbox/internal/testkit"
	"mutbox/mutators"
)

func TestABranchWithoutBracesHasAProbeOfItsOwn(t *testing.T) {
	testkit.NodeModules(t)
	const text = `const seen = []
function add(n) {
  if (n > 5) seen.push("never") // a note
  else if (n > 1) seen.push(n) /* another */
  else seen.push(-n) // the last
}
add(1), add(2)
if(seen[5])seen.pop();seen.push(3)
for (let i = 0; i < 0; i++) if (i) seen.shift()
function swap(a, b) {
  if (a <= b) return
  [seen[0], seen[1]] = [seen[1], seen[0]]
}
swap(2, 1)
console.log(seen.join())
`
	source, err := mutators.Decode("a.js", []byte(text))
	testkit.Must(t, err)
	targets := []project.Target{{Source: source}}
	probes := newProbes(targets, findLoops(targets), nil)
	output, err := exec.CommandContext(t.Context(), "node", "-e", `process.mutboxHit = (probe) => console.log(probe);`+string(probes.files["a.js"])).CombinedOutput()
	if err != nil || !strings.Contains(string(output), "\n2,-1,3\n") {
		t.Fatalf("%v: %s", err, output)
	}
	var missed []string
	for probe, statement := range probes.statements[source].spans {
		if !strings.Contains("\n"+string(output), fmt.Sprintf("\n%d\n", probe)) {
			missed = append(missed, text[statement.Start:statement.End])
		}
	}
	if got := strings.Join(missed, " "); got != `seen.push("never") seen.pop();` {
		t.Errorf("it has not run %s", got)
	}
}

func TestASourceThatNoTestLoadsStillMeetsTheCompiler(t *testing.T) {
	source, err := mutators.Decode("a.ts", []byte("export const limit = 1;\n"))
	testkit.Must(t, err)
	targets := []project.Target{{Source: source}}
	for _, compiles := range []bool{false, true} {
		found := codeMap{Probes: newProbes(targets, findLoops(targets), nil), witnesses: &witnesses{readers: map[string]bool{}}, renews: true, compiles: compiles}
		if site := found.Site(&model.Mutant{Source: source}); site.UncoveredIsCheap == compiles {
			t.Errorf("with a compiler %v, got %+v", compiles, site)
		}
	}
}
