package cli

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"

	"mutbox/internal/config"
	"mutbox/internal/fault"
	"mutbox/internal/job"
	"mutbox/internal/store"
	"mutbox/reports"
)

var (
	fromFlag = ownFlag("from", "FILE", "read this Stryker-schema report, packed or not; - is standard input")
	openFlag = ownFlag("open", "", "show the HTML report in a browser ($BROWSER, or the system's)")
)

var reportCommand = &command{
	Name: "report", Summary: "write or open a report",
	About: "Writes reports from the last run, or from any tool's report in the Stryker schema. With no\n" +
		"--report it writes .mutbox/report.html, a single file that works offline.",
	Examples: []example{
		{"mutbox report --open", "browse the last run"},
		{"mutbox report --report json=mutation.json,html=mutation.html", "two files for CI to keep"},
		{"mutbox report --from stryker.json --report html -o stryker.html", "another tool's results"},
	},
	groups: []config.Group{config.Where, config.Trust, config.Reporting, config.Logging},
	own:    []config.Option{fromFlag, openFlag},
	run:    configured(convert),
}

func convert(ctx context.Context, c *call, cfg *config.Config) error {
	report, err := c.chosenReport(ctx, cfg)
	if err != nil {
		return err
	}
	outputs := cfg.Reports
	page := slices.IndexFunc(outputs, func(o config.Output) bool {
		return o.Format == "html" && o.Path != config.Stdout && !o.Packed()
	})
	if page < 0 && (len(outputs) == 0 || c.isOn(openFlag)) {
		page, outputs = len(outputs), append(outputs, cfg.DefaultOutput("html"))
	}
	if err := c.writeReports(cfg, report, outputs); err != nil || !c.isOn(openFlag) {
		return err
	}
	return openBrowser(ctx, outputs[page].Path)
}

// chosenReport returns the report that --from names, or else the last run.
func (c *call) chosenReport(ctx context.Context, cfg *config.Config) (*reports.Report, error) {
	if name := c.value(fromFlag); name != "" {
		return readReport(ctx, cfg, name)
	}
	return job.Abandonable(ctx, func() (*reports.Report, error) { return store.LastReport(cfg.Root) })
}

func readReport(ctx context.Context, cfg *config.Config, name string) (*reports.Report, error) {
	report, err := job.Abandonable(ctx, func() (*reports.Report, error) {
		if name == "-" {
			return reports.Read(os.Stdin)
		}
		file, err := os.Open(cfg.Resolve(name))
		if err != nil {
			return nil, fault.Cause(err)
		}
		defer file.Close()
		return reports.Read(file)
	})
	if err != nil {
		return nil, fault.Refuse("%s: %w", name, err).WithHint("%s", fault.HintOf(err))
	}
	return report, nil
}

// writeReports tries every output, and returns the first failure.
func (c *call) writeReports(cfg *config.Config, report *reports.Report, outputs []config.Output) (first error) {
	for _, output := range outputs {
		first = cmp.Or(first, c.writeReport(cfg, report, output))
	}
	return first
}

func (c *call) writeReport(cfg *config.Config, report *reports.Report, output config.Output) error {
	write := func(w io.Writer) error { return reports.Write(w, output.Format, report, output.Packed()) }
	if output.Path == config.Stdout {
		return write(c.stdout)
	}
	if err := refuseOverwriting(cfg, output); err != nil {
		return err
	}
	if output == cfg.DefaultOutput(output.Format) {
		// Opening the store makes .mutbox/ ignore itself in git.
		opened, err := store.Open(cfg.Root)
		if err != nil {
			return err
		}
		defer opened.Close()
	}
	if err := store.WriteOutput(cfg.Root, output.Path, write); err != nil {
		return err
	}
	c.done("wrote %s", shortPath(output.Path))
	return nil
}

// shortPath returns path as the user would type it in the current folder.
func shortPath(path string) string {
	if cwd, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(cwd, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}
