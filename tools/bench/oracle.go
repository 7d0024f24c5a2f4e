//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
)

// oracleTests has PYTHONPATH lead to the oracle's copy, since the installed package leads back to the original.
const oracleTests = `PYTHONPATH="$PWD/src:$PWD" python -m pytest -xq -p no:cacheprovider`

// askOracle has scripts/oracle.py check the verdicts of each project's last run in Docker, and print those that differ.
func (b *bench) askOracle(ctx context.Context) (failures error) {
	check := func(c checkout, commands []string) {
		if err := b.checkVerdicts(ctx, c, commands); err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", c.name, err))
		}
	}
	if *otherProjects == "" {
		for _, c := range b.chosen() {
			check(c, []string{"--test", oracleTests})
		}
		return failures
	}
	for _, k := range contests {
		for _, p := range k.chosen() {
			check(b.checkout(p), k.oracle)
		}
	}
	return failures
}

func (b *bench) checkVerdicts(ctx context.Context, c checkout, commands []string) error {
	report, err := readReport(b.reportPath(c, inDocker))
	if err != nil {
		return fmt.Errorf("no report to check; run -parts projects first: %w", err)
	}
	unpacked, err := json.Marshal(report)
	if err != nil {
		return err
	}
	fmt.Printf("\n%s\n", c.name)
	command := exec.CommandContext(ctx, b.python, "scripts/oracle.py", "/dev/stdin", "--project", c.clean,
		"--jobs", strconv.Itoa(b.workers), "--sample", strconv.Itoa(b.oracleSample), "--seed", strconv.Itoa(b.oracleSeed))
	command.Args = append(command.Args, commands...)
	command.Stdin, command.Stdout, command.Stderr, command.Env = bytes.NewReader(unpacked), os.Stdout, os.Stderr, append(b.environment(c), c.variables...)
	if err := errors.Join(command.Run(), endStrays()); err != nil {
		return fmt.Errorf("the oracle did not confirm the verdicts: %w", err)
	}
	return nil
}
