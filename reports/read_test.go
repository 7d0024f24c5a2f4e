package reports

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"

	"mutbox/internal/fault"
)

func TestWrittenReportsReadBack(t *testing.T) {
	for name, r := range map[string]*Report{"shop": shopReport(), "hostile": hostileReport(), "foreign": foreignReport(t)} {
		for _, packed := range []bool{false, true} {
			data := written(t, "json", r, packed)
			if bytes.HasPrefix(data, zstdMagic) != packed {
				t.Errorf("%s: packed is not %v", name, packed)
			}
			if back, err := Read(bytes.NewReader(data)); err != nil || !reflect.DeepEqual(back, r) {
				t.Errorf("%s, packed %v: it came back changed (%v)", name, packed, err)
			}
		}
	}
}

func TestStreamedJSONHasEveryField(t *testing.T) {
	var streamed, whole any
	marshalled, err := json.Marshal(shopReport())
	err = errors.Join(err, json.Unmarshal(marshalled, &whole), json.Unmarshal(written(t, "json", shopReport(), false), &streamed))
	if err != nil || !reflect.DeepEqual(streamed, whole) {
		t.Errorf("the stream differs from json.Marshal (%v)", err)
	}
}

func TestReadAnotherToolsReport(t *testing.T) {
	r := foreignReport(t)
	expectText(t, printed(Terminal{}, func(t Terminal) { t.Results(r, r.Undetected()) }), `src/clock.js:2  survived  EqualityOperator  1
  -   return hour >= 22;
  the report does not give the replacement
  made strict
  run by is late at midnight

score 50.0%  1 killed · 1 survived
`)
}

const (
	smallMutant = `{"id":"1","mutatorName":"m","status":"Killed","location":{"start":{"line":1,"column":2},"end":{"line":1,"column":3}}}`
	smallReport = `{"schemaVersion":"2","thresholds":{"high":80,"low":60},"files":{"a":{"source":"abc","mutants":[` + smallMutant + `]}}}`
)

func TestReadTakesFilesAsEditorsSaveThem(t *testing.T) {
	utf16 := "\xff\xfe" + strings.Join(strings.Split(smallReport, ""), "\x00") + "\x00"
	for _, text := range []string{"\ufeff" + smallReport, "\r\n" + smallReport + "\r\n\r\n", utf16} {
		if r, err := Read(strings.NewReader(text)); err != nil || len(r.All()) != 1 {
			t.Errorf("%.10q: %v", text, err)
		}
	}
}

func TestReadRecomputesTheScore(t *testing.T) {
	r, err := Read(strings.NewReader(`{"mutbox":{"score":3,"complete":false},` + smallReport[1:]))
	if err != nil || *r.Mutbox.Score != 100 || !r.Mutbox.Complete {
		t.Errorf("%+v, %v", r, err)
	}
}

func TestReadRefusesMalformedReports(t *testing.T) {
	with := func(old, replacement string) string { return strings.Replace(smallReport, old, replacement, 1) }
	packed := pack(t, smallReport)
	for _, c := range [][2]string{
		{"", "empty or cut short"},
		{smallReport[:100], "cut short"},
		{packed[:len(packed)-9], "cut short"},
		{"<!doctype html>", "invalid character"},
		{"[]", "expected an object"},
		{smallReport + "{}", "follows its end"},
		{`{"schemaVersion":"2"}`, `no "files"`},
		{`{"x":` + strings.Repeat("[", 100_000), "max depth"},
		{with(`"2"`, `"3.9.0"`), "not 1 or 2"},
		{with("80", "101"), "between 0 and 100"},
		{with(`"a":`, `"b":null,"a":`), `"b": expected an object`},
		{with(`"files"`, `"testFiles":{"t":null},"files"`), `"t": expected an object`},
		{with(`"a":`, `"`+strings.Repeat("a", MaxPathBytes+1)+`":`), "a path has over 4096 bytes"},
		{with(`"source":"abc",`, ""), `no "source"`},
		{with(smallMutant, "null"), "no id"},
		{with("Killed", "<b>"), `status "<b>", which is no word`},
		{with(`"line":1`, `"line":0`), "from 1"},
		{with(`"column":3`, `"column":1`), "ends before it starts"},
	} {
		_, err := Read(strings.NewReader(c[0]))
		if !fault.IsRefusal(err) || !strings.Contains(err.Error(), c[1]) || fault.HintOf(err) == "" {
			t.Errorf("%.60q: got %v, want %q", c[0], err, c[1])
		}
	}
}

