package reports

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"fmt"
)

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	File    string     `xml:"file,attr"`
	Line    int        `xml:"line,attr"`
	Time    string     `xml:"time,attr"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
}

// writeJUnit makes each file a suite and each mutant a case, which fails if the mutant is undetected.
func writeJUnit(w *bufio.Writer, r *Report) error {
	fmt.Fprintln(w, xml.Header+`<testsuites name="mutbox">`)
	encoder := xml.NewEncoder(w)
	encoder.Indent("  ", "  ")
	for _, path := range r.paths() {
		suite, describer := junitSuite{Name: Printable(path), Tests: len(r.Files[path].Mutants)}, NewDescriber(r)
		for _, m := range r.Files[path].inOrder() {
			c := junitCase{
				Name:  Printable(fmt.Sprintf("%s at line %d (%s)", m.MutatorName, m.Location.Start.Line, m.ID)),
				Class: suite.Name, File: Printable(r.inRepository(path)), Line: m.Location.Start.Line, Time: fmt.Sprintf("%.3f", m.Duration/1000),
			}
			reason := &junitNote{Printable(cmp.Or(m.StatusReason, m.Status.label()))}
			switch {
			case m.Status.Detected():
			case m.Status.Undetected():
				c.Failure, suite.Failures = &junitNote{describer.finding(Located{path, *m})}, suite.Failures+1
			case m.Status == Ignored || m.Status == CompileError:
				c.Skipped, suite.Skipped = reason, suite.Skipped+1
			default:
				c.Error, suite.Errors = reason, suite.Errors+1
			}
			suite.Cases = append(suite.Cases, c)
		}
		if err := encoder.Encode(suite); err != nil {
			return err
		}
	}
	for _, u := range r.run().Unjudged {
		c := junitCase{
			Name: Printable(u.Place() + " was not judged"), Class: Printable(u.File), File: Printable(r.inRepository(u.File)),
			Line: max(u.FirstLine, 1), Time: "0.000", Error: &junitNote{Printable(u.Reason)},
		}
		if err := encoder.Encode(junitSuite{Name: Printable(u.Place()), Tests: 1, Errors: 1, Cases: []junitCase{c}}); err != nil {
			return err
		}
	}
	fmt.Fprint(w, "\n</testsuites>\n")
	return nil
}
