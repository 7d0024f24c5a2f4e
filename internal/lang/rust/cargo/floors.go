package cargo

import (
	"path"
	"strings"
)

// WithoutFloors drops the coverage floors from a call of cargo llvm-cov or cargo tarpaulin. Each takes one value.
func WithoutFloors(argv []string) (kept []string) {
	if path.Base(argv[0]) != "cargo" {
		return argv
	}
	for i := 0; i < len(argv); i++ {
		switch {
		case argv[i] == "--":
			return append(kept, argv[i:]...)
		case !strings.HasPrefix(argv[i], "--fail-under") && !strings.HasPrefix(argv[i], "--fail-uncovered"):
			kept = append(kept, argv[i])
		case !strings.Contains(argv[i], "="):
			i++
		}
	}
	return kept
}