func pack(t *testing.T, text string) string {
	t.Helper()
	packer, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	return string(packer.EncodeAll([]byte(text), nil))
}

func TestReadRefusesPastEachLimit(t *testing.T) {
	many := strings.Replace(smallReport, smallMutant, strings.Repeat(smallMutant+",", 20_000)+smallMutant, 1)
	long := strings.Replace(smallReport, "abc", strings.Repeat("a", 2<<20), 1)
	for _, c := range []struct {
		text string
		most limits
		want string
	}{
		{many, limits{1 << 20, MaxValueBytes, MaxEntries}, "it has over 1 MiB"},
		{long, limits{MaxReportBytes, 1 << 20, MaxEntries}, "one value has over 1 MiB"},
		{many, limits{MaxReportBytes, MaxValueBytes, 100}, "over 100 mutants"},
	} {
		for _, input := range []string{c.text, pack(t, c.text)} {
			if _, err := Read(strings.NewReader(input)); err != nil {
				t.Errorf("within the limits: %v", err)
			}
			_, err := read(strings.NewReader(input), c.most)
			if !fault.IsRefusal(err) || !strings.Contains(err.Error(), "too large") || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		}
	}
}

func TestReadStopsEarlyInAZstdBomb(t *testing.T) {
	gibibyte := strings.Repeat(pack(t, strings.Repeat(" ", 1<<20)), 1024)
	bomb := strings.NewReader(pack(t, `{"files":`) + gibibyte)
	if _, err := Read(bomb); !fault.IsRefusal(err) || !strings.Contains(err.Error(), "too large") {
		t.Errorf("got %v", err)
	}
	if bomb.Len() < len(gibibyte)/2 {
		t.Errorf("only %d of %d bytes were left unread", bomb.Len(), len(gibibyte))
	}
}

func TestReadRefusesAHugeZstdWindow(t *testing.T) {
	const noFlags, windowOf256MiB, emptyLastBlock = "\x00", "\x90", "\x01\x00\x00"
	_, err := Read(strings.NewReader(string(zstdMagic) + noFlags + windowOf256MiB + emptyLastBlock))
	if !fault.IsRefusal(err) || !strings.Contains(err.Error(), "window of over 128 MiB") {
		t.Errorf("got %v", err)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestWriteReportsFaults(t *testing.T) {
	for _, format := range Formats() {
		for _, packed := range []bool{false, true} {
			if err := Write(fullDisk{}, format, shopReport(), packed); !errors.Is(err, io.ErrShortWrite) {
				t.Errorf("%s, packed %v: %v", format, packed, err)
			}
		}
	}
	if err := Write(io.Discard, "pdf", New(), false); !fault.IsRefusal(err) || !strings.Contains(fault.HintOf(err), "json, html") {
		t.Errorf("an unknown format: %v", err)
	}
}

var sourceText = rapid.StringOf(rapid.SampledFrom([]rune("ab \t\né€🛒")))

func TestPositionsFindTheirText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lineEnd := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end")
		draw := func(name string) string { return strings.ReplaceAll(sourceText.Draw(t, name), "\n", lineEnd) }
		old := "|" + draw("old")
		file := &File{Source: draw("before") + old + draw("after")}
		if got := indexSource(file.Source).change(file.mutate("1", "m", old, "", Killed)).removed; got != old {
			t.Fatalf("got %q, want %q", got, old)
		}
	})
}

func TestAnyLocationCanBePrinted(t *testing.T) {
	number := rapid.OneOf(rapid.IntRange(-1, 8), rapid.Int())
	rapid.Check(t, func(t *rapid.T) {
		position := func() Position { return Position{number.Draw(t, "line"), number.Draw(t, "column")} }
		r := New()
		r.Files["a"] = &File{Source: sourceText.Draw(t, "source"), Mutants: []Mutant{
			{ID: "1", Status: Survived, Replacement: "NEW", Location: Location{position(), position()}},
		}}
		if out := everyView(r, false); strings.Count(out, "NEW") != 5 || strings.Contains(out, `\x`) {
			t.Fatalf("a view lost the mutant or split a character:\n%s", out)
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(smallReport))
	f.Add(written(f, "json", shopReport(), false))
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := Read(bytes.NewReader(data))
		if err != nil {
			return
		}
		expectInert(t, everyView(r, false))
		if _, err := Read(bytes.NewReader(written(t, "json", r, false))); err != nil {
			t.Errorf("what was read cannot be read again: %v", err)
		}
	})
}
