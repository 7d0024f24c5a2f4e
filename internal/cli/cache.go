package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/docker/go-units"

	"mutbox/internal/cache"
	"mutbox/internal/config"
	"mutbox/internal/fault"
	"mutbox/internal/job"
	"mutbox/internal/store"
	"mutbox/reports"
)

// syncTime is how long --cache-pre-sync and --cache-post-sync may each take.
const syncTime = 10 * time.Minute

var (
	maxAgeFlag  = ownFlag("max-age", "AGE", "for gc: remove what has not been used for this long (default 30d)")
	maxSizeFlag = ownFlag("max-size", "SIZE", "for gc: then remove the oldest until the rest fits (default 1gb)")
	dryRunFlag  = ownFlag("dry-run", "", "only say what would be removed")
)

var cacheCommand = &command{
	Name: "cache", Arguments: "clean|gc", Summary: "empty or trim the cache of verdicts",
	About: "clean removes every cached verdict, and gc the old ones. Other files in the folder stay.",
	Examples: []example{
		{"mutbox cache clean", "start afresh"},
		{"mutbox cache gc --max-age 7d --max-size 200mb --dry-run", "what would go"},
	},
	groups: []config.Group{config.Where, config.Trust, config.Caching, config.Logging},
	own:    []config.Option{maxAgeFlag, maxSizeFlag, dryRunFlag},
	least:  1, most: 1, complete: func(*call) []string { return []string{"clean", "gc"} },
	run: trimCache,
}

func trimCache(_ context.Context, c *call) error {
	maxAge, badAge := config.ParseAge(cmp.Or(c.value(maxAgeFlag), cache.DefaultMaxAge.String()))
	maxSize, badSize := config.ParseSize(cmp.Or(c.value(maxSizeFlag), fmt.Sprint(cache.DefaultMaxSize)))
	switch action := c.arguments[0]; {
	case badAge != nil || badSize != nil:
		return cmp.Or(badAge, badSize)
	case action == "clean" && c.value(maxAgeFlag)+c.value(maxSizeFlag) != "":
		return fault.Refuse("cache clean removes everything, so it takes no limits").WithHint("use mutbox cache gc")
	case action == "clean":
		maxSize = -1
	case action != "gc":
		return c.command.misused("%q is neither clean nor gc", action)
	}
	cfg, err := c.load(config.Input{})
	if err != nil {
		return err
	}
	folder, verb := cache.At(cfg.Root, cfg.Cache.Dir), "removed"
	count, size, err := folder.Trim(maxAge, maxSize, c.isOn(dryRunFlag))
	if c.isOn(dryRunFlag) {
		verb = "would remove"
	} else if maxSize < 0 {
		err = cmp.Or(err, cache.RemoveBuilds(cfg.Root))
	}
	fmt.Fprintln(c.stdout, reports.Printable(fmt.Sprintf("%s %d of the files in %s (%s)", verb, count, shortPath(folder.Path), units.BytesSize(float64(size)))))
	return err
}

// withCache runs --cache-pre-sync, then work, then trims the cache and runs --cache-post-sync.
func (c *call) withCache(ctx context.Context, cfg *config.Config, work func() error) error {
	if !job.UsesCache(cfg) {
		return work()
	}
	if folder := cache.At(cfg.Root, cfg.Cache.Dir); folder.IsCommitted() {
		// The entries are the repository's files, so they are not trimmed or added to either.
		cfg.Cache.Committed = true
		name := shortPath(folder.Path)
		cfg.Notices = append(cfg.Notices, fmt.Sprintf("the cache in %s is committed to the repository, so it is not used; `git rm -r --cached %[1]s` mends that", name))
		c.notices(cfg.Notices)
		return work()
	}
	c.sync(ctx, cfg, "--cache-pre-sync", cfg.Cache.PreSync)
	stopped := work()
	if _, _, err := cache.At(cfg.Root, cfg.Cache.Dir).Trim(cache.DefaultMaxAge, cache.DefaultMaxSize, false); err != nil {
		c.notice("the cache is not trimmed: " + err.Error())
	}
	if ctx.Err() == nil {
		c.sync(ctx, cfg, "--cache-post-sync", cfg.Cache.PostSync)
	}
	return stopped
}

// sync runs one of the cache's hooks. A failure is only a notice, because no verdict depends on the cache.
func (c *call) sync(ctx context.Context, cfg *config.Config, flag, script string) {
	if script == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, syncTime)
	defer cancel()
	folder := cache.At(cfg.Root, cfg.Cache.Dir).Path
	err := store.MakeFolder(cfg.Root, folder)
	if err == nil {
		hook := exec.CommandContext(ctx, "sh", "-c", script)
		hook.Dir, hook.Env, hook.Stdout, hook.Stderr = cfg.Dir, append(os.Environ(), "MUTBOX_CACHE_DIR="+folder), os.Stderr, os.Stderr
		err = hook.Run()
	}
	if err != nil {
		c.notice(fmt.Sprintf("%s failed, and the run goes on without it: %v", flag, err))
	}
}
