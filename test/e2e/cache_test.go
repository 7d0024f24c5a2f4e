package e2e

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"mutbox/internal/testkit"
	"mutbox/reports"
)

var (
	cacheEdits = flag.Int("cache-edits", 0, "how many edits the cache's test makes in each project; with 0 it makes the first, and installs nothing")
	cacheSeed  = flag.Uint64("cache-seed", 1, "the seed for the order of those edits")
)

// An editedProject is an archive of testdata/edits. The folder ../packages is mounted at /packages, and these lines stand
// above the first file:
//
//	needs: CONDITION                     as in a test script
//	reuse: PERCENT                       the least share of verdicts that the cache must keep, over all edits
//	variant: NAME :: COMMAND             a further project, which the command makes of this one; :: PERCENT gives it its own share
//	swap: KIND :: FILE :: OLD :: NEW     an edit that exchanges two texts
//	add: KIND :: FILE                    an edit that copies a file from the folder added, or removes it again
type editedProject struct {
	*txtar.Archive
	needs    string
	reuse    int
	variants [][]string
	edits    [][]string
}

func readEditedProject(t *testing.T, name string) (p editedProject) {
	var err error
	p.Archive, err = txtar.ParseFile(name)
	testkit.Must(t, err)
	for line := range strings.Lines(string(p.Comment)) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		switch fields := strings.Split(strings.ReplaceAll(value, `\n`, "\n"), " :: "); key {
		case "needs":
			p.needs = value
		case "reuse":
			p.reuse, err = strconv.Atoi(value)
			testkit.Must(t, err)
		case "variant":
			p.variants = append(p.variants, fields)
		default:
			p.edits = append(p.edits, fields)
		}
	}
	return p
}

func (p editedProject) unpack(t *testing.T, cacheHome string) *sample {
	if p.needs != "" {
		if holds, err := testkit.Condition(p.needs); err != nil {
			t.Fatal(err)
		} else if !holds {
			t.Skip("it needs " + p.needs)
		}
	}
	s := newSample(t, "", cacheHome)
	home, _ := os.UserHomeDir()
	s.env = append(s.env, "MUTBOX_SANDBOX="+cmp.Or(os.Getenv("MUTBOX_SANDBOX"), "docker"), "RUSTUP_HOME="+cmp.Or(os.Getenv("RUSTUP_HOME"), home+"/.rustup"))
	s.check(os.Mkdir(filepath.Join(s.folder, "../packages"), 0o755))
	for _, file := range p.Files {
		if !strings.HasPrefix(file.Name, "added/") {
			s.write(file.Name, file.Data)
		}
	}
	return s
}

func (s *sample) write(name string, content []byte) {
	name = filepath.Join(s.folder, name)
	s.check(os.MkdirAll(filepath.Dir(name), 0o755))
	s.check(os.WriteFile(name, content, 0o644))
}

// toggle makes an edit, or takes it back.
func (p editedProject) toggle(s *sample, edit []string, isMade bool) {
	name := edit[1]
	switch {
	case len(edit) == 4:
		text, err := os.ReadFile(filepath.Join(s.folder, name))
		s.check(err)
		from, to := edit[2], edit[3]
		if isMade {
			from, to = to, from
		}
		if strings.Count(string(text), from) != 1 {
			s.Fatalf("%s must have %q once", name, from)
		}
		s.write(name, []byte(strings.Replace(string(text), from, to, 1)))
	case isMade:
		s.check(os.Remove(filepath.Join(s.folder, name)))
	default:
		s.write(name, p.Files[slices.IndexFunc(p.Files, func(file txtar.File) bool { return file.Name == "added/"+name })].Data)
	}
}

// walk makes edits, first in their order and then in seeded ones. After each, a cached run must agree with a fresh one.
func (p editedProject) walk(s *sample) {
	run := func(cache string) (*reports.Report, string) {
		return s.judge(cache, "--workers", "1", "--mount", filepath.Join(s.folder, "../packages")+":/packages")
	}
	run("--no-cache=false")
	random, made := rand.New(rand.NewPCG(*cacheSeed, 0)), make([]bool, len(p.edits))
	var order []int
	kept, all := 0, 0
	for step := range max(*cacheEdits, 1) {
		if len(order) == 0 {
			if order = random.Perm(len(p.edits)); step == 0 {
				slices.Sort(order)
			}
		}
		at := order[0]
		p.toggle(s, p.edits[at], made[at])
		order, made[at] = order[1:], !made[at]
		fresh, _ := run("--no-cache")
		cached, output := run("--no-cache=false")
		before := kept
		for _, truth := range fresh.All() {
			got, err := cached.Find(truth.ID)
			if s.check(err); got.Status != truth.Status {
				s.Errorf("after edit %d, %q: %s, want %s\n%s", step+1, p.edits[at], verdictLine(got), truth.Status, output)
			}
			if all++; got.Mutbox.Cached {
				kept++
			}
		}
		s.Logf("%2d of %d kept after %q %s", kept-before, len(fresh.All()), p.edits[at], cached.Mutbox.CacheLoss)
	}
	summary := fmt.Sprintf("the cache kept %d of %d verdicts, and must keep %d%%", kept, all, p.reuse)
	if s.Log(summary); 100*kept < p.reuse*all || all == 0 {
		s.Fail()
	}
}

func TestACachedRunGivesTheVerdictsOfAFreshOne(t *testing.T) {
	t.Parallel()
	cacheHome := t.TempDir()
	archives, _ := filepath.Glob("testdata/edits/*.txtar")
	for _, archive := range archives {
		p := readEditedProject(t, archive)
		t.Run(strings.TrimSuffix(filepath.Base(archive), ".txtar"), func(t *testing.T) {
			t.Parallel()
			p.walk(p.unpack(t, cacheHome))
		})
		for _, variant := range p.variants[:min(len(p.variants), *cacheEdits)] {
			t.Run(variant[0], func(t *testing.T) {
				t.Parallel()
				s := p.unpack(t, cacheHome)
				install := exec.CommandContext(t.Context(), "sh", "-c", variant[1])
				install.Dir = s.folder
				if output, err := install.CombinedOutput(); err != nil {
					t.Fatalf("%v\n%s", err, output)
				}
				own := p
				if len(variant) > 2 {
					var err error
					own.reuse, err = strconv.Atoi(variant[2])
					testkit.Must(t, err)
				}
				own.walk(s)
			})
		}
	}
}
