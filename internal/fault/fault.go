// Package fault marks the errors that are the user's to mend, and carries the next step with an error.
package fault

import (
	"errors"
	"fmt"
	"io/fs"
)

// An Error is a message for the user with a next step.
type Error struct {
	Err  error
	Hint string
	// Refusal is true when the input is at fault (exit 2), and false when mutbox or the engine is (exit 3).
	Refusal bool
}

func (e *Error) Error() string { return e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// Several holds errors that are each shown with their own hint.
type Several []error

func (s Several) Error() string { return errors.Join(s...).Error() }

func (s Several) Unwrap() []error { return s }

// Each returns the errors that err stands for.
func Each(err error) []error {
	if several, ok := errors.AsType[Several](err); ok && several.Error() == err.Error() {
		return several
	}
	return []error{err}
}

// Refuse reports bad usage, bad config or a project that cannot be tested.
func Refuse(format string, args ...any) *Error {
	return &Error{Err: fmt.Errorf(format, args...), Refusal: true}
}

// Fail reports a failure of mutbox or of the engine.
func Fail(format string, args ...any) *Error {
	return &Error{Err: fmt.Errorf(format, args...)}
}

// WithHint adds the next step.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// IsRefusal reports whether err is the user's to mend.
func IsRefusal(err error) bool {
	found, ok := errors.AsType[*Error](err)
	return ok && found.Refusal
}

// HintOf returns the next step that err carries, or "".
func HintOf(err error) string {
	if found, ok := errors.AsType[*Error](err); ok {
		return found.Hint
	}
	return ""
}

// Cause drops the operation and the path from a file error, for messages that name the file themselves.
func Cause(err error) error {
	if found, ok := errors.AsType[*fs.PathError](err); ok {
		return found.Err
	}
	return err
}
