package lang

import (
	"io"
	"os"
)

// KeptBuilds holds archives of built code for a suite, from run to run. It is only for code that was built in a
// sandbox, with no mutant. A key describes all that the code depends on, besides the environment.
type KeptBuilds interface {
	// Open returns nil if there is no archive for the key.
	Open(key string) (file *os.File, size int64)
	// Keep stores one, if it can.
	Keep(key string, archive io.Reader, size int64)
}

// A BuildKeeper is a Runner that can use KeptBuilds. It is given them before its first plan, if the run has a cache.
type BuildKeeper interface{ KeepBuildsIn(KeptBuilds) }
