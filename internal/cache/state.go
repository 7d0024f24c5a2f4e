// Package cache keeps verdicts between runs, under a digest of all that they depend on.
package cache

import (
	"archive/tar"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"slices"

	"mutbox/internal/lang"
	"mutbox/mutators"
)

// A State identifies one suite's files, settings and environment.
type State struct {
	// Whole is a digest of everything. Frame leaves out the Functions, so it stays the same when only they change.
	Whole, Frame string
	Functions    []Function
	// FunctionOfTest is that of the suite, which may have none.
	FunctionOfTest func(name string) string
}

// A Function stands for all functions with one qualified name, since a process reports a call by that name alone.
type Function struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
	// Files is a digest of where they are defined.
	Files string `json:"files"`
}

// definitions are what a Function's two digests are made of.
type definitions struct{ code, files []byte }

// Files calls a function for each file of a snapshot.
type Files func(func(*tar.Header, io.Reader) error) error

// Describe digests the files together with surroundings, a text for all else that verdicts depend on. split separates a
// file's functions from the rest, and is nil unless the runner records calls.
func Describe(surroundings string, files Files, split lang.Splitter) (State, error) {
	whole, frame, bodies := sha256.New(), sha256.New(), map[string]definitions{}
	both := io.MultiWriter(whole, frame)
	_, _ = fmt.Fprintln(both, surroundings)
	err := files(func(header *tar.Header, content io.Reader) error {
		_, _ = fmt.Fprintf(both, "%q %o %q\n", header.Name, header.Mode, header.Linkname)
		if split == nil || header.Size > mutators.MaxFileSize {
			_, _ = fmt.Fprintln(both, header.Size)
			_, err := io.Copy(both, content)
			return err
		}
		raw, err := io.ReadAll(content)
		_, _ = fmt.Fprintf(whole, "%x", sha256.Sum256(raw))
		rest, units := split(header.Name, raw)
		_, _ = fmt.Fprintf(frame, "%x", sha256.Sum256(rest))
		for _, unit := range units {
			earlier := bodies[unit.Name]
			bodies[unit.Name] = definitions{fmt.Appendf(earlier.code, "%x", sha256.Sum256([]byte(unit.Code))), fmt.Appendf(earlier.files, "%q", header.Name)}
		}
		return err
	})
	state := State{Whole: fmt.Sprintf("%.16x", whole.Sum(nil)), Frame: fmt.Sprintf("%.16x", frame.Sum(nil))}
	for _, name := range slices.Sorted(maps.Keys(bodies)) {
		state.Functions = append(state.Functions, Function{
			name, fmt.Sprintf("%.12x", sha256.Sum256(bodies[name].code)), fmt.Sprintf("%.8x", sha256.Sum256(bodies[name].files)),
		})
	}
	return state, err
}

// Places gives each function its bit in a set of calls.
func (s State) Places() map[string]int {
	if len(s.Functions) == 0 {
		return nil
	}
	places := make(map[string]int, len(s.Functions))
	for i, f := range s.Functions {
		places[f.Name] = i
	}
	return places
}
