package jstest

import (
	"strings"
	"testing"

	"mutbox/internal/lang/node/npm"
	"mutbox/sandbox"
)

func TestATypeErrorIsToldFromAFailedTest(t *testing.T) {
	const rejection, failure = "a.ts(1,2): error TS2322: no", `{"event":"failed","name":"quotes the compiler"}` + "\n"
	for report, rejected := range map[string]bool{
		"":      true,
		failure: false,
		failure + `{"event":"fault","message":"` + rejection + `"}`:                                   true,
		`{"event":"failed","name":"imports late","message":"Error: src/a.ts:1:2 - error TS2322: no"}`: true,
		`{"event":"failed","name":"compares","message":"expected ` + rejection + `"}`:                 false,
		`{"event":"fault","message":"[plugin vite-plugin-svelte:compile] A.svelte:1:2 no"}`:           true,
		`{"event":"failed","name":"compares","message":"expected [plugin vite:vue] no"}`:              false,
		`{"event":"failed","name":"the file"}`:                                                        true,
	} {
		if runReport := read(sandbox.Result{Report: []byte(report), Output: []byte(rejection)}); (runReport.Rejection != "") != rejected {
			t.Errorf("%s gives %q", report, runReport.Rejection)
		}
	}
}

func TestJestIsKnownUnderNode(t *testing.T) {
	for line, want := range map[string]string{"node --experimental-vm-modules node_modules/jest/bin/jest.js": "jest", "node test/jest.js": ""} {
		if got := nameOf(npm.Step{Words: npm.Quoted(strings.Fields(line)...)}); got != want {
			t.Errorf("%s is %q", line, got)
		}
	}
}
