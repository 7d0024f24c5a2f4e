package job

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"mutbox/internal/config"
	"mutbox/internal/gate"
	"mutbox/internal/project"
	"mutbox/reports"
)

// Prove judges what a change that adds an untested function would give, in the sandbox's copy only. It leaves the last
// run and the cache alone.
func Prove(ctx context.Context, given *config.Config, ui UI) (*reports.Report, error) {
	cfg := *given
	cfg.Mutants, cfg.Choice = nil, project.Choice{SkipLines: given.Choice.SkipLines}
	tree, err := Abandonable(ctx, func() (*project.Tree, error) { return project.Scan(&cfg.Options) })
	if err != nil {
		return nil, err
	}
	targets, _, err := tree.Mutants(ctx, &cfg.Options)
	if err != nil {
		return nil, err
	}
	host := hostOf(targets).Source
	planted, err := gate.Plant(host)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "mutbox-prove-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	cfg.Paths, cfg.Choice.Functions = []string{host.Path}, []string{gate.PlantedFunctions}
	j := newJob(&cfg, ui)
	defer j.close()
	j.planted, j.standIns = map[string][]byte{host.Path: planted}, map[string]string{host.Path: filepath.Join(scratch, "planted")}
	mode := os.FileMode(0o600)
	if info, err := os.Stat(filepath.Join(cfg.Root, host.Path)); err == nil {
		mode |= info.Mode() & 0o100
	}
	if err := os.WriteFile(j.standIns[host.Path], planted, mode); err != nil {
		return nil, err
	}
	if err := j.open(ctx); err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	folder, err := lockStore(&cfg)
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }()
	results := newResults(j, project.Outline(j.targets), func(entry) error { return nil })
	if err := j.judge(ctx, folder, results, pass{rechecking: true}); err != nil {
		return nil, err
	}
	return results.finish(), nil
}

// hostOf picks the file with the most mutants, which is the surest to be compiled and loaded.
func hostOf(targets []project.Target) (host project.Target) {
	for _, target := range targets {
		if len(target.Mutants) > len(host.Mutants) {
			host = target
		}
	}
	return host
}
