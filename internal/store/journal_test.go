package store

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

// reopen resumes the journal, appends these records and closes it.
func reopen(t *testing.T, s *Store, key string, records ...string) (earlier []string, notice string) {
	t.Helper()
	journal, earlier, notice, err := OpenJournal[string](s, key, true)
	must(t, err)
	for _, record := range records {
		must(t, journal.Append(record))
	}
	must(t, journal.Close())
	return earlier, notice
}

func TestJournalResumesOnlyAnUnfinishedRunWithItsKey(t *testing.T) {
	s := open(t, t.TempDir())
	expect := func(key string, want ...string) {
		t.Helper()
		if got, notice := reopen(t, s, key, "line\nbreak", finishMark); !slices.Equal(got, want) || notice != "" {
			t.Fatalf("got %q with notice %q, want %q", got, notice, want)
		}
	}
	expect("one")
	expect("one", "line\nbreak", finishMark)
	expect("one", "line\nbreak", finishMark, "line\nbreak", finishMark)
	if got, notice := reopen(t, s, "two"); len(got) > 0 || !strings.Contains(notice, "not resumed") {
		t.Errorf("another key got %q with notice %q", got, notice)
	}
	// That run reached no verdict, so none is lost.
	expect("three")

	journal, earlier, _, err := OpenJournal[string](s, "three", false)
	must(t, err)
	if len(earlier) > 0 {
		t.Errorf("resumed %q unasked", earlier)
	}
	must(t, journal.Append("done"))
	must(t, journal.Finish())
	must(t, journal.Close())
	finished := []byte(content(t, s.path(journalFile)))
	for _, key := range []string{"three", "four"} {
		must(t, s.WriteFile(journalFile, finished))
		expect(key)
	}
}

func TestJournalKeepsWhatPrecedesDamageAndGoesOn(t *testing.T) {
	cases := map[string]struct {
		damage func(string) string
		want   []string
	}{
		"torn end":        {func(j string) string { return j[:len(j)-3] }, []string{"first", "second"}},
		"no last newline": {func(j string) string { return j[:len(j)-1] }, []string{"first", "second"}},
		"changed record":  {func(j string) string { return strings.Replace(j, "second", "sekond", 1) }, []string{"first"}},
		"changed header":  {func(j string) string { return strings.Replace(j, "mutbox", "nutbox", 1) }, nil},
		"zeroed tail":     {func(j string) string { return j + "\x00\x00\x00" }, []string{"first", "second", "third"}},
		"wrong type":      {func(j string) string { return j + string(frame([]byte("12"))) }, []string{"first", "second", "third"}},
		"endless line": {func(j string) string {
			return j + string(frame([]byte(`"`+strings.Repeat("x", MaxJournalLine)+`"`)))
		}, []string{"first", "second", "third"}},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			s := open(t, t.TempDir())
			reopen(t, s, "key", "first", "second", "third")
			must(t, s.WriteFile(journalFile, []byte(c.damage(content(t, s.path(journalFile))))))
			if got, notice := reopen(t, s, "key", "later"); !slices.Equal(got, c.want) || !strings.Contains(notice, "torn or damaged") {
				t.Errorf("got %.20q with notice %q, want %q", got, notice, c.want)
			}
			if got, notice := reopen(t, s, "key"); !slices.Equal(got, append(c.want, "later")) || notice != "" {
				t.Errorf("after mending, got %.20q with notice %q", got, notice)
			}
		})
	}
}

func TestJournalLimits(t *testing.T) {
	s := open(t, t.TempDir())
	journal, _, _, err := OpenJournal[string](s, "key", true)
	must(t, err)
	longest := strings.Repeat("x", MaxJournalLine-len(frame([]byte(`""`))))
	if journal.Append(longest+"x") == nil {
		t.Error("took a record that cannot be read back")
	}
	must(t, journal.Append(longest))
	must(t, journal.Close())
	if got, notice := reopen(t, s, "key"); len(got) != 1 || notice != "" {
		t.Errorf("got %d records with notice %q", len(got), notice)
	}
	must(t, os.Truncate(s.path(journalFile), MaxJournalSize+1))
	if got, notice := reopen(t, s, "key"); len(got) != 0 || !strings.Contains(notice, "larger than") {
		t.Errorf("got %d records with notice %q", len(got), notice)
	}
}

func TestJournalIsSharedByGoroutinesAndNeedsNoClose(t *testing.T) {
	s := open(t, t.TempDir())
	journal, _, _, err := OpenJournal[string](s, "key", true)
	must(t, err)
	defer journal.Close()
	var group sync.WaitGroup
	for range 200 {
		group.Go(func() {
			if err := journal.Append(strings.Repeat("x", 5000)); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if got, notice := reopen(t, s, "key"); len(got) != 200 || notice != "" {
		t.Errorf("got %d records with notice %q", len(got), notice)
	}
}

func TestAnyDamageLeavesExactlyTheLinesBeforeIt(t *testing.T) {
	header := []byte("header")
	rapid.Check(t, func(t *rapid.T) {
		records := rapid.SliceOf(rapid.StringMatching(`[a-z ]*`)).Draw(t, "records")
		data := frame(header)
		for _, record := range records {
			data = append(data, frame([]byte(`"`+record+`"`))...)
		}
		at := rapid.IntRange(0, len(data)-1).Draw(t, "at")
		want := records[:max(0, bytes.Count(data[:at], []byte("\n"))-1)]
		if rapid.Bool().Draw(t, "torn") {
			data = data[:at]
		} else {
			data[at] ^= rapid.ByteRange(1, 255).Draw(t, "flip")
		}
		if got := readJournal[string](bytes.NewReader(data), header).records; !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func FuzzReadJournal(f *testing.F) {
	header := []byte("header")
	whole := slices.Concat(frame(header), frame([]byte(`{"a":1}`)), frame([]byte(`null`)))
	f.Add(whole, "")
	f.Add(whole[:len(whole)-2], "{}")
	f.Add(whole, "{}\n"+finishMark)
	f.Fuzz(func(t *testing.T, data []byte, payloads string) {
		// The fuzzer cannot guess a checksum, so it is given sound lines to fill.
		for payload := range strings.Lines(payloads) {
			data = slices.Concat(data, frame([]byte(strings.TrimSuffix(payload, "\n"))))
		}
		first := readJournal[map[string]int](bytes.NewReader(data), header)
		kept := data[:first.size]
		again := readJournal[map[string]int](bytes.NewReader(kept), header)
		if again.damagedLine != 0 || again.size != first.size || len(first.records) != max(0, bytes.Count(kept, []byte("\n"))-1) {
			t.Fatalf("the kept part reads as %+v, the whole as %+v", again, first)
		}
	})
}
