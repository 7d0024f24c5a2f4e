package main

import (
	"bytes"
	"slices"
)

const (
	// unsiftedBytes is how much output a sieve passes whole.
	unsiftedBytes = 1 << 20
	// Of a line that has not ended yet, it holds the last heldBytes.
	heldBytes = 64 << 10
)

// A sieve thins out a flood of output to the lines that hold a marker. With no markers it passes everything.
type sieve struct {
	markers []string
	passed  int
	// sifting starts at the end of a line.
	sifting bool
	held    []byte
}

func (s *sieve) pass(chunk []byte) (kept []byte) {
	if !s.sifting {
		end := bytes.LastIndexByte(chunk, '\n') + 1
		if s.passed += len(chunk); len(s.markers) == 0 || s.passed <= unsiftedBytes || end == 0 {
			return chunk
		}
		s.sifting, kept, chunk = true, slices.Clip(chunk[:end]), chunk[end:]
	}
	for piece := range bytes.Lines(chunk) {
		if s.held = append(s.held, piece...); piece[len(piece)-1] != '\n' {
			s.held = s.held[max(0, len(s.held)-heldBytes):]
			break
		}
		if slices.ContainsFunc(s.markers, func(marker string) bool { return bytes.Contains(s.held, []byte(marker)) }) {
			kept = append(kept, s.held...)
		}
		s.held = s.held[:0]
	}
	return kept
}
