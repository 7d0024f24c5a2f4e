package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mutbox/internal/fault"
	"mutbox/reports"
)

// Stdout is the Path of a report that goes to standard output.
const Stdout = "-"

// Packed reports whether the output is to be compressed.
func (o Output) Packed() bool { return strings.HasSuffix(strings.ToLower(o.Path), ".zst") }

// DefaultOutput is where a report goes when no file is named.
func (c *Config) DefaultOutput(format string) Output {
	if format == "markdown" {
		return Output{Format: format, Path: filepath.Join(c.Root, "MUTATION_REPORT.md")}
	}
	return Output{Format: format, Path: filepath.Join(c.Root, ".mutbox", "report."+reports.Extension(format))}
}

// StdoutIsTaken reports whether a report or the lines of JSON have standard output, which then must hold nothing else.
func (c *Config) StdoutIsTaken() bool { return c.Stream.JSONL || c.ReportsToStdout() }

// ReportsToStdout reports whether a report goes to standard output.
func (c *Config) ReportsToStdout() bool {
	return slices.ContainsFunc(c.Reports, func(o Output) bool { return o.Path == Stdout })
}

func (l *loader) report(text string) (output Output, err error) {
	format, file, named := strings.Cut(text, "=")
	if output.Format, err = parseChoice(format, reports.Formats()); err != nil || !named {
		return output, err
	}
	output.Path, err = l.outputPath(file)
	return output, err
}

func (l *loader) setOutput(file string) (err error) {
	l.output, err = l.outputPath(file)
	return err
}

// outputPath refuses now what would otherwise fail after a long run.
func (l *loader) outputPath(file string) (string, error) {
	if file == Stdout || file == "/dev/stdout" {
		return Stdout, nil
	}
	path := absolute(l.base, file)
	if info, err := os.Stat(path); file == "" || strings.HasSuffix(file, "/") || err == nil && info.IsDir() {
		return "", fault.Refuse("%q is a folder", file).WithHint("name the report's file")
	}
	return path, nil
}

// placeReports gives every report its file.
func (l *loader) placeReports() error {
	outputs := l.config.Reports
	// An output from a weaker source belongs to the reports that were overridden.
	if l.output != "" && l.sources["output"] >= l.sources["report"] {
		if len(outputs) != 1 {
			return fault.Refuse("--output needs exactly one report, not %d", len(outputs)).
				WithHint("give one --report FORMAT, or name each file with --report FORMAT=FILE")
		}
		if outputs[0].Path != "" && l.sources["output"] == l.sources["report"] {
			return fault.Refuse("--output and --report both name a file").WithHint("keep one of them")
		}
		outputs[0].Path = l.output
	}
	l.config.Reports = nil
	formatAt := map[string]string{}
	for _, output := range outputs {
		if output.Path == "" {
			output = l.config.DefaultOutput(output.Format)
		}
		switch format, taken := formatAt[output.Path]; {
		case !taken:
			formatAt[output.Path] = output.Format
			l.config.Reports = append(l.config.Reports, output)
		case format != output.Format:
			return fault.Refuse("the %s and %s reports would both go to %s", format, output.Format, output.Path)
		}
	}
	return nil
}
