package syntax

import (
	"strings"
	"testing"
	"time"

	sitterpython "github.com/tree-sitter/tree-sitter-python/bindings/go"
)

func TestParsingEndsAtItsDeadline(t *testing.T) {
	language, text := NewLanguage(sitterpython.Language()), strings.Repeat("a = 1\n", 1000)
	if _, err := language.parseWithin(text, time.Hour); err != nil {
		t.Fatal(err)
	}
	if _, err := language.parseWithin(text, 0); err == nil || !strings.Contains(err.Error(), "to parse") {
		t.Errorf("got %v", err)
	}
}

func TestWaitingSpendsNoneOfTheBudget(t *testing.T) {
	const limit = 200 * time.Millisecond
	isSpent, stop := cpuBudget(limit)
	defer stop()
	if time.Sleep(limit); isSpent() {
		t.Error("it does")
	}
}
