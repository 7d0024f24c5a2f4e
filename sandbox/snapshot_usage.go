package sandbox

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/docker/go-units"

	"mutbox/internal/fault"
)

// tmpfsPage is what a tmpfs rounds each file up to.
const tmpfsPage = 4096

// Usage is the space that a set of files takes in a tmpfs.
type Usage struct {
	Bytes   int64
	Entries int
	// largest and hint go into the message if that is too much.
	largest, hint string
}

func (set entrySet) usage() Usage {
	u := Usage{Entries: len(set)}
	byTop := map[string]int64{}
	for name, e := range set {
		size := (e.size + tmpfsPage - 1) / tmpfsPage * tmpfsPage
		u.Bytes += size
		byTop[topOf(name)] += size
	}
	top := heaviest(byTop)
	u.largest, u.hint = fmt.Sprintf("its largest part is %q, with %s", top, bytesize(byTop[top])), leaveOutHint(top)
	return u
}

func tooManyEntries(names []string) error {
	byTop := map[string]int64{}
	for _, name := range names {
		byTop[topOf(name)]++
	}
	top := heaviest(byTop)
	return fault.Refuse("the project has %d files and folders, past the limit of %d for a snapshot; its largest part is %q, with %d",
		len(names), MaxSnapshotEntries, top, byTop[top]).WithHint("%s", leaveOutHint(top))
}

// topOf returns the top-level folder of a path, with its slash, or the name of a top-level file.
func topOf(name string) string { return strings.SplitAfterN(name, "/", 2)[0] }

func heaviest(weights map[string]int64) (best string) {
	for _, name := range slices.Sorted(maps.Keys(weights)) {
		if best == "" || weights[name] > weights[best] {
			best = name
		}
	}
	return best
}

func leaveOutHint(top string) string {
	if strings.HasSuffix(top, "/") {
		top += "**"
	}
	// The user pastes the hint into a shell, and the name comes from the project, so it is quoted.
	return "leave out what the tests do not need, as in --files '!" + strings.ReplaceAll(top, "'", `'\''`) + "'"
}

func bytesize(n int64) string { return units.BytesSize(float64(n)) }
