package explain

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A Test is one that a search has written.
type Test struct {
	// Name is the one by which its framework reports it.
	Name    string
	Imports []string
	// Example has its statements, unless they reach further into the project than its own tests do, or only read an error.
	Example string
	// stem stands for the function that it is about, and label is that with a number.
	stem, label, code string
}

// A Naming makes the names of tests from those of functions.
type Naming struct {
	// Stem returns what stands for a function. Separator comes between that and a number.
	Stem      func(function string) string
	Separator string
	// Prefix is what the code of a test puts before those.
	Prefix string
}

// namePlace cannot occur elsewhere in a test, since a literal would spell it out.
const namePlace = "\x00"

// Code returns the test's source.
func (t *Test) Code() string { return strings.ReplaceAll(t.code, namePlace, t.label) }

// A Search holds what the search for tests has found.
type Search struct {
	// Tests has each test once, though it may be offered for several mutants.
	Tests []*Test
	// Offers has the tests for each mutant, the best first, and Tried the number of calls that were tried on it.
	Offers map[string][]*Test
	Tried  map[string]int
	// Differs has the mutants that some call tells from the original.
	Differs map[string]bool
	// Unreached has those in a function that is called, on a line to which no call gets.
	Unreached map[string]bool
}

// ReadSearch takes the log of a search, and names its tests after the functions of their mutants.
func ReadSearch(log []byte, functions map[string]string, naming Naming) Search {
	search := Search{Offers: map[string][]*Test{}, Tried: map[string]int{}, Differs: map[string]bool{}, Unreached: map[string]bool{}}
	byCode := map[string]*Test{}
	for line := range bytes.Lines(log) {
		var record struct {
			Mutant, Code, Example string
			Imports               []string
			Tried                 int
			Differs               bool
			Unreached             bool
		}
		if json.Unmarshal(line, &record) != nil || functions[record.Mutant] == "" {
			continue
		}
		search.Differs[record.Mutant] = search.Differs[record.Mutant] || record.Differs
		search.Unreached[record.Mutant] = record.Unreached
		if search.Tried[record.Mutant] += record.Tried; record.Code == "" {
			continue
		}
		if byCode[record.Code] == nil {
			byCode[record.Code] = &Test{Imports: record.Imports, Example: record.Example, stem: naming.Stem(functions[record.Mutant]), code: record.Code}
			search.Tests = append(search.Tests, byCode[record.Code])
		}
		if test := byCode[record.Code]; !slices.Contains(search.Offers[record.Mutant], test) {
			search.Offers[record.Mutant] = append(search.Offers[record.Mutant], test)
		}
	}
	naming.Number(search.Tests)
	return search
}

// Number names tests in their order.
func (n Naming) Number(tests []*Test) {
	count := map[string]int{}
	for _, test := range tests {
		count[test.stem]++
		test.label = fmt.Sprintf("%s%s%d", test.stem, n.Separator, count[test.stem])
		test.Name = n.Prefix + test.label
	}
}

// Named returns the test that a framework means by a name, which may start with those of a file and a group, or nil.
func Named(tests []*Test, name string) (found *Test) {
	for _, test := range tests {
		if strings.HasSuffix(name, test.Name) && (found == nil || len(test.Name) > len(found.Name)) {
			found = test
		}
	}
	return found
}
