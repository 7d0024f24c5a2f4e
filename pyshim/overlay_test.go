package pyshim

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"mutbox/internal/project"
	"mutbox/mutators"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// spliced reads a mutant's line from the overlay as the shim does, and applies it.
func spliced(t *testing.T, overlay map[string][]byte, id string, files [][]byte) []byte {
	t.Helper()
	_, line, found := strings.Cut(string(overlay["mutants/"+id[:shardDigits]]), "\n"+id+"\t")
	if !found {
		t.Fatalf("the overlay lacks %s", id)
	}
	line, _, _ = strings.Cut(line, "\n")
	fields := strings.Split(line, "\t")
	number := func(i int) int {
		n, err := strconv.Atoi(fields[i])
		must(t, err)
		return n
	}
	replacement, err := hex.DecodeString(fields[3])
	must(t, err)
	file := files[number(0)]
	return bytes.Join([][]byte{file[:number(1)], replacement, file[number(2):]}, nil)
}

func randomCode(random *rand.Rand, letters []rune) string {
	word := func() string {
		text := make([]rune, random.IntN(4))
		for i := range text {
			text[i] = letters[random.IntN(len(letters))]
		}
		return string(text)
	}
	shapes := []string{`a = "%s" + "%s"`, `f("%s", b >= 1, "%s")`, `c = not "%s" or d  # %s`, `e = ["%s"] if g else "%s".lower()`}
	lineEnd := []string{"\n", "\r\n"}[random.IntN(2)]
	var code strings.Builder
	for range 1 + random.IntN(4) {
		fmt.Fprintf(&code, shapes[random.IntN(len(shapes))]+lineEnd, word(), word())
	}
	return code.String()
}

func TestByteEditGivesTheMutantInAnyEncoding(t *testing.T) {
	for name, c := range map[string]struct {
		coding, letters string
		encoding        encoding.Encoding
	}{
		"UTF-8":      {"", "aé€😀", unicode.UTF8},
		"BOM":        {"", "aé€😀", unicode.UTF8BOM},
		"Latin-1":    {"latin-1", "aéÿ", charmap.ISO8859_1},
		"Windows":    {"cp1252", "aé€", charmap.Windows1252},
		"Shift JIS":  {"shift_jis", "aあｱ表", japanese.ShiftJIS},
		"with state": {"iso-2022-jp", "aあ表", japanese.ISO2022JP},
		// These letters are longer or shorter than in UTF-8, so the differences can cancel out.
		"GB 18030": {"gb18030", "a中ÿ", simplifiedchinese.GB18030},
	} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			header := ""
			if c.coding != "" {
				header = "# coding: " + c.coding + "\n"
			}
			encode := func(text string) []byte {
				raw, err := c.encoding.NewEncoder().Bytes([]byte(text))
				must(t, err)
				return raw
			}
			var files []project.Target
			var raws [][]byte
			for i := range 60 {
				raw := encode(header + randomCode(random, []rune(c.letters)))
				source, err := mutators.Decode(fmt.Sprintf("m%d.py", i), raw)
				must(t, err)
				mutants, err := mutators.Mutate(source, mutators.Options{})
				if err != nil || len(mutants) == 0 {
					t.Fatalf("%q gives no mutant: %v", source.Text, err)
				}
				files, raws = append(files, project.Target{Source: source, Mutants: mutants}), append(raws, raw)
			}
			overlay := Overlay(files)
			for _, file := range files {
				for _, m := range file.Mutants {
					text := file.Source.Text
					want := encode(text[:m.Start] + m.Replacement + text[m.End:])
					if got := spliced(t, overlay, m.ID, raws); !bytes.Equal(got, want) {
						t.Fatalf("%s in %q: got %q, want %q", m.Operator, text, got, want)
					}
				}
			}
		})
	}
}
