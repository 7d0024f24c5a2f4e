package grammar

import "mutbox/mutators/internal/syntax"

// A Build is the configuration in which a file is compiled, for a language in which that decides what is code.
type Build struct {
	// OS and Arch are spelled as Go spells them; "" is this machine's.
	OS, Arch string
	// Features are those that are on.
	Features []string
	// Cfgs are the other names that a build script or a flag may set. Nil stands for any.
	Cfgs []string
	// Release is true if debug assertions are off.
	Release bool
	// Any takes the code of all platforms and features at once.
	Any bool
}

// ReadIn parses a file as a build sees it.
func (g *Grammar) ReadIn(text string, build Build) (*syntax.Tree, Reader, error) {
	if g.ReadFor != nil {
		return g.ReadFor(text, build)
	}
	return g.Read(text)
}
