// Package cache keeps verdicts between runs, with what each of them rests on.
//
// A State describes a suite's files as they are today, cut into units by its language. A Recorder follows which units
// run, with each test and each mutant. An entry stores both with the verdicts. In a later state, a comparison finds the
// units and the tests that have changed since an entry, and a Recall offers the judge the verdicts that rest on none.
package cache

import (
	"archive/tar"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/mutators"
)

// A Suite is what the cache must know of one.
type Suite struct {
	Name string
	// Surroundings describes all that verdicts depend on besides the files. Each key names its part for the user.
	Surroundings map[string]string
	// EachFile calls a function for each file of the snapshot, in the order of their names.
	EachFile func(func(*tar.Header, io.Reader) error) error
	Units    lang.Units
	// IsSettings reports whether mutbox itself may read a file to learn how to run the tests.
	IsSettings func(name string) bool
	// SeesOriginal says that the tests could read the project's own folder, where nothing watches them.
	SeesOriginal bool
	// Machine names this one. The times of a baseline hold only where they were taken.
	Machine string
}

// A State identifies one suite's files, settings and environment.
type State struct {
	Suite
	// prefix is equal for the states of a suite that has the same surroundings, and whole for equal states only.
	prefix, whole string
	surroundings  map[string]string
	files         map[string]file
	// units names the members of a set, and index finds each by its name.
	units []string
	index map[string]int
	// byCall finds them by the name that a runner gives a call.
	byCall map[string][]int
	// regions needs Units.Regions.
	regions func() regions
}

// A unit's stored name starts with its kind.
var kindMarks = map[lang.UnitKind]string{
	lang.Function: "f ", lang.Test: "t ", lang.Setup: "s ", lang.Load: "l ", lang.Module: "o ", lang.Export: "e ",
	lang.Header: "h ", lang.Method: "m ", lang.Constant: "c ", lang.Declaration: "d ", lang.Import: "i ",
}

func unitName(kind lang.UnitKind, name string) string { return kindMarks[kind] + name }

func isOfKind(unit string, kinds ...lang.UnitKind) bool {
	return slices.ContainsFunc(kinds, func(kind lang.UnitKind) bool { return strings.HasPrefix(unit, kindMarks[kind]) })
}

// ownName returns a unit's name without its kind.
func ownName(unit string) string {
	_, name, _ := strings.Cut(unit, " ")
	return name
}

// The digests of a folder and of a symlink start with these.
const (
	folderDigest = "folder"
	linkDigest   = "link "
)

func digest(parts ...any) string {
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendln(nil, parts...)))
}

// Describe reads a suite's files. Folder.Recall cuts them into units.
func Describe(suite Suite) (*State, error) {
	s := &State{Suite: suite, surroundings: map[string]string{}, files: map[string]file{}, index: map[string]int{}}
	s.regions = sync.OnceValue(func() regions { return newRegions(suite.Units.Regions()) })
	for part, text := range suite.Surroundings {
		s.surroundings[part] = digest(text)
	}
	whole := sha256.New()
	err := suite.EachFile(func(header *tar.Header, content io.Reader) error {
		name := strings.TrimSuffix(header.Name, "/")
		described, err := describe(header, content)
		s.files[name] = described
		_, _ = fmt.Fprintf(whole, "%q %s\n", name, described.Digest)
		return err
	})
	s.prefix = fmt.Sprintf("%.16s%.16s", digest(suite.Name), digest(s.surroundings))
	s.whole = fmt.Sprintf("%.16x", whole.Sum(nil))
	return s, err
}

func describe(header *tar.Header, content io.Reader) (file, error) {
	switch header.Typeflag {
	case tar.TypeDir:
		return file{Digest: folderDigest}, nil
	case tar.TypeSymlink:
		return file{Digest: linkDigest + digest(header.Linkname)}, nil
	}
	hash := sha256.New()
	_, err := io.Copy(hash, content)
	whole := digest(header.Mode, hash.Sum(nil))
	return file{Digest: whole, Frame: whole}, err
}

// findUnits cuts the files into units. Parsing is slow, so where it may, it takes the units of a file from an entry that has it too.
func (s *State) findUnits(entries []*entry) error {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return !s.Units.ByContent || !maps.Equal(e.Surroundings, s.surroundings) })
	err := s.EachFile(func(header *tar.Header, content io.Reader) error {
		name := header.Name
		if s.Units.Split == nil || s.files[name].Frame == "" || header.Size > mutators.MaxFileSize {
			return nil
		}
		for _, e := range entries {
			if same := e.Files[name]; same.Digest == s.files[name].Digest {
				s.files[name] = file{Digest: same.Digest, Frame: same.Frame, Units: same.Units}
				return nil
			}
		}
		raw, err := io.ReadAll(content)
		s.split(header, raw)
		return err
	})
	s.nameUnits()
	return err
}

func (s *State) split(header *tar.Header, raw []byte) {
	frame, units := s.Units.Split(header.Name, raw)
	if frame == "" && len(units) == 0 {
		return
	}
	described := file{Digest: s.files[header.Name].Digest, Units: make(map[string]string, len(units))}
	if frame != "" {
		described.Frame = digest(header.Mode, frame)
	}
	for _, unit := range units {
		// A unit with no code is as good as none, but it still names the file's tests.
		key := unitName(unit.Kind, unit.Name)
		if described.Units[key] += ""; unit.Code != "" {
			described.Units[key] = digest(described.Units[key], unit.Code)
		}
	}
	s.files[header.Name] = described
}

func (s *State) nameUnits() {
	units := map[string]bool{}
	for _, described := range s.files {
		for unit := range described.Units {
			units[unit] = true
		}
	}
	s.units = append([]string{anyCode: "any code", anyTest: "any test"}, slices.Sorted(maps.Keys(units))...)
	s.byCall = map[string][]int{model.UnseenCall: {anyCode, anyTest}}
	for i, unit := range s.units {
		if s.index[unit] = i; i > anyTest && isOfKind(unit, lang.Function, lang.Test, lang.Load, lang.Module) {
			s.byCall[ownName(unit)] = append(s.byCall[ownName(unit)], i)
		}
	}
}

// called returns the units that the names of model.Calls stand for.
func (s *State) called(names []string) (units set) {
	for _, name := range names {
		for _, unit := range s.byCall[name] {
			units.add(unit)
		}
	}
	return units
}

func (s *State) setupOf(test model.Test) string {
	if s.Units.OfTest == nil {
		return ""
	}
	setup, _ := s.Units.OfTest(test)
	return unitName(lang.Setup, setup)
}

// ownUnits returns a test's Setup, and its Test unit if that is known by its name. A test whose file has no Setup may
// have been inherited or imported by any other file.
func (s *State) ownUnits(test model.Test) (own set) {
	if s.Units.OfTest == nil {
		return nil
	}
	setup, name := s.Units.OfTest(test)
	if at, exists := s.index[unitName(lang.Test, name)]; exists {
		own.add(at)
	}
	if at, exists := s.index[unitName(lang.Setup, setup)]; exists {
		own.add(at)
	} else if setup != "" {
		own.add(anyTest)
	}
	return own
}
