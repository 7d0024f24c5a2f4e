package rust

import (
	"cmp"
	"regexp"
	"runtime"
	"slices"
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/salvage"
	"mutbox/mutators/internal/syntax"
)

// A truth is the value of a predicate, ordered so that min is `all` and max is `any`.
type truth uint8

const (
	no    truth = iota
	maybe       // a build script or the compiler's flags decide; such code is mutated
	yes
)

func (t truth) not() truth { return yes - t }

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

// neverSet holds the names that only tests, documentation and other tools set.
var neverSet = g.Set("false", "FALSE", "test", "doc", "doctest", "docsrs", "doc_cfg", "rustdoc", "miri", "clippy", "rustfmt",
	"fuzzing", "loom", "kani", "tarpaulin", "coverage", "coverage_nightly", "bench", "windows")

// targets holds the values of the `target_*` keys, by Go's name for a system or a processor.
var targets = map[string]map[string]string{
	"linux":  {"target_os": "linux", "target_family": "unix", "target_vendor": "unknown", "target_env": "gnu"},
	"darwin": {"target_os": "macos", "target_family": "unix", "target_vendor": "apple", "target_env": ""},
	"amd64":  {"target_arch": "x86_64", "target_pointer_width": "64", "target_endian": "little"},
	"arm64":  {"target_arch": "aarch64", "target_pointer_width": "64", "target_endian": "little"},
}

// evaluate gives a predicate's value in the build that is not for unit tests.
func (f *file) evaluate(m meta) truth {
	if f.build.Any && m.list == nil && !neverSet[m.name] {
		return maybe
	}
	switch m.name {
	case "all":
		return f.evaluateAll(m.list)
	case "not":
		return f.evaluateAll(m.list).not()
	case "any":
		result := no
		for _, inner := range metasIn(m.list) {
			result = max(result, f.evaluate(inner))
		}
		return result
	case "feature":
		return truthOf(slices.Contains(f.build.Features, m.value))
	case "debug_assertions":
		return truthOf(!f.build.Release)
	case "unix", "true": // mutbox runs on no other family
		return yes
	}
	for _, platform := range []string{cmp.Or(f.build.OS, runtime.GOOS), cmp.Or(f.build.Arch, runtime.GOARCH)} {
		if value, known := targets[platform][m.name]; known {
			return truthOf(value == m.value)
		}
	}
	key := m.name
	if m.value != "" {
		key += `="` + strings.ReplaceAll(m.value, " ", "") + `"`
	}
	switch always, isSet := f.build.Cfgs[key]; {
	case neverSet[m.name], f.build.Cfgs != nil && !isSet && !setByCompiler.MatchString(m.name):
		return no
	case always:
		return yes
	}
	return maybe
}

var setByCompiler = regexp.MustCompile(`^(target_|sanitize|(panic|proc_macro|overflow_checks|ub_checks|relocation_model|version|accessible)$)`)

func (f *file) evaluateAll(list *node) truth {
	result := yes
	for _, m := range metasIn(list) {
		result = min(result, f.evaluate(m))
	}
	return result
}

// Unbuilt returns the parts of a file that a build leaves out, in order and with their attributes.
func Unbuilt(text string, build g.Build) (spans []syntax.Span) {
	read, err := salvage.Read(&Grammar, text, build)
	if err != nil {
		return nil
	}
	f := read.Reader.(*reader).file
	f.Root.Walk(func(n *node) {
		if f.unbuilt[n] && (len(spans) == 0 || spans[len(spans)-1].End <= n.Start) {
			spans = append(spans, syntax.Between(firstAttribute(n).Start, n.End))
		}
	})
	return spans
}
