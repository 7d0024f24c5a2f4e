package config

import (
	"strings"
	"testing"
)

func TestAnotherToolsFileThatCannotBeReadIsRefused(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"stryker.conf.json", "{\n\"reporters\": [] \"thresholds\": {\"break\": 80}}", "stryker.conf.json:2: not valid JSON"},
		{"stryker.conf.json", "", "not valid JSON"},
		{"stryker.conf.json", "null", "not an object"},
		{"stryker.conf.json", `[{"thresholds": {"break": 80}}]`, "not an object"},
		{"stryker.conf.json", `{"thresholds": {"break": [80]}}`, "thresholds.break is not a number"},
		{"stryker.conf.json", `{"thresholds": {"break": ""}}`, "the value is empty"},
		{"stryker.conf.json", `{"thresholds": 80}`, `"thresholds" is not understood`},
		{"stryker.conf.json", `{"Threshold": {"break": 80}}`, `"Threshold" is not understood`},
		{"stryker.conf.json", `{"thresholds": {"brake": 80}}`, `"thresholds.brake" is not understood`},
		{"stryker.conf.json/inside", "", "not a regular file"},
		{".cargo/mutants.toml", "features = [", "mutants.toml:1:"},
		{"pyproject.toml", "[tool.mutmut]\npaths_to_mutate = src", "pyproject.toml:2:"},
		{"pyproject.toml", "[tool.Mutmut]\n", "did you mean [tool.mutmut]?"},
		{"setup.cfg", "[mutmut]\npaths_to_mutate src\n", "[mutmut] is not valid"},
	} {
		s := newSite(t)
		s.write("project/"+c.file, c.text)
		s.refuses(nil, c.want)
		s.write("project/mutbox.toml", "")
		s.load(nil)
	}
}

func TestAFaultInAnotherPartOfASharedFileIsLeftAlone(t *testing.T) {
	s := newSite(t)
	s.write("project/pyproject.toml", "[project\ndependencies = ['mutmut']")
	s.write("project/setup.cfg", "[flake8]\nnot a key\n[mutmut]\n  runner = make\n  paths_to_mutate = \"src\"\n[other]\nnor this")
	s.equal(s.load(nil).Paths, []string{"src"})
}

func TestAnotherToolsFileMeansTheSameWithAnyLineEnds(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		s := newSite(t)
		s.write("project/stryker.conf.json", strings.ReplaceAll("{ // the floor\n\"thresholds\": {\"break\": 80, \"low\": 60}}\n", "\n", end))
		s.equal(s.load(nil).Gate.FailUnder, new(80.0))
		s.write("project/setup.cfg", strings.ReplaceAll("[metadata]\nname = a\n[mutmut]\npaths_to_mutate = src\ndo_not_mutate =\n  a.py\n\n  # old.py\n  b.py\n", "\n", end))
		cfg := s.load(flags{"fail-under": {"80"}})
		s.equal([][]string{cfg.Paths, cfg.Ignore}, [][]string{{"src"}, {"a.py", "b.py"}})
		s.equal(strings.HasPrefix(cfg.Notices[1], "stryker.conf.json is not read"), true)
	}
}

func TestAPackageKeepsItsStrykerSettingsInAWorkspace(t *testing.T) {
	s := newSite(t)
	s.write("project/package.json", `{"workspaces": ["a"]}`)
	s.write("project/a/package.json", "{}")
	s.write("project/a/stryker.conf.json", `{"mutate": ["*.js", "!./b.js"], "ignorePatterns": ["/out", "tmp"], "files": ["*.js"], "thresholds": {"break": 80}}`)
	inside := s.input(nil)
	inside.Cwd += "/a"
	for _, input := range []Input{inside, s.input(flags{"cwd": {"a"}})} {
		cfg, err := Load(input)
		s.check(err)
		s.equal([]any{cfg.Gate.FailUnder, cfg.Mutate, cfg.Ignore, len(cfg.Files)}, []any{new(80.0), []string{"a/*.js", "!a/b.js"}, []string{"a/out", "tmp"}, 0})
	}
}

func TestAProgramThatMaySetAThresholdNeedsAFloor(t *testing.T) {
	for program, mayGate := range map[string]bool{
		"export default {thresholds: {break: 80}}":                                     true,
		"module.exports = {mutate: ['src/**/*.js'], ...require('./base'), a: '**/*'}":  true,
		"/** @type {import('@stryker-mutator/api/core').Options} */ export default {}": false,
	} {
		s := newSite(t)
		s.write("project/stryker.conf.js", program)
		s.equal(s.load(nil).RefuseUnreadGate() != nil, mayGate)
		s.check(s.load(flags{"fail-under": {"0"}}).RefuseUnreadGate())
	}
}

func TestAThresholdBehindAnotherToolsFileIsNotDropped(t *testing.T) {
	for _, c := range []struct {
		file, text string
		mayGate    bool
	}{
		{"stryker.conf.json", `{"thresholds": {"break": 80}}`, true},
		{"stryker.conf.json", `{"thresholds": {"brake": 80}}`, true},
		{"stryker.conf.json", `{"mutate": [] "thresholds": {"break": 80}}`, true},
		{"stryker.config.mjs", "export default {thresholds: {break: 80}}", true},
		{"stryker.conf.json", `{"thresholds": {"high": 80, "break": null}}`, false},
		{"stryker.config.mjs", "export default {}", false},
	} {
		for first, text := range map[string]string{"setup.cfg": "[mutmut]\n", ".cargo/mutants.toml": "features = []"} {
			s := newSite(t)
			s.write("project/"+first, text)
			s.write("project/"+c.file, c.text)
			if c.mayGate {
				s.refuses(nil, c.file+" may set a threshold")
			} else {
				s.load(nil)
			}
			s.load(flags{"fail-under": {"0"}})
		}
	}
}
