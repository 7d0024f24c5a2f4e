package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"

	"mutbox/internal/config"
	"mutbox/internal/fault"
	"mutbox/internal/gate"
	"mutbox/internal/job"
	"mutbox/reports"
)

// sandboxGroups are the options of every command that runs the project's code.
func sandboxGroups(more ...config.Group) []config.Group {
	return append(more, config.Where, config.Trust, config.Snapshot, config.Tests, config.Sandbox, config.Logging)
}

var runCommand = &command{
	Name: "run", Arguments: "[PATH...] [-- TEST COMMAND]", Summary: "test the tests, and show the mutants that they miss",
	About: "Runs the tests on every mutant in a sandbox, prints the undetected ones as diffs, and keeps\n" +
		"the report in .mutbox/. It mutates Python, JavaScript, TypeScript, Go, Ruby and Rust. With no\n" +
		"command it finds each toolchain and its test runner itself. With one, any non-zero exit but a\n" +
		"failed build is a kill. An interrupted run resumes where it stopped.",
	Examples: []example{
		{"mutbox run", "the whole project"},
		{"mutbox run src/shop/price.py --operators boundary,equality", "one file, two operators"},
		{"mutbox run --diff origin/main --fail-on-undetected", "a pull request's check"},
		{"mutbox run -- python -m unittest", "another test command"},
		{"mutbox run --lang ts --cwd packages/web", "one language, in one package of a repository"},
		{"mutbox run --build 'make all' -- make check", "a build step, whose failure is no kill"},
		{"mutbox run --sandbox process", "without Docker, for code that you trust"},
		{"mutbox run --report json -o - | jq .mutbox.score", "the report on standard output"},
		{"mutbox run --untrusted --yes", "a stranger's project, with nothing installed"},
		{"mutbox run --shard 1/4 --report json=shard-1.json", "one machine's part, for mutbox merge"},
		{"mutbox run --jsonl > results.jsonl", "each result as it arrives"},
	},
	groups: sandboxGroups(config.Scope, config.Verdicts, config.Caching, config.Gating, config.Run, config.Reporting, config.Streaming),
	everyday: []string{
		"ignore", "operators", "diff", "pytest-args", "no-cache", "fail-under", "workers",
		"max-time", "sandbox", "image", "memory", "report", "output",
	},
	most: anyNumber, takesCommand: true,
	run: configured(run),
}

func run(ctx context.Context, c *call, cfg *config.Config) error {
	list, err := cfg.ReadList()
	if err != nil {
		return err
	}
	var report *reports.Report
	err = c.withCache(ctx, cfg, func() (err error) {
		report, err = c.judge(ctx, cfg, func(ui job.UI) (*reports.Report, error) { return job.Run(ctx, cfg, ui) }, reports.Terminal.Summary)
		return err
	})
	if err == nil {
		err = incomplete(report)
	}
	if err != nil {
		return err
	}
	return c.judgeGate(cfg, list, gate.Evidence{Report: report})
}

// judge runs a job that gives verdicts, then writes the reports and has show print them, even if the job stopped early.
func (c *call) judge(ctx context.Context, cfg *config.Config, work func(job.UI) (*reports.Report, error), show func(reports.Terminal, *reports.Report)) (*reports.Report, error) {
	if err := refuseOverwriting(cfg, cfg.Reports...); err != nil {
		return nil, err
	}
	var report *reports.Report
	stopped := c.withStream(ctx, cfg, func(ui job.UI, s *stream) (err error) {
		if s.wanted() {
			ui.Result = func(result reports.Result) error { return s.send(result) }
		}
		report, err = work(ui)
		return err
	})
	if report == nil {
		return nil, stopped
	}
	unwritten := c.writeReports(cfg, report, cfg.Reports)
	if stopped != nil && unwritten != nil {
		c.notice(unwritten.Error())
	}
	if c.level <= slog.LevelInfo {
		// This sets the results apart from the progress lines.
		fmt.Fprintln(os.Stderr)
	}
	show(c.marking(c.summaryTerminal(cfg), report), report)
	return report, cmp.Or(stopped, unwritten)
}

// incomplete returns an error if any mutant has no verdict.
func incomplete(report *reports.Report) error {
	counts := report.Counts()
	switch failed, pending := counts[reports.RuntimeError], counts[reports.Pending]; {
	case failed > 0:
		return fault.Fail("the results are incomplete: no verdict for %d of the mutants", failed+pending).
			WithHint("mutbox results --all lists them, and mutbox show ID says what went wrong")
	case pending > 0:
		return fault.Fail("the results are incomplete: %d of the mutants are pending", pending).WithHint(job.ResumeHint)
	}
	return nil
}
