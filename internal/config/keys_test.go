package config

import "testing"

func TestEveryOptionDeclaresItsEffect(t *testing.T) {
	for _, option := range Options {
		if option.effect == 0 {
			t.Errorf("--%s does not say whether it changes verdicts", option.Name)
		}
		if option.get == nil && option.effect != changesNothing && option.effect != changesEnvironment {
			t.Errorf("--%s is part of a key, but its field has no get", option.Name)
		}
	}
}

func TestAnUndeclaredOptionChangesVerdicts(t *testing.T) {
	declared := Options
	t.Cleanup(func() { Options = declared })
	Options = []Option{{Name: "new", field: put(func(c *Config) *string { return &c.Build }, verbatim)}}
	var before, after Config
	after.Build = "make"
	if before.VerdictKey() == after.VerdictKey() {
		t.Error("the key ignores it")
	}
}

func TestEachOptionChangesOnlyItsOwnKey(t *testing.T) {
	verdicts := map[string]string{
		"untrusted": "true", "cwd": "src", "files": "src/**", "tests-dir": "src", "pytest-args": "-x", "command": "make test", "build": "make",
		"flaky-runs": "3", "timeout-multiplier": "3", "timeout": "3", "baseline-timeout": "3", "isolate": "true", "verify-survivors": "true",
		"covered-only": "true", "no-stats": "true", "type-checker": "mypy", "copy-git": "true", "memory": "1g", "disk": "2g", "pids": "99",
		"network": "host", "pass-env": "A=1", "runtime": "runsc",
	}
	scope := map[string]string{
		"paths": "src", "mutate": "*.py", "ignore": "*.py", "extensions": "py", "lang": "python", "mutant": "ab", "operators": "all",
		"skip-operators": "arithmetic", "noise": "wording", "well-typed": "true", "no-pragmas": "true", "function": "f", "skip-lines": "log", "diff": "main", "sample": "0.5",
		"sample-seed": "1", "shard": "1/2",
	}
	neither := map[string]string{"workers": "3", "max-time": "9", "fail-under": "50", "report": "json", "log-level": "debug", "cache-dir": "c", "yes": "true"}
	s := newSite(t)
	usual := s.load(nil)
	for _, values := range []map[string]string{verdicts, scope, neither} {
		for name, value := range values {
			cfg := s.load(flags{name: {value}})
			inVerdicts, inScope := cfg.VerdictKey() != usual.VerdictKey(), cfg.ScopeKey() != usual.ScopeKey()
			if inVerdicts != (verdicts[name] != "") || inScope != (scope[name] != "") {
				t.Errorf("--%s changes the verdict key: %t, and the scope key: %t", name, inVerdicts, inScope)
			}
		}
	}
}
