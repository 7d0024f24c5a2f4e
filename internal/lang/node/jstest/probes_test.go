package jstest

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"mutbox/internal/project"
	"mutbox/internal/testkit"
	"mutbox/mutators"
)

func TestABranchWithoutBracesHasAProbeOfItsOwn(t *testing.T) {
	testkit.NodeModules(t)
	const text = `const seen = []
for (const n of [1, 2]) if (n > 5) seen.push("never") // a note
  else if (n > 1) seen.push(n) /* another */
  else seen.push(-n) // the last
if(seen[5])seen.pop();seen.push(3)
for (let i = 0; i < 0; i++) seen.shift()
console.log(seen.join())
`
	source, err := mutators.Decode("a.js", []byte(text))
	testkit.Must(t, err)
	targets := []project.Target{{Source: source}}
	probes := newProbes(targets, findLoops(targets))
	output, err := exec.CommandContext(t.Context(), "node", "-e", `process.mutboxHit = (probe) => console.log(probe);`+string(probes.files["a.js"])).CombinedOutput()
	if err != nil || !strings.Contains(string(output), "\n-1,2,3\n") {
		t.Fatalf("%v: %s", err, output)
	}
	var missed []string
	for probe, statement := range probes.statements[source].spans {
		if !strings.Contains("\n"+string(output), fmt.Sprintf("\n%d\n", probe)) {
			missed = append(missed, text[statement.Start:statement.End])
		}
	}
	if got := strings.Join(missed, " "); got != `seen.push("never") seen.pop(); seen.shift()` {
		t.Errorf("it has not run %s", got)
	}
}
