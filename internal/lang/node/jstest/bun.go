package jstest

import (
	"context"
	"maps"
	"path"
	"strings"

	"mutbox/internal/lang"
	"mutbox/internal/project"
	"mutbox/sandbox"
)

// bunSettingsWithoutFloors returns each bunfig.toml that has a coverage floor, with its key renamed to one that bun
// ignores. No option of bun lifts the floor, and no preload of Node.js reaches it.
func bunSettingsWithoutFloors(tree *project.Tree) map[string][]byte {
	const key = "coverageThreshold"
	settings := map[string][]byte{}
	for _, name := range tree.Files {
		if path.Base(name) == "bunfig.toml" && strings.Contains(tree.Text(name), key) {
			settings[name] = []byte(strings.ReplaceAll(tree.Text(name), key, "liftedByMutbox"))
		}
	}
	return settings
}

// A boxWithSettings lays some files over the project for each job.
type boxWithSettings struct {
	lang.Box
	settings map[string][]byte
}

func (b boxWithSettings) Run(ctx context.Context, job sandbox.Job) (sandbox.Result, error) {
	if len(b.settings) > 0 {
		files := maps.Clone(b.settings)
		maps.Copy(files, job.Files)
		job.Files = files
	}
	return b.Box.Run(ctx, job)
}
