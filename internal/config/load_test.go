package config

import (
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"mutbox/images"
	"mutbox/internal/fault"
	"mutbox/internal/gate"
	"mutbox/internal/paths"
	"mutbox/internal/project"
	"mutbox/mutators"
	"mutbox/sandbox"
)

type flags = map[string][]string

// A site is a project in work/project, with room beside it for what lies outside.
type site struct {
	*testing.T
	work, root string
	variables  map[string]string
}

func newSite(t *testing.T) *site {
	work := paths.Resolve(t.TempDir())
	s := &site{T: t, work: work, root: filepath.Join(work, "project"), variables: map[string]string{}}
	s.write("project/.git/HEAD", "")
	s.write("project/src/a.py", "")
	return s
}

func (s *site) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) write(name, text string) {
	s.Helper()
	path := filepath.Join(s.work, name)
	s.check(os.MkdirAll(filepath.Dir(path), 0o755))
	s.check(os.WriteFile(path, []byte(text), 0o644))
}

func (s *site) input(given flags) Input {
	input := Input{Flags: given, Cwd: s.root, StartsSandbox: true, LookupEnv: func(name string) (string, bool) {
		value, ok := s.variables[name]
		return value, ok
	}}
	for _, option := range Options {
		input.Groups = append(input.Groups, option.Group)
	}
	return input
}

func (s *site) load(given flags) *Config {
	s.Helper()
	cfg, err := Load(s.input(given))
	s.check(err)
	return cfg
}

func (s *site) refuses(given flags, want string) {
	s.Helper()
	if _, err := Load(s.input(given)); !fault.IsRefusal(err) || !strings.Contains(err.Error()+"\n"+fault.HintOf(err), want) {
		s.Errorf("%q: got %v (%s), want a refusal with %q", given, err, fault.HintOf(err), want)
	}
}

