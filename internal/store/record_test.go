package store

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"testing"

	"mutbox/reports"
)

// The fixture is the journal of a real run by an earlier release, without its finish mark.
func TestAJournalOfVersion1OpensWhole(t *testing.T) {
	text, err := os.ReadFile("testdata/journal-v1")
	must(t, err)
	lines := slices.Collect(bytes.Lines(text))
	header, _ := unframe(lines[0])
	content := readJournal[Record](bytes.NewReader(text), header)
	if content.size != int64(len(text)) || len(content.records) != 10 {
		t.Fatalf("got %+v", content)
	}
	for i, record := range content.records {
		again, err := json.Marshal(record)
		if must(t, err); !bytes.Equal(frame(again), lines[i+1]) {
			t.Errorf("%s is written back as %s", lines[i+1], again)
		}
	}
	broken, kill := content.records[0].Quarantined, content.records[1]
	if broken.Name != "tests/test_calc.py::test_broken" || broken.Failures != 4 ||
		kill.Suite != "python" || kill.Mutant != "8bf1878c7da9" || kill.Verdict.Status != reports.Killed || kill.Verdict.Killer != "41b874e03c57" {
		t.Errorf("got %+v and %+v", broken, kill)
	}
}
