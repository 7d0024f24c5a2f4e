package job

import (
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"mutbox/internal/config"
	"mutbox/internal/testkit"
	"mutbox/reports"
)

func TestATurnHoldsTheLockFromBeforeItReadsTheStandingResults(t *testing.T) {
	root := t.TempDir()
	cfg, err := config.Load(config.Input{
		Flags: map[string][]string{"sandbox": {"process"}}, Groups: []config.Group{config.Where, config.Trust, config.Sandbox, config.Snapshot, config.Tests},
		Command: []string{"true"}, StartsSandbox: true, Cwd: root, LookupEnv: func(string) (string, bool) { return "", false },
	})
	testkit.Must(t, err)
	session, err := Open(cfg)
	testkit.Must(t, err)
	defer func() { testkit.Must(t, session.Close()) }()
	ui := UI{Progress: reports.NewProgress(io.Discard, false, false), Notice: func(string) {}, Log: slog.New(slog.DiscardHandler)}
	isLocked := func() bool {
		folder, err := lockStore(cfg)
		return err != nil || folder.Close() != nil
	}

	if err := session.Update(t.Context(), cfg, ui); err == nil || isLocked() {
		t.Fatalf("with nothing to mutate: %v, and locked: %v", err, isLocked())
	}
	testkit.Must(t, os.WriteFile(filepath.Join(root, "shop.js"), []byte("exports.next = (a) => a + 1\n"), 0o644))
	if testkit.Must(t, session.Update(t.Context(), cfg, ui)); !isLocked() {
		t.Error("another command can change the results that the turn has read")
	}
	_, _ = session.Judge(t.Context(), nil) // the command never loads the file
	if isLocked() {
		t.Error("the lock outlasts the turn")
	}
}
