package cli

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"os"

	"mutbox/internal/gate"
	"mutbox/reports"
)

// tellGitHub gives a step of GitHub Actions its annotations, its summary and the score as an output.
func (c *call) tellGitHub(answer gate.Answer, stdoutIsTaken bool) {
	if os.Getenv("GITHUB_ACTIONS") != "true" {
		return
	}
	mutants, breach := answer.Pressing()
	level, out := "warning", io.Writer(c.stdout)
	if breach {
		level = "error"
	}
	if stdoutIsTaken {
		out = os.Stderr
	}
	fmt.Fprint(out, reports.Annotations(answer.Report, mutants, level))
	score := ""
	if percent, ok := answer.Report.Counts().Score(); ok {
		score = fmt.Sprint(math.Floor(percent*10+1e-9) / 10)
	}
	for variable, text := range map[string][]byte{
		"GITHUB_STEP_SUMMARY": reports.StepSummary(answer.Report, mutants),
		"GITHUB_OUTPUT":       []byte("score=" + score + "\n"),
	} {
		if err := appendTo(os.Getenv(variable), text); err != nil {
			c.notice(fmt.Sprintf("%s is not written: %v", variable, err))
		}
	}
}

func appendTo(name string, text []byte) error {
	if name == "" {
		return nil
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	if info, err := file.Stat(); err == nil && info.Size()+int64(len(text)) > reports.MaxStepSummary {
		return cmp.Or(file.Close(), fmt.Errorf("with what the step has there already, it would pass %d MiB", reports.MaxStepSummary>>20))
	}
	_, err = file.Write(text)
	return cmp.Or(err, file.Close())
}
