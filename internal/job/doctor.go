package job

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"strings"

	"github.com/docker/go-units"

	"mutbox/internal/config"
	"mutbox/internal/fault"
	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/reports"
	"mutbox/sandbox"
)

// A Finding is one thing that Doctor looked at.
type Finding struct {
	Subject, Detail, Hint string
	OK                    bool
}

func problem(subject string, err error) Finding {
	return Finding{Subject: subject, Detail: err.Error(), Hint: fault.HintOf(err)}
}

// Doctor says what a run would find, and goes on past a problem as far as it can.
func Doctor(ctx context.Context, cfg *config.Config) []Finding {
	j := newJob(cfg, UI{Progress: reports.NewProgress(io.Discard, false, false), Notice: func(string) {}, Log: slog.New(slog.DiscardHandler)})
	defer j.close()
	defer j.ui.Progress.Stop()
	findings := []Finding{j.examineCode(ctx)}
	findings = append(findings, j.examineBackend(ctx)...)
	if j.tree != nil {
		j.findSecrets()
		suites, err := j.detect(ctx)
		if err != nil {
			for _, one := range fault.Each(err) {
				findings = append(findings, problem("toolchain", one))
			}
		}
		for _, found := range suites {
			findings = append(findings, Finding{Subject: found.Name, Detail: found.Runtime + ", " + found.VersionCommand[0], OK: true})
			if j.backend != nil {
				findings = append(findings, j.examineTests(ctx, found))
			}
		}
	}
	for _, notice := range j.notices[len(cfg.Notices):] {
		findings = append(findings, Finding{Subject: "notice", Detail: notice, OK: true})
	}
	for i := range findings {
		findings[i].Detail = j.secrets.Mask(findings[i].Detail)
	}
	return findings
}

func (j *job) examineCode(ctx context.Context) Finding {
	notices, err := j.findMutants(ctx)
	j.notice(notices...)
	if err != nil {
		return problem("project", err)
	}
	mutants := 0
	for _, target := range j.targets {
		mutants += len(target.Mutants)
	}
	return Finding{Subject: "project", Detail: fmt.Sprintf("%s: %s in %s", j.cfg.Root, reports.Plural(mutants, "mutant"), reports.Plural(len(j.targets), "file")), OK: true}
}

func (j *job) examineBackend(ctx context.Context) []Finding {
	if err := j.connect(ctx); err != nil {
		return []Finding{problem("sandbox", err)}
	}
	info, workers := j.backend.Info(), reports.Plural(j.workers(), "worker")
	if examiner, examines := j.backend.(sandbox.Examiner); examines {
		findings := []Finding{{Subject: "sandbox", Detail: fmt.Sprintf("%s, version %s: %s", info.Title, info.Version, workers), OK: true}}
		for _, check := range examiner.Examine(ctx, sandbox.Config{Network: j.cfg.Network, Limits: j.limits()}) {
			found := Finding{Subject: check.Subject, Detail: check.Detail, OK: true}
			if check.Problem != nil {
				found = problem(check.Subject, check.Problem)
			}
			findings = append(findings, found)
		}
		return findings
	}
	if !info.Has(sandbox.Isolated) {
		found := Finding{Subject: "sandbox", Detail: info.Title + ", " + workers, OK: true}
		if !info.Has(sandbox.Confines) {
			found.Hint = "Docker, or on Linux --sandbox builtin, would confine the tests"
		}
		return []Finding{found}
	}
	detail := fmt.Sprintf("%s %s, %s, %s: %s", info.Title, info.Version, reports.Plural(info.CPUs, "CPU"), units.BytesSize(float64(info.Memory)), workers)
	limits := Finding{Subject: "limits", Detail: "memory, swap, processes, disk, time and output are enforced", OK: true}
	if len(info.Unenforced) > 0 {
		limits = Finding{Subject: "limits", Detail: "the engine cannot enforce these: " + strings.Join(info.Unenforced, ", "), Hint: info.UnenforcedHint}
	}
	return []Finding{{Subject: "sandbox", Detail: detail, OK: true}, limits}
}

// examineTests starts the test runner in a real sandbox.
func (j *job) examineTests(ctx context.Context, found *lang.Suite) Finding {
	result, err := j.runOnce(ctx, found, func(lang.Box) []string { return found.VersionCommand })
	if err != nil {
		return problem("tests", err)
	}
	if outcome := lang.ByEnding(result); outcome.Kind != model.Passed {
		return problem("tests", j.hintAtEnvironment(j.suites[len(j.suites)-1].runner.Diagnose(outcome)))
	}
	return Finding{Subject: "tests", Detail: lang.LastLine(result.Output) + " starts in the sandbox", OK: true}
}
