package grammar

import "regexp"

// A Build is the configuration in which a file is compiled, for a language in which that decides what is code.
type Build struct {
	// OS and Arch are spelled as Go spells them; "" is this machine's.
	OS, Arch string
	// Features are those that are on.
	Features []string
	// Cfgs has what build scripts and flags set, as `name` or `name="value"`: true if for every target of the crate,
	// and false if for some. While it is nil, anything may be set.
	Cfgs map[string]bool
	// Release is true if debug assertions are off.
	Release bool
	// Unchecked is true if nothing checks the types of the file before its tests run.
	Unchecked bool
	// Uncovered match the lines that the project's settings exclude from coverage.
	Uncovered []*regexp.Regexp
	// Any takes the code of all platforms and features at once, checked or not.
	Any bool
}
