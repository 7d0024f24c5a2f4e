package reports

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	"mutbox/internal/fault"
)

var schemaVersion = regexp.MustCompile(`^[12](\.(0|[1-9]\d*)){0,2}$`)

// statusName matches any short name, because a later schema or another tool may add statuses.
var statusName = regexp.MustCompile(`^\w[\w -]{0,39}$`)

// A decoder reads a report one entry at a time, so that it never holds the whole text and stops at the first fault.
type decoder struct {
	*json.Decoder
	most    limits
	entries int
}

func (d *decoder) report() (*Report, error) {
	r := New()
	r.SchemaVersion, r.Mutbox = "", nil
	hasFiles := false
	err := d.object(func(key string) error {
		switch key {
		case "schemaVersion":
			return d.Decode((*textOrNumber)(&r.SchemaVersion))
		case "thresholds":
			return d.Decode(&r.Thresholds)
		case "mutbox":
			return d.Decode(&r.Mutbox)
		case "files":
			hasFiles = true
			return d.object(func(path string) (err error) {
				if len(path) > MaxPathBytes {
					return fault.Refuse("a path has over %d bytes", MaxPathBytes)
				}
				r.Files[path], err = d.file()
				return err
			})
		case "testFiles":
			return d.object(func(path string) (err error) {
				r.TestFiles[path], err = d.testFile()
				return err
			})
		}
		return d.skip()
	})
	if err != nil {
		return nil, err
	}
	if _, err := d.Token(); !errors.Is(err, io.EOF) {
		if fault.IsRefusal(err) {
			return nil, err
		}
		return nil, errors.New("something follows its end")
	}
	switch {
	case !schemaVersion.MatchString(r.SchemaVersion):
		return nil, fmt.Errorf("schemaVersion is %.40q, not 1 or 2", r.SchemaVersion)
	case !hasFiles:
		return nil, errors.New(`it has no "files"`)
	case min(r.Thresholds.Low, r.Thresholds.High) < 0 || max(r.Thresholds.Low, r.Thresholds.High) > 100:
		return nil, errors.New("thresholds must lie between 0 and 100")
	}
	if r.Mutbox != nil {
		r.Mutbox.migrateUnjudged()
		r.Finish() // This computes the score again, since the stated one may be wrong.
	}
	return r, nil
}

func (d *decoder) file() (*File, error) {
	file := &File{Mutants: []Mutant{}}
	var source *string
	err := d.object(func(key string) error {
		switch key {
		case "language":
			return d.Decode(&file.Language)
		case "source":
			return d.Decode(&source)
		case "mutants":
			return d.array(func() error {
				m, err := d.mutant()
				file.Mutants = append(file.Mutants, m)
				return err
			})
		}
		return d.skip()
	})
	if err != nil {
		return nil, err
	}
	if source == nil {
		return nil, errors.New(`it has no "source"`)
	}
	file.Source = *source
	return file, d.countEntry()
}

// A wireMutant is the JSON form of a mutant. It can tell a missing replacement from an empty one.
type wireMutant struct {
	*Mutant
	ID          textOrNumber `json:"id"`
	Replacement *string      `json:"replacement,omitempty"`
}

// A textOrNumber also accepts the numbers that Stryker.NET and Infection have written where the schema wants a string.
type textOrNumber string

func (t *textOrNumber) UnmarshalJSON(data []byte) error {
	if data[0] >= '0' && data[0] <= '9' {
		*t = textOrNumber(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(t))
}

func (d *decoder) mutant() (Mutant, error) {
	var m Mutant
	wire := wireMutant{Mutant: &m}
	if err := d.Decode(&wire); err != nil {
		return m, err
	}
	m.ID = string(wire.ID)
	if m.NoReplacement = wire.Replacement == nil; !m.NoReplacement {
		m.Replacement = *wire.Replacement
	}
	start, end := m.Location.Start, m.Location.End
	switch {
	case m.ID == "":
		return m, errors.New("a mutant has no id")
	case !statusName.MatchString(string(m.Status)):
		return m, fmt.Errorf("mutant %.40q has the status %.40q, which is no word", m.ID, m.Status)
	case min(start.Line, start.Column, end.Line, end.Column) < 1:
		return m, fmt.Errorf("mutant %.40q needs a location with lines and columns from 1", m.ID)
	case start.compare(end) > 0:
		return m, fmt.Errorf("mutant %.40q ends before it starts", m.ID)
	}
	return m, d.countEntry()
}

func (d *decoder) testFile() (*TestFile, error) {
	file := &TestFile{Tests: []Test{}}
	err := d.object(func(key string) error {
		if key != "tests" {
			return d.skip()
		}
		return d.array(func() error {
			var test Test
			if err := d.Decode(&test); err != nil {
				return err
			}
			file.Tests = append(file.Tests, test)
			return d.countEntry()
		})
	})
	if err != nil {
		return nil, err
	}
	return file, d.countEntry()
}

func (d *decoder) countEntry() error {
	if d.entries++; d.entries > d.most.entries {
		return fault.Refuse("it has over %d mutants, tests and files", d.most.entries)
	}
	return nil
}

func (d *decoder) object(member func(key string) error) error {
	return d.each('{', "an object", func() error {
		token, err := d.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		if err := member(key); err != nil {
			return fmt.Errorf("%.200q: %w", key, err)
		}
		return nil
	})
}

func (d *decoder) array(item func() error) error { return d.each('[', "an array", item) }

func (d *decoder) each(open json.Delim, kind string, next func() error) error {
	token, err := d.Token()
	if err != nil {
		return err
	}
	if token != open {
		return fmt.Errorf("expected %s", kind)
	}
	for d.More() {
		if err := next(); err != nil {
			return err
		}
	}
	_, err = d.Token()
	return err
}

func (d *decoder) skip() error { return d.Decode(&json.RawMessage{}) }
