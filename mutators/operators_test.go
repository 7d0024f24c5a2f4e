package mutators

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mutbox/internal/fault"
)

func TestSelect(t *testing.T) {
	for _, c := range []struct{ only, skip, want string }{
		{"boundary Arithmetic", "", "arithmetic boundary"},
		{"binop_swap", "bitwise", "arithmetic"},
		{"EqualityOperator", "", "boundary equality comparison_negation"},
		{"number*", "", "number number_sign"},
		{"Regex", "*_removal *_negation", "regex_dot_to_charclass regex_quantifier_change regex_group_to_noncapturing"},
		{"", "[a-r]* s[p-y]*", "unary slice"},
		{"all", "[a-r]* sta* s[py]*", "unary string string_wrap slice"},
	} {
		if got := must(Select(strings.Fields(c.only), strings.Fields(c.skip))).Names(); !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestSelectRefuses(t *testing.T) {
	for _, c := range []struct{ only, skip, hint string }{
		{"boundry", "", `"boundary"`}, {"", "arithmetc", `"arithmetic"`}, {"[", "", "mutbox operators"}, {"", "all", "--skip-operators"},
	} {
		if _, err := Select(strings.Fields(c.only), strings.Fields(c.skip)); !fault.IsRefusal(err) || !strings.Contains(fault.HintOf(err), c.hint) {
			t.Errorf("%+v: got %v with the hint %q", c, err, fault.HintOf(err))
		}
	}
}

func TestEachNameMeansOneOperator(t *testing.T) {
	for _, o := range Operators() {
		if got := operatorsCalled(o.Name); len(got) != 1 || o.Doc == "" {
			t.Errorf("%s means %v, and is described as %q", o.Name, got, o.Doc)
		}
	}
}

func TestTheOperatorPageIsCurrent(t *testing.T) {
	const path = "../docs/operators.md"
	table := "| Name | Default | Change | Other tools' names |\n|---|---|---|---|\n"
	for _, o := range Operators() {
		state := map[bool]string{true: "on", false: "off"}[o.Default]
		table += fmt.Sprintf("| `%s` | %s | %s | %s |\n", o.Name, state, strings.ReplaceAll(o.Doc, "|", `\|`), strings.Join(o.Aliases, ", "))
	}
	page := string(must(os.ReadFile(path)))
	old := regexp.MustCompile(`(?m)^\| Name \| Default .*\n(\|.*\n)*`).FindString(page)
	if *update {
		if err := os.WriteFile(path, []byte(strings.Replace(page, old, table, 1)), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if old != table {
		t.Error("the table is out of date: run go test ./mutators -update")
	}
}
