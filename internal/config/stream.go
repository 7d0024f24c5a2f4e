package config

import (
	"strings"
	"time"

	"mutbox/internal/fault"
)

// Stream says where each result goes as it arrives.
type Stream struct {
	JSONL       bool
	Tool        string // a shell command
	ToolTimeout time.Duration
}

func (l *loader) settleStream() error {
	s, printer := &l.config.Stream, "--jsonl"
	// The real echo would not read its input.
	if strings.TrimSpace(s.Tool) == "echo" {
		s.JSONL, s.Tool, printer = true, "", "--tool echo"
	}
	if s.JSONL && l.config.ReportsToStdout() {
		return fault.Refuse("%s and a report would both go to standard output", printer).
			WithHint("give the report a file, with --report FORMAT=FILE")
	}
	return nil
}