func (s *site) equal(got, want any) {
	s.Helper()
	if !reflect.DeepEqual(got, want) {
		s.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestDefaults(t *testing.T) {
	s := newSite(t)
	s.equal(s.load(nil), &Config{
		Options: project.Options{Root: s.root, Env: "auto"},
		Dir:     s.root, FlakyRuns: 2, TimeoutMultiplier: 10, BaselineTimeout: 30 * time.Minute,
		Sandbox: "auto", Memory: 2 << 30, Disk: 1 << 30, Pids: 512, Network: "none", Cluster: sandbox.Cluster{PodTimeout: 10 * time.Minute},
		Rounds: Rounds{Count: 10, Least: 1, Most: 5}, Stream: Stream{ToolTimeout: time.Minute},
	})
}

func TestEveryOptionMeansTheSameAsFlagVariableAndKey(t *testing.T) {
	s := newSite(t)
	s.variables["TOKEN"] = "a,b"
	s.write("ca.pem", "PEM")
	samples := map[string]string{
		"paths": "src, src/a.py", "mutate": "./src/*.{py,pyi},b.py", "ignore": "**/old", "extensions": "PY", "files": "!data/**",
		"mutant": "3FA9", "operators": "boundary,regex_*", "skip-operators": "number", "noise": "wording", "well-typed": "true", "no-pragmas": "true",
		"python": ".venv/bin/python", "tests-dir": "src/", "pytest-args": `-k "a, b"`, "command": "python -m unittest",
		"flaky-runs": "0", "timeout-multiplier": "2.5", "timeout": "1.5", "baseline-timeout": "2m",
		"isolate": "1", "verify-survivors": "Yes", "no-cache": "on", "workers": "3", "max-time": "1h",
		"sandbox": "Docker", "env": "auto", "image": "python:3.12", "memory": "4GiB", "disk": "100m", "pids": "64",
		"network": "host", "mount": "src:/data:rw,/usr", "pass-env": "TOKEN,A=b=c", "runtime": "runsc",
		"report": "json", "output": "out.json", "log-level": "debug",
		"lang": "TS,golang", "cwd": "src/", "build": "make a, b", "jsonl": "true", "tool": `tee -a "a, b"`, "tool-timeout": "5",
		"rounds": "3", "forever": "false", "mru": "4", "seed": "0",
		"function": "Cart::add,f*", "skip-lines": "a{1,2}", "diff": "main", "diff-lines": "true", "diff-code": "true", "sample": "0.5", "sample-seed": "3", "shard": "2 / 4",
		"covered-only": "true", "no-stats": "true", "type-checker": "mypy", "cache-dir": "kept", "cache-pre-sync": "a, b", "cache-post-sync": "c",
		"fail-under": "80", "fail-on-undetected": "true", "accepted": "a.json", "base-image": "ruby:3", "copy-git": "true",
		"install-env": "TOKEN", "install-file": "../ca.pem:.npmrc", "install-ca": "../ca.pem", "install-network": "host",
		"kube-context": "ci", "namespace": "team", "pod-template": "../ca.pem", "pod-timeout": "3m", "loader-image": "busybox",
	}
	want := &Config{
		Options: project.Options{
			Root: s.root, Paths: []string{"src", "src/a.py"}, Mutate: []string{"src/*.{py,pyi}", "b.py"}, Ignore: []string{"**/old"},
			Extensions: []string{".py"}, Files: []string{"!data/**"}, Mutants: []string{"3fa9"},
			Operators: []string{"boundary", "regex_*"}, SkipOperators: []string{"number"}, Noise: []string{"wording"}, WellTyped: true, NoPragmas: true,
			Python: s.root + "/.venv/bin/python", TestsDirs: []string{"src"}, PytestArgs: []string{"-k", "a, b"}, Command: []string{"python", "-m", "unittest"},
			Env: "auto", Image: "python:3.12", Mounts: []images.Mount{{Source: s.root + "/src", Target: "/data", Writable: true}, {Source: "/usr", Target: "/usr"}},
			PassEnv: []string{"TOKEN=a,b", "A=b=c"}, Languages: []mutators.Language{mutators.TypeScript, mutators.Go}, Cwd: "src", Build: "make a, b",
			Choice: project.Choice{
				Diff: "main", DiffLines: true, DiffCode: true, Functions: []string{"Cart.add", "f*"}, SkipLines: []string{"a{1,2}"}, SampleShare: 0.5, SampleSeed: 3, Shard: 2, Shards: 4,
			},
			TypeChecker: "mypy", BaseImage: "ruby:3",
		},
		Dir:               s.root,
		TimeoutMultiplier: 2.5, Timeout: 1500 * time.Millisecond, BaselineTimeout: 2 * time.Minute,
		Isolate: true, VerifySurvivors: true, NoCache: true, Workers: 3, MaxTime: time.Hour,
		Sandbox: "docker", Memory: 4 << 30, Disk: 100 << 20, Pids: 64, Network: "host",
		Runtime: "runsc",
		Cluster: sandbox.Cluster{Context: "ci", Namespace: "team", PodTemplate: []byte("PEM"), PodTimeout: 3 * time.Minute, LoaderImage: "busybox"},
		Reports: []Output{{"json", s.root + "/out.json"}}, LogLevel: slog.LevelDebug,
		Stream:      Stream{JSONL: true, Tool: `tee -a "a, b"`, ToolTimeout: 5 * time.Second},
		Rounds:      Rounds{Count: 3, Least: 1, Most: 4, SeedGiven: true},
		CoveredOnly: true, Narrowed: true, NoStats: true, Cache: Cache{Dir: s.root + "/kept", PreSync: "a, b", PostSync: "c"},
		Gate:    gate.Rules{FailUnder: new(80.0), FailOnUndetected: true, Accepted: s.root + "/a.json"},
		CopyGit: true,
		Install: Install{images.Access{Env: []string{"TOKEN=a,b"}, Files: map[string][]byte{".npmrc": []byte("PEM")}, Certificates: []byte("PEM")}, "host"},
	}
	for _, source := range []Source{FromFile, FromVariable, FromFlag} {
		given, keys := flags{"trust-config": {"true"}}, ""
		s.variables = map[string]string{"TOKEN": "a,b"}
		for _, option := range Options {
			sample, ok := samples[option.Name]
			switch {
			// --mutations excludes --mru and --yes and --kubeconfig have no key. Each has a test of its own.
			case option.set == nil || option.Name == "mutations" || option.Name == "yes" || option.Name == "kubeconfig":
			case !ok:
				t.Fatalf("no sample for %s", option.Name)
			case source == FromFile || !option.From(source):
				keys += strings.ReplaceAll(option.Name, "-", "_") + " = '" + sample + "'\n"
			case source == FromVariable:
				s.variables[option.Variables()[0]] = sample
			default:
				given[option.Name] = []string{sample}
			}
		}
		s.write("project/mutbox.toml", keys)
		s.equal(s.load(given), want)
	}
}

func TestAStrongerSourceReplacesAWeakerOne(t *testing.T) {
	s := newSite(t)
	s.write("project/mutbox.toml", "workers = 1\nisolate = true\nignore = ['a,b']\ncommand = ['make', 'a b']\npaths = 'src'")
	cfg := s.load(nil)
	s.equal([]any{cfg.Workers, cfg.Isolate, cfg.Ignore, cfg.Command}, []any{1, true, []string{"a,b"}, []string{"make", "a b"}})

	s.variables = map[string]string{"MUTBOX_PARALLEL": "2", "MUTBOX_IGNORE": "c,d", "MUTBOX_ISOLATE": "", "MUTBOX_MUTANT": "ab"}
	cfg = s.load(nil)
	s.equal([]any{cfg.Workers, cfg.Isolate, cfg.Ignore, len(cfg.Mutants)}, []any{2, true, []string{"c", "d"}, 0})

	input := s.input(flags{"workers": {"9", "3"}, "isolate": {"false"}, "ignore": {"e", "f,g"}})
	input.Paths, input.Command = []string{"src/a.py"}, []string{"tox"}
	cfg, err := Load(input)
	s.check(err)
	s.equal([]any{cfg.Workers, cfg.Isolate, cfg.Ignore, cfg.Command, cfg.Paths}, []any{3, false, []string{"e", "f", "g"}, []string{"tox"}, []string{"src/a.py"}})
}

func TestBadValuesAreRefusedByName(t *testing.T) {
	s := newSite(t)
	s.check(os.Symlink(s.work, filepath.Join(s.root, "out")))
	for name, values := range (flags{
		"memory": {"512", "-1g", "0", "lots", "1e30g", "NaN", ""}, "disk": {"0", "1k"}, "pids": {"0", "-1", "1.5", "99999999999999999999"},
		"workers": {"0", "1025", "two"}, "flaky-runs": {"-1", "1001"}, "timeout-multiplier": {"0", "NaN", "Inf", "1,5"},
		"timeout": {"0", "-5", "NaN", "1 hour", "9999999h"}, "baseline-timeout": {"0s"}, "max-time": {"never"},
		"sandbox": {"none"}, "env": {"cloud"}, "log-level": {"loud"}, "isolate": {"maybe"},
		"image": {"a b", "--privileged"}, "network": {"container:other"}, "runtime": {"../sh"},
		"mount": {"absent", "src:relative", "src:/", "src:/a:/b", ":/a"}, "pass-env": {"1A", "=x", "A=b,c/d", "MUTBOX_MUTANT=1"},
		"mutate": {"[a", "{a", "/etc/*", "../*", strings.Repeat("{*,*}", 11), strings.Repeat("a,", maxItems+1)}, "files": {"!"}, "extensions": {"txt"}, "mutant": {"xyz"}, "operators": {"nothing"},
		"paths": {"..", "/", "out", "absent"}, "tests-dir": {"..", "out"}, "pytest-args": {`-k "a`}, "python": {"a\x00b", strings.Repeat("a", maxValueLength+1)},
		"report": {"pdf", "json=", "json=src"}, "output": {"new/"},
	}) {
		for _, value := range values {
			s.refuses(flags{name: {value}}, "--"+name+": ")
		}
	}
}

func TestAnUnsetVariableIsNotPassedInSilence(t *testing.T) {
	s := newSite(t)
	cfg := s.load(flags{"pass-env": {"ABSENT,EMPTY="}})
	s.equal(cfg.PassEnv, []string{"EMPTY="})
	s.equal(cfg.Notices, []string{"ABSENT is not set, so the tests do not get it"})
}

func TestReportsFindTheirFiles(t *testing.T) {
	s := newSite(t)
	s.equal(s.load(flags{"report": {"json,html=../a.html,json"}}).Reports,
		[]Output{{"json", s.root + "/.mutbox/report.json"}, {"html", s.work + "/a.html"}})
	s.equal(s.load(flags{"report": {"json"}, "output": {"-"}}).ReportsToStdout(), true)
	s.refuses(flags{"report": {"json=a"}, "output": {"b"}}, "both name a file")
	s.refuses(flags{"report": {"json=a,html=a"}}, "would both go to")

	s.write("project/mutbox.toml", "report = 'json'\noutput = 'a.json'")
	s.equal(s.load(flags{"output": {"b"}}).Reports, []Output{{"json", s.root + "/b"}})
	s.equal(s.load(flags{"report": {"html"}}).Reports, []Output{{"html", s.root + "/.mutbox/report.html"}})
}

func TestAnImageYieldsOnlyToAStrongerSource(t *testing.T) {
	s := newSite(t)
	s.refuses(flags{"image": {"a"}, "sandbox": {"process"}}, "exclude each other")
	s.refuses(flags{"image": {"a"}, "env": {"host"}}, "exclude each other")
	s.variables = map[string]string{"MUTBOX_SANDBOX": "process"}
	s.equal(s.load(flags{"image": {"a"}}).Sandbox, "docker")
	// The tests run in the image, so they do not have this machine's system and files.
	s.equal([]bool{s.load(nil).OnHost, s.load(flags{"image": {"a"}}).OnHost}, []bool{true, false})
	s.variables = map[string]string{"MUTBOX_IMAGE": "a"}
	cfg := s.load(flags{"sandbox": {"process"}})
	s.equal([]any{cfg.Sandbox, cfg.Image, len(cfg.Notices)}, []any{"process", "", 1})
}

func TestTheProjectIsTheNearestOneAround(t *testing.T) {
	s := newSite(t)
	for _, name := range []string{
		"project/packages/b/setup.py", "project/packages/b/b/x.py", "project/pkg/__init__.py", "project/pkg/tests/t.py",
		"project/samples/bare/tests/t.py", "home/pyproject.toml", "home/scratch/x.py", "shared/pyproject.toml", "shared/mine/x.py",
	} {
		s.write(name, "")
	}
	t.Setenv("HOME", filepath.Join(s.work, "home"))
	s.check(os.Chmod(filepath.Join(s.work, "shared"), 0o777|os.ModeSticky))
	for cwd, want := range map[string]string{
		"project/src": "project", "project/pkg": "project", "project/packages/b/b": "project/packages/b",
		"project/samples/bare": "project/samples/bare", "home/scratch": "home/scratch", "shared/mine": "shared/mine",
	} {
		_, root, err := findRoot(filepath.Join(s.work, cwd), "")
		s.check(err)
		s.equal(root, filepath.Join(s.work, want))
	}
}

func TestFromASubfolderFlagsStartThereAndKeysAtTheTop(t *testing.T) {
	s := newSite(t)
	s.write("project/mutbox.toml", "tests-dir = 'src'")
	input := s.input(flags{"paths": {"a.py"}})
	input.Cwd += "/src"
	cfg, err := Load(input)
	s.check(err)
	s.equal(slices.Concat(cfg.Paths, cfg.TestsDirs), []string{"src/a.py", "src"})
}

func TestNoTwoOptionsShareAName(t *testing.T) {
	seen := map[string]bool{}
	for _, option := range Options {
		for _, name := range option.Names() {
			if seen[name] {
				t.Errorf("%s is declared twice", name)
			}
			seen[name] = true
		}
	}
}

func TestWordsAreSplitAsInAShell(t *testing.T) {
	for text, want := range map[string][]string{
		"-x # it's quick\r\n-q\r\n": {"-x", "-q"},
		"# nothing":                 nil,
		`-k 'a #b' "c #d" e#f \#g`:  {"-k", "a #b", "c #d", "e#f", "#g"},
		`-run A|(B) "\d\"" $HOME`:   {"-run", "A|(B)", `\d"`, "$HOME"},
	} {
		if got, err := (setting{values: []string{text}}).items(Words); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}
