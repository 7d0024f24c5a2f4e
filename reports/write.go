package reports

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"mutbox/internal/fault"
	"mutbox/reports/internal/page"
)

type format struct {
	name, extension string
	// write need not check each write, since a bufio.Writer keeps its first error for Flush.
	write func(*bufio.Writer, *Report) error
}

var formats = []format{
	{"json", "json", writeJSON},
	{"html", "html", writeHTML},
	{"markdown", "md", writeMarkdown},
	{"sarif", "sarif", writeSARIF},
	{"junit", "xml", writeJUnit},
}

// Extension returns the usual one for a format's files, without its dot.
func Extension(name string) string {
	for _, f := range formats {
		if f.name == name {
			return f.extension
		}
	}
	return ""
}

// Formats lists the names that Write takes.
func Formats() []string {
	var names []string
	for _, f := range formats {
		names = append(names, f.name)
	}
	return names
}

// Write streams the report in the named format, through zstd if packed. It does not change the report.
func Write(w io.Writer, name string, r *Report, packed bool) error {
	at := slices.IndexFunc(formats, func(f format) bool { return f.name == name })
	if at < 0 {
		return fault.Refuse("there is no report format %q", name).WithHint("choose from %s", strings.Join(Formats(), ", "))
	}
	finish := func() error { return nil }
	if packed {
		packer, err := zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
		if err != nil {
			return err
		}
		w, finish = packer, packer.Close
	}
	buffered := bufio.NewWriterSize(w, 64<<10)
	return cmp.Or(formats[at].write(buffered, r), buffered.Flush(), finish())
}

func writeHTML(w *bufio.Writer, r *Report) error {
	words := map[string]any{"statuses": statusLabels, "stories": stories, "scope": orEmpty(r.run().Scope.phrases(unquoted)), "gaps": gapsOnPage(r)}
	before, after, err := page.Frame(words)
	fmt.Fprint(w, before)
	err = cmp.Or(err, writeJSON(w, r))
	fmt.Fprint(w, after)
	return err
}

type gapOnPage struct {
	Advice  string   `json:"advice"`
	Example string   `json:"example,omitempty"`
	File    string   `json:"file"`
	Mutants []string `json:"mutants"`
}

func gapsOnPage(r *Report) []gapOnPage {
	listed := []gapOnPage{}
	for _, gap := range NewDescriber(r).Gaps(r.Undetected()) {
		listed = append(listed, gapOnPage{gap.Advice, gap.Example, gap.File, gap.IDs()})
	}
	return listed
}

// writeJSON encodes one mutant at a time, so memory does not grow with the report.
// The encoder escapes every "<", which lets the same text stand inside the HTML page.
func writeJSON(w *bufio.Writer, r *Report) (failure error) {
	field := func(before string, value any) {
		encoded, err := json.Marshal(value)
		failure = cmp.Or(failure, err)
		fmt.Fprintf(w, "%s%s", before, InertJSON(encoded))
	}
	field(`{"schemaVersion":`, r.SchemaVersion)
	field(`,"thresholds":`, r.Thresholds)
	if r.Mutbox != nil {
		field(`,"mutbox":`, r.Mutbox)
	}
	fmt.Fprint(w, `,"files":{`)
	for i, path := range r.paths() {
		file := r.Files[path]
		field(separator(i), path)
		field(`:{"language":`, file.Language)
		field(`,"source":`, file.Source)
		fmt.Fprint(w, `,"mutants":[`)
		for j := range file.Mutants {
			if m := &file.Mutants[j]; m.NoReplacement {
				field(separator(j), wireMutant{Mutant: m, ID: textOrNumber(m.ID)})
			} else {
				field(separator(j), m)
			}
		}
		fmt.Fprint(w, "]}")
	}
	fmt.Fprint(w, "}")
	if len(r.TestFiles) > 0 {
		fmt.Fprint(w, `,"testFiles":{`)
		for i, path := range slices.Sorted(maps.Keys(r.TestFiles)) {
			field(separator(i), path)
			field(":", TestFile{orEmpty(r.TestFiles[path].Tests)})
		}
		fmt.Fprint(w, "}")
	}
	fmt.Fprint(w, "}\n")
	return failure
}

func separator(index int) string {
	if index == 0 {
		return "\n"
	}
	return ",\n"
}
