package lang

import "testing"

func TestGistIsTheErrorAndNotTheLastLine(t *testing.T) {
	for name, c := range map[string]struct{ output, want string }{
		"pytest under make": {
			"error: a passing test logs this\n>       assert f(1) == 7\nE       assert 5 == 7\nE        +  where 5 = f(1)\n1 failed\nmake: *** [Makefile:2: test] Error 1\n",
			"assert 5 == 7",
		},
		"unittest": {
			"FAIL: test_a (t.T)\nTraceback (most recent call last):\n  File \"t.py\", line 4\nAssertionError: 5 != 7\n\nFAILED (failures=1)\n",
			"AssertionError: 5 != 7",
		},
		"a handled exception": {
			"KeyError: 'a'\n\nDuring handling of the above exception, another exception occurred:\n\n    raise Bad(\"error: \" + why)\nRuntimeError: no database\nSee the wiki\n",
			"RuntimeError: no database",
		},
		"go test": {"--- FAIL: TestAdd (0.00s)\n    add_test.go:7: got 5, want 6\nFAIL\nFAIL\texample.com/p\t0.1s\n", "add_test.go:7: got 5, want 6"},
		"a build script": {
			"error: failed to run custom build command for `p`\n\nCaused by:\n  process didn't exit successfully: `build`\n  --- stderr\n\n" +
				"  thread 'main' panicked at build.rs:3:5:\n  fatal: not a git repository\n  note: run with `RUST_BACKTRACE=1`\n",
			"fatal: not a git repository",
		},
		"cargo's causes": {
			"error: failed to get `b` as a dependency\n\nCaused by:\n  Unable to update /b\n\nCaused by:\n  failed to read `/b/Cargo.toml`\n\nCaused by:\n  No such file or directory (os error 2)\n",
			"failed to read `/b/Cargo.toml`",
		},
		"assert_eq": {
			"thread 'a' panicked at src/lib.rs:9:5:\nassertion `left == right` failed\n  left: 5\n right: 6\nnote: run with\nerror: test failed, to rerun pass `--lib`\n",
			"assertion `left == right` failed left: 5 right: 6",
		},
		"Minitest": {"  1) Failure:\nT#test_a [t.rb:4]:\nExpected false to be truthy.\n\n1 runs, 1 failures\nrake aborted!\n", "Expected false to be truthy."},
		"RSpec":    {"  1) a\n     Failure/Error: expect(a).to be\n\n       expected nil to evaluate to true\n\nrspec ./a_spec.rb:3\n", "expected nil to evaluate to true"},
		"node under npm": {
			"AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:\n\n5 !== 7\n\n    at f (a.js:1:1)\n\nNode.js v22.1.0\nnpm error code 1\n",
			"AssertionError [ERR_ASSERTION]: Expected values to be strictly equal: 5 !== 7",
		},
		"jest": {
			"Error: expect(received).toBe(expected) // Object.is equality\n\nExpected: 7\nReceived: 5\n    at f (a.js:1:1)\n",
			"Error: expect(received).toBe(expected) // Object.is equality Expected: 7 Received: 5",
		},
		"jest's diff": {
			"Error: expect(received).toEqual(expected)\n\n- Expected  - 1\n+ Received  + 1\n\n  Array [\n",
			"Error: expect(received).toEqual(expected)",
		},
		"a compiler":     {"a.c:1:1: warning: unused\nb.go:3:9: undefined: x\nc.go:1:1: more\n", "b.go:3:9: undefined: x"},
		"a script":       {"ok 1 - a\nnot ok 2 - rounds up\n1..2\n", "not ok 2 - rounds up"},
		"no known form":  {"starting\nout of order\nmake: *** [Makefile:2: test] Error 1\n", "out of order"},
		"only a wrapper": {"make: *** [Makefile:2: test] Error 1\n", "make: *** [Makefile:2: test] Error 1"},
	} {
		if got := Gist([]byte(c.output)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
