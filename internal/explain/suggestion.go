package explain

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Test is one that a search has written.
type Test struct {
	Name    string
	Imports []string
	// stem is its name without the number.
	stem, code string
}

// namePlace cannot occur elsewhere in a test, since a literal would spell it out.
const namePlace = "\x00"

// Code returns the test's source.
func (t *Test) Code() string { return strings.ReplaceAll(t.code, namePlace, t.Name) }

// A Search holds what the search for tests has found.
type Search struct {
	// Tests has each test once, though it may be offered for several mutants.
	Tests []*Test
	// Offers has the tests for each mutant, the best first, and Tried the number of calls that were tried on it.
	Offers map[string][]*Test
	Tried  map[string]int
	// Differs has the mutants that some call tells from the original.
	Differs map[string]bool
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// ReadSearch takes the log of a search, and names its tests after the functions of their mutants.
func ReadSearch(log []byte, functions map[string]string) Search {
	search := Search{Offers: map[string][]*Test{}, Tried: map[string]int{}, Differs: map[string]bool{}}
	byCode := map[string]*Test{}
	for line := range bytes.Lines(log) {
		var record struct {
			Mutant, Code string
			Imports      []string
			Tried        int
			Differs      bool
		}
		if json.Unmarshal(line, &record) != nil || functions[record.Mutant] == "" {
			continue
		}
		search.Differs[record.Mutant] = search.Differs[record.Mutant] || record.Differs
		if search.Tried[record.Mutant] += record.Tried; record.Code == "" {
			continue
		}
		if byCode[record.Code] == nil {
			stem := strings.Trim(notInName.ReplaceAllString(strings.ToLower(functions[record.Mutant]), "_"), "_")
			byCode[record.Code] = &Test{Imports: record.Imports, stem: stem, code: record.Code}
			search.Tests = append(search.Tests, byCode[record.Code])
		}
		if test := byCode[record.Code]; !slices.Contains(search.Offers[record.Mutant], test) {
			search.Offers[record.Mutant] = append(search.Offers[record.Mutant], test)
		}
	}
	Number(search.Tests)
	return search
}

// Number names tests in their order.
func Number(tests []*Test) {
	count := map[string]int{}
	for _, test := range tests {
		count[test.stem]++
		test.Name = fmt.Sprintf("%s_%d", test.stem, count[test.stem])
	}
}
