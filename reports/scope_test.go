package reports

import (
	"reflect"
	"strings"
	"testing"
)

func TestEveryFormatWithAScoreStatesItsScope(t *testing.T) {
	for want, scope := range map[string]Scope{
		"a sample of 4 of 2800 mutants, with seed 7": {Sample: &Sample{Size: 4, Population: 2800, Seed: 7}},
		"only shard 1/4":                                          {Shard: "1/4"},
		"only the code changed since main":                        {Diff: "main"},
		"only the lines changed since main":                       {Diff: "main", DiffLines: true},
		"only the mutants 3fa9, 07be":                             {Mutants: []string{"3fa9", "07be"}},
		"only a, b, c, d, e, f, g, h and 2 more":                  {Paths: strings.Split("abcdefghij", "")},
		"only the files chosen by --mutate src/**":                {Filtered: true, Filters: []string{"--mutate src/**"}},
		"only the files chosen by a glob, a language or a folder": {Filtered: true},
		"only the functions that match Cart.*":                    {Functions: []string{"Cart.*"}},
		"without the lines that match log|print":                  {SkipLines: []string{"log|print"}},
		"only the operator boundary":                              {Operators: []string{"boundary"}},
		"without the operator string":                             {SkipOperators: []string{"string"}},
		"only the mutants that a test reaches":                    {CoveredOnly: true},
	} {
		r := shopReport()
		r.Mutbox.Scope = scope
		for name, out := range map[string]string{
			"summary":      printed(Terminal{}, func(t Terminal) { t.Summary(r) }),
			"results":      printed(Terminal{}, func(t Terminal) { t.Results(r, r.Undetected()) }),
			"markdown":     strings.ReplaceAll(string(written(t, "markdown", r, false)), "`", ""),
			"step summary": strings.ReplaceAll(string(StepSummary(r, nil)), "`", ""),
			"html":         string(written(t, "html", r, false)),
		} {
			if !strings.Contains(out, want) {
				t.Errorf("the %s does not say %q", name, want)
			}
		}
	}
}

func TestASampleOfEveryMutantStatesNoInterval(t *testing.T) {
	whole := Sample{Size: 3, Population: 3, Interval: &[2]float64{50, 50}}
	expectText(t, whole.phrase(), "a sample of 3 of 3 mutants, with seed 0")
}

func TestARunOfTheWholeProjectHasNoScopeToState(t *testing.T) {
	r := shopReport()
	r.Mutbox.Scope.Paths = []string{"."}
	expectText(t, r.ScopeText(), "")
	expectText(t, foreignReport(t).ScopeText(), "")
}

// A field that is added to Scope narrows the score too, so it needs words of its own.
func TestEachFieldOfTheScopeChangesItsWording(t *testing.T) {
	for field := range reflect.TypeFor[Scope]().Fields() {
		if field.Name == "Narrowed" {
			continue // It says where the other fields came from.
		}
		r := New()
		r.Mutbox.Scope.Diff = "main"
		before := r.ScopeText()
		switch value := reflect.ValueOf(&r.Mutbox.Scope).Elem().FieldByIndex(field.Index); value.Kind() {
		case reflect.Bool:
			value.SetBool(true)
		case reflect.String:
			value.SetString("other")
		case reflect.Slice:
			value.Set(reflect.MakeSlice(field.Type, 1, 1))
		case reflect.Pointer:
			value.Set(reflect.New(field.Type.Elem()))
		default:
		}
		if r.ScopeText() == before {
			t.Errorf("Scope.phrases has no words for %s", field.Name)
		}
	}
}

func TestSARIFCallsARunSuccessfulOnlyIfAllCodeWasJudged(t *testing.T) {
	r := New()
	isSuccessful := func() bool {
		return strings.Contains(string(written(t, "sarif", r, false)), `"executionSuccessful":true`)
	}
	if !isSuccessful() {
		t.Error("a whole run is not successful")
	}
	if r.Mutbox.Unjudged = []Unjudged{{File: "a.py", Reason: "it does not parse"}}; isSuccessful() {
		t.Error("a run that skipped a file is successful")
	}
}
