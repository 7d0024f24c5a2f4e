package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/docker/go-units"

	"mutbox/internal/config"
	"mutbox/internal/fault"
	"mutbox/internal/job"
	"mutbox/reports"
	"mutbox/sandbox"
	"mutbox/sandbox/backends"
)

var (
	imageActions  = []string{"build", "list", "prune"}
	imageAgeFlag  = ownFlag("max-age", "AGE", "for prune: keep what is younger, such as 7d")
	imagePushFlag = ownFlag("push", "REF", "for build: send the image to a registry under this name, as for Kubernetes")
)

var imageCommand = &command{
	Name: "image", Arguments: "build|list|prune", Summary: "build, list or remove environments and snapshots",
	About: "build makes the project's environments, as --env build would. list shows the images and snapshots\n" +
		"that mutbox has made, and prune removes those that no container uses. Base images stay.",
	Examples: []example{
		{"mutbox image build --yes", "install the dependencies now, so that runs need no network"},
		{"mutbox image build --install-env PIP_INDEX_URL --install-ca company.pem", "from your own package index"},
		{"mutbox image build --push example.com/team/shop-tests", "make an image that a cluster can pull"},
		{"mutbox image prune --max-age 7d --dry-run", "what would go"},
	},
	groups:   sandboxGroups(config.Scope),
	everyday: []string{"base-image", "yes", "install-env", "install-file", "install-ca", "install-network"},
	own:      []config.Option{imagePushFlag, imageAgeFlag, dryRunFlag},
	least:    1, most: 1, complete: func(*call) []string { return imageActions },
	run: manageImages,
}

func manageImages(ctx context.Context, c *call) error {
	action := c.arguments[0]
	switch {
	case !slices.Contains(imageActions, action):
		return c.command.misused("%q is not build, list or prune", action)
	case action != "prune" && (c.value(imageAgeFlag) != "" || c.isOn(dryRunFlag)):
		return fault.Refuse("--max-age and --dry-run are for image prune")
	case action != "build" && c.value(imagePushFlag) != "":
		return fault.Refuse("--push is for image build")
	case action == "build":
		return buildImages(ctx, c)
	}
	cfg, err := c.load(config.Input{Groups: []config.Group{config.Where, config.Sandbox, config.Logging}})
	if err != nil {
		return err
	}
	return backends.WithStored(ctx, cfg.Sandbox, func(all []sandbox.Stored) error {
		if action == "prune" {
			return c.prune(ctx, all)
		}
		return c.listStored(all)
	})
}

func (c *call) listStored(all []sandbox.Stored) error {
	table := tabwriter.NewWriter(c.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "KIND\tAGE\tSIZE\tNAME")
	for _, made := range all {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", reports.Printable(made.Kind), units.HumanDuration(time.Since(made.Created)), units.BytesSize(float64(made.Size)), reports.Printable(made.Name))
	}
	return table.Flush()
}

func buildImages(ctx context.Context, c *call) error {
	pushAs := c.value(imagePushFlag)
	if pushAs != "" {
		if err := config.CheckPushName(pushAs); err != nil {
			return err
		}
	}
	c.flags["env"] = []string{"build"}
	cfg, err := c.loadForSandbox(ctx, config.Input{StartsSandbox: true, OnlyBuilds: true})
	if err != nil {
		return err
	}
	defer c.stopUI()
	lines, err := job.BuildEnvironments(ctx, cfg, c.startUI(ctx), pushAs)
	for _, line := range lines {
		fmt.Fprintln(c.stdout, reports.Printable(line))
	}
	return err
}

func (c *call) prune(ctx context.Context, all []sandbox.Stored) error {
	var maxAge time.Duration
	var failure error
	if age := c.value(imageAgeFlag); age != "" {
		if maxAge, failure = config.ParseAge(age); failure != nil {
			return failure
		}
	}
	for _, made := range all {
		if time.Since(made.Created) < maxAge && maxAge > 0 {
			continue
		}
		verb := "would remove"
		if !c.isOn(dryRunFlag) {
			removed, err := made.Remove(ctx)
			if verb, failure = "removed", cmp.Or(failure, err); !removed {
				verb = "kept, as it is in use:"
			}
			if err != nil {
				continue
			}
		}
		fmt.Fprintln(c.stdout, verb, reports.Printable(made.Name))
	}
	return failure
}
