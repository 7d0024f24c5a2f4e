package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestGuardedKeysNeedTrust(t *testing.T) {
	tried := map[string]bool{}
	for _, keys := range []string{
		`network = "host"`, `mount = ["src"]`, `pass-env = "A=b"`, `runtime = "runsc"`, `image = "a"`,
		`memory = "2049m"`, `disk = "2g"`, `pids = 513`, `workers = 1024`,
		`timeout = "31m"`, `baseline-timeout = 1801`, `timeout-multiplier = 101`, `tool = "cat"`, `tool-timeout = "31m"`,
		`python = "/usr/bin/python3"`, `python = "../venv/bin/python"`, `python = "~/bin/python"`,
		`report = "json=../a.json"`, `report = "json, html=out/a.html"`, `report = "json=src/a.py"`, `report = "json=.GIT/a.json"`,
		`cache-dir = "../cache"`, `cache-pre-sync = "cat"`, `cache-post-sync = "cat"`, `accepted = ".git/a.json"`,
		`base-image = "a"`, `copy-git = true`, `install-env = "A=b"`, `install-file = "src/a.py:.npmrc"`, `install-ca = "src/a.py"`, `install-network = "host"`,
		`sandbox = "kubernetes"`, `kube-context = "a"`, `namespace = "a"`, `pod-template = "src/a.py"`, `pod-timeout = "31m"`, `loader-image = "a"`,
		"output = '/elsewhere/a.json'\nreport = 'json'",
	} {
		t.Run(keys, func(t *testing.T) {
			s := newSite(t)
			s.check(os.Symlink(s.work, filepath.Join(s.root, "out")))
			s.write("project/mutbox.toml", keys)
			s.write("mine.toml", keys)
			key := strings.Fields(keys)[0]
			tried[key] = true
			s.refuses(nil, "mutbox.toml: "+key+": ")
			s.refuses(flags{"config": {"mutbox.toml"}}, "--trust-config")
			s.equal(s.load(flags{"trust-config": {"true"}}), s.load(flags{"config": {"../mine.toml"}}))
		})
	}
	for _, option := range Options {
		if option.Guard != nil && !tried[option.Name] {
			t.Errorf("the guard of %s is not tried", option.Name)
		}
	}
}

func TestModestKeysNeedNoTrust(t *testing.T) {
	s := newSite(t)
	s.write("project/mutbox.toml", `network = "none"
memory = "2g"
pids = 100
workers = 4
timeout = 60
sandbox = "docker"
mount = []
python = ".venv/bin/python"
report = ["json=build/a.json.zst", "html=-"]`)
	s.equal(s.load(nil).Pids, 100)
}

func TestAnOverriddenKeyNeedsNoTrust(t *testing.T) {
	s := newSite(t)
	s.write("project/mutbox.toml", `network = "host"`)
	s.equal(s.load(flags{"network": {"none"}}).Network, "none")
}

func TestOnlyTheUserTurnsTheSandboxOff(t *testing.T) {
	s := newSite(t)
	for _, value := range []string{"process", " Process", "builtin"} {
		s.write("project/pyproject.toml", "[tool.mutbox]\nsandbox = '"+value+"'")
		s.refuses(flags{"trust-config": {"true"}}, "can never do")
	}
	s.write("mine.toml", `sandbox = "process"`)
	s.equal(s.load(flags{"config": {"../mine.toml"}}).Sandbox, "process")
}

func TestNoSymlinkMakesTheProjectsFileTheUsers(t *testing.T) {
	s := newSite(t)
	s.write("project/ci.toml", `network = "host"`)
	s.write("other.toml", `network = "host"`)
	s.check(os.Symlink("project/ci.toml", filepath.Join(s.work, "inward.toml")))
	s.check(os.Symlink("../other.toml", filepath.Join(s.root, "outward.toml")))
	s.check(os.Symlink("project", filepath.Join(s.work, "alias")))
	s.refuses(flags{"config": {"../inward.toml"}}, "--trust-config")
	s.refuses(flags{"config": {"outward.toml"}}, "escapes")
	s.refuses(flags{"config": {"../alias/outward.toml"}}, "escapes")
}

func TestUntrustedReadsOnlyTheUsersFile(t *testing.T) {
	s := newSite(t)
	s.write("project/mutbox.toml", "not even TOML")
	s.write("mine.toml", "pids = 600")
	s.variables["MUTBOX_TRUST_CONFIG"] = "1"
	for file, pids := range map[string]int{"": 512, "mutbox.toml": 512, "../mine.toml": 600} {
		cfg := s.load(flags{"untrusted": {"true"}, "image": {"a"}, "config": {file}})
		s.equal([]any{cfg.Untrusted, cfg.Sandbox, cfg.Pids}, []any{true, "docker", pids})
	}
}
