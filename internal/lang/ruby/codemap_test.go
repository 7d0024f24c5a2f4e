package ruby

import (
	"strings"
	"testing"

	"mutbox/internal/lang/shim"
	"mutbox/internal/model"
	"mutbox/internal/testkit"
	"mutbox/mutators"
)

const sampleCode = `# frozen_string_literal: true
module Shop
  RATE = 20
  def self.short = 11
  def self.long(net = 12)
    if net
      13
    end
    puts(<<~TEXT)
      #{14}
    TEXT
    puts(net,
      RATE + 15)
  end
  def nesting
    def inner = 16
  end
  def folder = [__dir__, 17]
end
`

// sampleLines are those on which Ruby tells of a statement.
var sampleLines = []int{2, 3, 4, 5, 6, 9, 12, 15, 16, 18}

// mutantOf replaces the first place that spells a text.
func mutantOf(t *testing.T, code, text string) (*file, *model.Mutant) {
	t.Helper()
	source, err := mutators.Decode("lib/shop.rb", []byte(code))
	testkit.Must(t, err)
	start := strings.Index(source.Text, text)
	return readFile(0, source, sampleLines), &model.Mutant{Mutant: model.Edit{Start: start, End: start + len(text), Replacement: "nil"}, Source: source}
}

// eachSaving gives the sample as editors save it.
func eachSaving(check func(code string)) {
	check(sampleCode)
	check("\ufeff" + strings.ReplaceAll(sampleCode, "\n", "\r\n"))
}

func TestAMutantRunsWithTheNearestStatementThatRubyTellsOf(t *testing.T) {
	call := func(line int) model.Span { return new(file).calls(line, line) }
	eachSaving(func(code string) {
		for text, want := range map[string]model.Span{
			"20": shim.Lines(0, 3, 3), "11": call(4), "12": call(5), "13": shim.Lines(0, 6, 8), "14": shim.Lines(0, 9, 9), "15": shim.Lines(0, 12, 13),
		} {
			if f, m := mutantOf(t, code, text); f.runs(m) != want {
				t.Errorf("%s: got %v, want %v", text, f.runs(m), want)
			}
		}
	})
}

func TestADefinitionIsTheOutermostMethodAsAnInstanceMethod(t *testing.T) {
	eachSaving(func(code string) {
		f, m := mutantOf(t, code, "11")
		got := *f.definitionOf(m)
		got.Header = strings.TrimSpace(got.Header)
		want := definition{Line: 4, Name: "short", Scope: [2]int{2, 2}, Header: "# frozen_string_literal: true", Text: "def short = 11", Mutated: "def short = nil"}
		if got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}

func TestSomeMutantsHaveNoDefinition(t *testing.T) {
	for name, c := range map[string]struct{ code, text string }{
		"a constant":           {sampleCode, "20"},
		"a nested method":      {sampleCode, "16"},
		"the file's folder":    {sampleCode, "17"},
		"a refinement":         {"using Twice\ndef f = 11\n", "11"},
		"another encoding":     {"# encoding: binary\ndef f = 11\n", "11"},
		"keywords passed on":   {"ruby2_keywords def f(*all) = g(11, *all)\n", "11"},
		"a heredoc past it":    {"def f = <<~TEXT\n  #{11}\nTEXT\n", "11"},
		"an unreadable source": {"def f = 11\n)]\n", "11"},
	} {
		if f, m := mutantOf(t, c.code, c.text); f.definitionOf(m) != nil {
			t.Errorf("%s has %+v", name, f.definitionOf(m))
		}
	}
}

func TestOnlyTestFilesThatMatterToNoOtherAreOptional(t *testing.T) {
	texts := map[string]string{
		"spec/plain_spec.rb":    "require_relative 'base_spec'\ndescribe('a') { it('b') { c } }\n",
		"spec/base_spec.rb":     "describe('a') { it('b') { c } }\n",
		"spec/patching_spec.rb": "Shop.rate = 1\ndescribe('a') { it('b') { c } }\n",
		"spec/loading_spec.rb":  "describe('a') { it('b') { c } }\n",
	}
	var tests []model.Test
	for name := range texts {
		tests = append(tests, model.Test{File: name})
	}
	alone := survey{Alone: []string{"lib/shop.rb", "spec/base_spec.rb", "spec/patching_spec.rb", "spec/plain_spec.rb"}}
	testkit.WantNames(t, optionalFiles(alone, tests, func(name string) string { return texts[name] }), "spec/plain_spec.rb")
}
