package jstest

import (
	"bytes"
	"context"
	"strings"
	"testing"

	"mutbox/internal/lang"
	"mutbox/sandbox"
)

// A compilingBox fails each job with its complaints, unless the file is unchecked.
type compilingBox struct {
	lang.Box
	complaints sandbox.Result
}

func (b compilingBox) Run(_ context.Context, job sandbox.Job) (sandbox.Result, error) {
	if bytes.HasPrefix(job.Files["a.ts"], []byte("// @ts-nocheck\n")) {
		return sandbox.Result{Ending: sandbox.Exited}, nil
	}
	b.complaints.Ending, b.complaints.ExitCode = sandbox.Exited, 2
	return b.complaints, nil
}

func TestOnlyAMutantWithNothingButLintsIsTestedUnchecked(t *testing.T) {
	for said, isTested := range map[string]bool{
		"a.ts(1,2): error TS6133: 'x' is declared but its value is never read.":    true,
		"a.ts:1:2 - \x1b[91merror\x1b[0m\x1b[90m TS7027: \x1b[0mUnreachable code.": true,
		"ts-jest[config] (WARN) message TS151001: hint\na.ts(1,2): error TS7030: ": true,
		"a.ts(1,2): error TS6133: unused\na.ts(9,2): error TS2322: wrong type":     false,
		"a.ts(1,2): error TS2322: wrong type":                                      false,
		"expected 6133 to be 1":                                                    false,
	} {
		for _, complaints := range []sandbox.Result{{Output: []byte(said)}, {Report: []byte(said)}} {
			job := sandbox.Job{Files: map[string][]byte{"a.ts": []byte("mutant")}}
			result, err := lenientBox{compilingBox{complaints: complaints}}.Run(t.Context(), job)
			if err != nil || (result.ExitCode == 0) != isTested || string(job.Files["a.ts"]) != "mutant" {
				t.Errorf("%q gives status %d, %v, and leaves %q", said, result.ExitCode, err, job.Files)
			}
		}
	}
}

func TestAnUncheckedFileKeepsWhatMustComeFirst(t *testing.T) {
	for text, want := range map[string]string{
		"a()":                     "// @ts-nocheck\na()",
		"\ufeffa()":               "\ufeff// @ts-nocheck\na()",
		"#!/bin/node\r\na()":      "#!/bin/node\r\n// @ts-nocheck\na()",
		"// @ts-check\r\na()\r\n": "// @ts-nocheck\n// @ts-nocheck\r\na()\r\n",
	} {
		if got := string(unchecked("a.ts", []byte(text))); got != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestAnUncheckedComponentShowsNoPragmaInItsMarkup(t *testing.T) {
	const text = `<script module lang="ts">a()</script><script lang="ts">b()</script><p>c</p>`
	if got, want := string(unchecked("A.svelte", []byte(text))), strings.ReplaceAll(text, `"ts">`, "\"ts\">// @ts-nocheck\n"); got != want {
		t.Errorf("got %q", got)
	}
}
