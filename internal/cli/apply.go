package cli

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"sort"
	"syscall"
	"unicode/utf8"

	"mutbox/internal/config"
	"mutbox/internal/fault"
	"mutbox/internal/store"
	"mutbox/mutators"
	"mutbox/reports"
)

var applyCommand = &command{
	Name: "apply", Arguments: "ID", Summary: "write one mutant into the working tree",
	About: "Writes a mutant of the last run into its file, keeping the file's mode, encoding and line\n" +
		"ends. It refuses if the file has changed since that run.",
	Examples: []example{{"mutbox apply 3fa9", "debug the mutant in your editor, then undo it with git restore"}},
	groups:   []config.Group{config.Where},
	least:    1, most: 1, complete: lastIDs,
	run: configured(apply),
}

func apply(ctx context.Context, c *call, cfg *config.Config) error {
	report, mutant, err := c.lastVerdict(ctx, cfg)
	if err != nil {
		return err
	}
	// The report may have come with an untrusted project, so its path and position are checked before use.
	if _, isSource := mutators.LanguageOf(mutant.File); !isSource || !fs.ValidPath(mutant.File) {
		return fault.Refuse("%s is not a source file of the project", mutant.File).WithHint("mutbox run makes a new report")
	}
	root, err := os.OpenRoot(cfg.Root)
	if err != nil {
		return fault.Refuse("%w", err)
	}
	defer root.Close()
	recorded := report.Files[mutant.File].Source
	source, info, err := readSource(root, mutant.File, recorded)
	if err != nil {
		return err
	}
	edit := mutators.Mutant{
		Start: offsetOf(source, mutant.Location.Start), End: offsetOf(source, mutant.Location.End), Replacement: mutant.Replacement,
	}
	if source.Text != recorded {
		if source.Text == mutatedText(mutant, recorded) {
			return fault.Refuse("%s has mutant %s already", mutant.File, mutant.ID)
		}
		return changedSinceRun(mutant.File)
	}
	if edit.Start > edit.End || mutant.NoReplacement {
		return fault.Refuse("the report does not say what mutant %s changes", mutant.ID).WithHint("mutbox run makes a new report")
	}
	err = store.WriteOutput(cfg.Root, mutant.File, func(w io.Writer) error {
		_, err := w.Write(source.Apply(edit))
		return err
	})
	if err != nil {
		return err
	}
	if owner, ok := info.Sys().(*syscall.Stat_t); ok {
		_ = root.Lchown(mutant.File, int(owner.Uid), int(owner.Gid)) // Only root may give a file away.
	}
	c.done("applied %s to %s:%d", mutant.ID, mutant.File, mutant.Location.Start.Line)
	return nil
}

func changedSinceRun(name string) error {
	return fault.Refuse("%s has changed since the last run", name).WithHint("restore the file, or run mutbox run again")
}

// mutatedText returns the recorded text with the mutant applied, or unchanged if it cannot be decoded.
func mutatedText(mutant reports.Located, recorded string) string {
	source, err := mutators.Decode(mutant.File, []byte(recorded))
	if err != nil {
		return recorded
	}
	return source.Text[:offsetOf(source, mutant.Location.Start)] + mutant.Replacement + source.Text[offsetOf(source, mutant.Location.End):]
}

// readSource reads a source file. It refuses a path through a symlink, a special file, and a file
// too large to hold the recorded text.
func readSource(root *os.Root, name, recorded string) (*mutators.Source, fs.FileInfo, error) {
	for part := name; part != "."; part = path.Dir(part) {
		if info, err := root.Lstat(part); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return nil, nil, fault.Refuse("%s is a symlink, and apply writes through none", part)
		}
	}
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, fault.Refuse("%s is gone since the last run", name)
	} else if err != nil {
		return nil, nil, fault.Refuse("%w", err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, nil, fault.Refuse("%s is not a regular file", name)
	}
	// No encoding needs more than four bytes for a character.
	if info.Size() > utf8.UTFMax*int64(len(recorded)+1) {
		return nil, nil, changedSinceRun(name)
	}
	raw, err := io.ReadAll(file)
	if err != nil {
		return nil, nil, fault.Fail("%w", err)
	}
	source, err := mutators.Decode(name, raw)
	if err != nil {
		return nil, nil, changedSinceRun(name)
	}
	return source, info, nil
}

// offsetOf returns the byte offset of a line and column.
func offsetOf(source *mutators.Source, position reports.Position) int {
	return sort.Search(len(source.Text), func(offset int) bool {
		for offset > 0 && !utf8.RuneStart(source.Text[offset]) {
			offset--
		}
		line, column := source.Position(offset)
		return line > position.Line || line == position.Line && column >= position.Column
	})
}
