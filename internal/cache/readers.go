package cache

import (
	"archive/tar"
	"io"
	"strings"

	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/mutators"
)

// A pattern can have hundreds of survivors, which overlap and so need a load each to meet a test. But only code that
// spells its name can use it, so most tests cannot see them.

// A pattern is a constant of a file.
type pattern struct{ file, name string }

// addReaders gives the offers of survivors in patterns their Readers.
func (r *Recall) addReaders(mutants []*model.Mutant, offers map[string]model.Offer) {
	if r.state.Units.PatternOf == nil || !r.recorder.traced {
		return
	}
	readers, split := map[pattern]map[string]bool{}, remembering(r.state.Units.Split)
	for _, m := range mutants {
		offer, offered := offers[m.ID]
		if !offered || offer.Status != model.Survived || len(offer.Affected) == 0 {
			continue
		}
		if p := (pattern{m.Source.Path, r.state.Units.PatternOf(m)}); p.name != "" {
			if _, known := readers[p]; !known {
				readers[p] = r.readersOf(p, r.sources[m.ID], split)
			}
			offer.Readers = readers[p]
			offers[m.ID] = offer
		}
	}
}

type splitFunc = func(name string, raw []byte) (frame string, units []lang.Unit)

// remembering splits each file only once.
func remembering(split splitFunc) splitFunc {
	frames, units := map[string]string{}, map[string][]lang.Unit{}
	return func(name string, raw []byte) (string, []lang.Unit) {
		if _, isSplit := frames[name]; !isSplit {
			frames[name], units[name] = split(name, raw)
		}
		return frames[name], units[name]
	}
}

// readersOf returns nil if any test may see a pattern.
func (r *Recall) readersOf(p pattern, c *comparison, split splitFunc) map[string]bool {
	units, isConfined := r.usersOf(p, split)
	if units.add(anyCode); !isConfined || units.meets(union(r.recorder.common, c.today(c.Common))) {
		return nil
	}
	tests := map[string]bool{}
	for _, test := range r.recorder.tests {
		if test.calls.meets(units) || test.own.meets(units) || test.own.has(anyTest) {
			tests[test.ID] = true
		}
	}
	return tests
}

// usersOf returns the units that may use a pattern. It reports false if other code may, or if none is seen to.
func (r *Recall) usersOf(p pattern, split splitFunc) (units set, isConfined bool) {
	owner, bare, isMember := strings.Cut(p.name, ".")
	if !isMember {
		bare = p.name
	}
	inherits := anyOf(`\b(class\s+\S+?\s*[(<]|include|extend|prepend)(.*\W)?`, []string{owner})
	mayUse, lists := (&definitions{names: []string{bare}, modules: []string{moduleName(p.file)}}).mayUse(r.state.Units), r.state.Units.Lists
	isConfined = true
	err := r.state.EachFile(func(header *tar.Header, content io.Reader) error {
		name := header.Name
		if _, isCode := mutators.LanguageOf(name); !isCode || header.Typeflag != tar.TypeReg || header.Size > mutators.MaxFileSize || !isConfined {
			return nil
		}
		raw, err := io.ReadAll(content)
		isAtHome := name == p.file || inherits(string(raw))
		matches := func(code string) bool { return mayUse(code) || isAtHome && lists.MatchString(code) }
		if !matches(string(raw)) {
			return err
		}
		frame, pieces := split(name, raw)
		if name == p.file {
			frame = strings.Replace(frame, bare, "", 1) // its definition
		}
		isConfined = len(pieces) > 0 && !matches(frame)
		for _, unit := range pieces {
			if key := unitName(unit.Kind, unit.Name); isOfKind(key, lang.Function, lang.Test, lang.Setup, lang.Declaration) && matches(unit.Code) {
				units.add(r.state.index[key])
				isConfined = isConfined && unit.Kind != lang.Declaration
			}
		}
		return err
	})
	return units, isConfined && err == nil && len(units) > 0
}
