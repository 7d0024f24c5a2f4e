package cli

import (
	"cmp"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/kballard/go-shellquote"
	"pgregory.net/rapid"

	"mutbox/internal/fault"
	"mutbox/reports"
)

func parseAndCheck(args []string) (*commandLine, error) {
	line, err := parse(args)
	return line, cmp.Or(err, line.check())
}

// spelledFlags returns the line's flags as --name=value, sorted by name.
func spelledFlags(line *commandLine) (flags []string) {
	for _, name := range slices.Sorted(maps.Keys(line.flags)) {
		for _, value := range line.flags[name] {
			flags = append(flags, "--"+name+"="+value)
		}
	}
	return flags
}

func TestArgumentsAreSortedByRole(t *testing.T) {
	for typed, want := range map[string][3]string{
		"run -- x":                                {"", "", "x"},
		"run x":                                   {"", "x", ""},
		"run a --parallel 4 b -- c --help -- d":   {"--workers=4", "a b", "c --help -- d"},
		"-C run run help":                         {"--C=run", "help", ""},
		"run -o - -mx --mutate=y=z -m=w":          {"--mutate=x --mutate=y=z --mutate=w --output=-", "", ""},
		"run --pytest-args --help --isolate true": {"--isolate=true --pytest-args=--help", "true", ""},
		"run --pytest-args -mslow -memory 1g -":   {"--memory=1g --pytest-args=-mslow", "-", ""},
		"run --skip-lines=--x -ma=b --ignore=":    {"--ignore= --mutate=a=b --skip-lines=--x", "", ""},
	} {
		line, err := parseAndCheck(strings.Fields(typed))
		got := [3]string{strings.Join(spelledFlags(line), " "), strings.Join(line.arguments, " "), strings.Join(line.trailing, " ")}
		if err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", typed, got, err, want)
		}
	}
}

func TestFlagsMeanTheSameWhereverTheyStand(t *testing.T) {
	flags := [][]string{{"--workers", "2"}, {"--isolate"}, {"-o", "-"}, {"--pytest-args", "-x"}, {"--memory=1g"}}
	rapid.Check(t, func(t *rapid.T) {
		parts := [][]string{{"run"}, {"a"}, {"b"}}
		for _, flag := range flags {
			parts = slices.Insert(parts, rapid.IntRange(0, len(parts)).Draw(t, "place"), flag)
		}
		line, err := parseAndCheck(slices.Concat(parts...))
		want := []string{"--isolate=true", "--memory=1g", "--output=-", "--pytest-args=-x", "--workers=2"}
		if err != nil || !reflect.DeepEqual(spelledFlags(line), want) || !reflect.DeepEqual(line.arguments, []string{"a", "b"}) {
			t.Fatalf("got %+v, %v", line, err)
		}
	})
}

func TestAnyArgumentsAreUnderstoodOrRefused(t *testing.T) {
	word := rapid.OneOf(rapid.SampledFrom([]string{"run", "show", "help", "--", "-", "", "-C", "--json", "--all", "-="}), rapid.StringMatching(`-{0,3}[a-zé=]{0,5}`))
	rapid.Check(t, func(t *rapid.T) {
		if _, err := parseAndCheck(rapid.SliceOfN(word, 0, 5).Draw(t, "args")); err != nil && !fault.IsRefusal(err) {
			t.Fatalf("%v is no refusal", err)
		}
	})
}

func TestEveryExampleIsAValidCommandLine(t *testing.T) {
	for _, c := range commands {
		if len(c.Examples) == 0 {
			t.Errorf("%s has no example", c.Name)
		}
		for _, example := range c.Examples {
			_, typed, _ := strings.Cut(example.Line, "mutbox ")
			typed, _, _ = strings.Cut(typed, " | ")
			words, _ := shellquote.Split(strings.TrimSuffix(typed, ")"))
			if line, err := parseAndCheck(words); err != nil || line.command.Name != c.Name {
				t.Errorf("%s: %v", example.Line, err)
			}
		}
	}
}

func TestTheFirstSignalCancelsAndTheSecondExits(t *testing.T) {
	signals, exits := make(chan os.Signal), make(chan int)
	ctx := watch(signals, func(code int) { exits <- code })
	signals <- syscall.SIGTERM
	<-ctx.Done()
	select {
	case code := <-exits:
		t.Fatalf("exit %d after one signal", code)
	case signals <- syscall.SIGINT:
	}
	if code := <-exits; code != 130 {
		t.Errorf("exit %d, want 130", code)
	}
}

func TestOnlyAMissingVerdictFailsARun(t *testing.T) {
	for status, fails := range map[reports.Status]bool{
		reports.Survived: false, reports.NoCoverage: false, reports.Ignored: false, reports.CompileError: false,
		reports.RuntimeError: true, reports.Pending: true,
	} {
		report := reports.New()
		report.Files["a.py"] = &reports.File{Mutants: []reports.Mutant{{Status: reports.Killed}, {Status: status}}}
		if err := incomplete(report); (err != nil) != fails || fault.IsRefusal(err) {
			t.Errorf("%s: got %v", status, err)
		}
	}
}
