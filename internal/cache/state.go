// Package cache keeps verdicts under a digest of all that they depend on.
package cache

import (
	"archive/tar"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/mutators"
)

// A State names one suite's files, settings and environment.
type State struct {
	// Whole changes with anything. Frame stays while only Functions change.
	Whole, Frame string
	Functions    []Function
}

// A Function is all Python functions of one qualified name, which is how a process reports a call.
type Function struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
	// Files is a digest of where they are defined.
	Files string `json:"files"`
}

// definitions are what a Function's two digests are made of.
type definitions struct{ code, files []byte }

// Files visits those of a snapshot.
type Files func(func(*tar.Header, io.Reader) error) error

// Describe digests the files with a text that stands for all else. byFunction is for a runner that records calls.
func Describe(surroundings string, files Files, byFunction bool) (State, error) {
	whole, frame, bodies := sha256.New(), sha256.New(), map[string]definitions{}
	both := io.MultiWriter(whole, frame)
	_, _ = fmt.Fprintln(both, surroundings)
	err := files(func(header *tar.Header, content io.Reader) error {
		_, _ = fmt.Fprintf(both, "%q %o %q\n", header.Name, header.Mode, header.Linkname)
		if !byFunction || path.Ext(header.Name) != ".py" || strings.Contains(header.Name, "-packages/") || header.Size > mutators.MaxFileSize {
			_, _ = fmt.Fprintln(both, header.Size)
			_, err := io.Copy(both, content)
			return err
		}
		raw, err := io.ReadAll(content)
		_, _ = fmt.Fprintf(whole, "%x", sha256.Sum256(raw))
		_, _ = fmt.Fprintf(frame, "%x", sha256.Sum256(takeBodies(header.Name, raw, bodies)))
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

var (
	docstring = regexp.MustCompile(`^[\s(]*[rRuU]?("""(?s:\\.|[^\\])*?"""|'''(?s:\\.|[^\\])*?'''|["'].*)`)
	asciiName = regexp.MustCompile(`^[\w.]+$`)
	decorator = regexp.MustCompile(`(?m)^\s*@\s*([\w.]+)`)
	// callsAsItIs matches the decorators that are known not to compile a function's code into something else.
	callsAsItIs = regexp.MustCompile(`^(pytest|functools|typing|contextlib|abc)\.|(^|\.)(property|cached_property|setter|deleter|staticmethod|` +
		`classmethod|abstractmethod|overload|override|contextmanager|cache|lru_cache|fixture)$`)
	testFile = regexp.MustCompile(`(^|/)(test_[^/]*|[^/]*_test)\.py$`)
	// plainTest matches a definition that does nothing at import but bind its name.
	plainTest = regexp.MustCompile(`^def (test\w*)\([\w\s,]*\)(\s*->\s*None)?:\s*$`)
	testName  = regexp.MustCompile(`\btest\w*`)
)

// takeBodies moves to bodies what has no effect until it is called, and returns the rest of the file.
func takeBodies(name string, raw []byte, bodies map[string]definitions) (rest []byte) {
	source, err := mutators.Decode(name, raw)
	if err != nil {
		return raw
	}
	text, done, uses := source.Text, 0, map[string]int{}
	for _, word := range testName.FindAllString(text, -1) {
		uses[word]++
	}
	isOpaque := func(match []string) bool { return !callsAsItIs.MatchString(match[1]) }
	for _, f := range source.Functions() {
		if f.Start < done {
			continue
		}
		header, body := text[f.Start:f.Body], text[f.Body:f.End]
		switch test := plainTest.FindStringSubmatch(header); {
		case !asciiName.MatchString(f.Name) || slices.ContainsFunc(decorator.FindAllStringSubmatch(header, -1), isOpaque):
			rest, done = append(rest, text[done:f.End]...), f.End
			continue
		case test != nil && testFile.MatchString(name) && uses[test[1]] == 1:
			rest = append(rest, strings.TrimRight(text[done:f.Start], " \t\r\n")...)
		default:
			// These two can be seen without a call.
			rest = fmt.Appendf(rest, "%s%q %v", text[done:f.Body], docstring.FindString(body), strings.Contains(body, "yield"))
		}
		earlier := bodies[f.Name]
		bodies[f.Name] = definitions{fmt.Appendf(earlier.code, "%x", sha256.Sum256([]byte(header+body))), fmt.Appendf(earlier.files, "%q", name)}
		done = f.End
	}
	return append(rest, text[done:]...)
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
