package reports

import (
	"bufio"
	"cmp"
	"encoding/json"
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
	write           func(io.Writer, *Report) error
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
	if !packed {
		buffered := bufio.NewWriterSize(w, 64<<10)
		return cmp.Or(formats[at].write(buffered, r), buffered.Flush())
	}
	packer, err := zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return err
	}
	return cmp.Or(formats[at].write(packer, r), packer.Close())
}

func writeHTML(w io.Writer, r *Report) error {
	words := map[string]any{"statuses": statusLabels, "stories": stories, "scope": orEmpty(r.run().Scope.phrases(unquoted))}
	return page.Write(w, words, func(w io.Writer) error { return writeJSON(w, r) })
}

// writeJSON encodes one mutant at a time, so memory does not grow with the report.
// The encoder escapes every "<", which lets the same text stand inside the HTML page.
func writeJSON(w io.Writer, r *Report) error {
	out := &jsonStream{w: w}
	out.field(`{"schemaVersion":`, r.SchemaVersion)
	out.field(`,"thresholds":`, r.Thresholds)
	if r.Mutbox != nil {
		out.field(`,"mutbox":`, r.Mutbox)
	}
	out.text(`,"files":{`)
	for i, path := range r.paths() {
		file := r.Files[path]
		out.field(separator(i), path)
		out.field(`:{"language":`, file.Language)
		out.field(`,"source":`, file.Source)
		out.text(`,"mutants":[`)
		for j := range file.Mutants {
			if m := &file.Mutants[j]; m.NoReplacement {
				out.field(separator(j), wireMutant{Mutant: m, ID: textOrNumber(m.ID)})
			} else {
				out.field(separator(j), m)
			}
		}
		out.text("]}")
	}
	out.text("}")
	if len(r.TestFiles) > 0 {
		out.text(`,"testFiles":{`)
		for i, path := range slices.Sorted(maps.Keys(r.TestFiles)) {
			out.field(separator(i), path)
			out.field(":", TestFile{orEmpty(r.TestFiles[path].Tests)})
		}
		out.text("}")
	}
	out.text("}\n")
	return out.err
}

func separator(index int) string {
	if index == 0 {
		return "\n"
	}
	return ",\n"
}

// A jsonStream keeps its first error and then writes no more.
type jsonStream struct {
	w   io.Writer
	err error
}

func (s *jsonStream) text(text string) {
	if s.err == nil {
		_, s.err = io.WriteString(s.w, text)
	}
}

func (s *jsonStream) field(before string, value any) {
	if s.text(before); s.err != nil {
		return
	}
	encoded, err := json.Marshal(value)
	if err == nil {
		_, err = s.w.Write(InertJSON(encoded))
	}
	s.err = err
}
