package syntax

import (
	"strings"
	"testing"
	"time"

	sitterpython "github.com/tree-sitter/tree-sitter-python/bindings/go"
)

func TestParsingEndsAtItsDeadline(t *testing.T) {
	language, text := NewLanguage(sitterpython.Language()), strings.Repeat("a = 1\n", 1000)
	if _, err := language.parseUntil(text, time.Now().Add(time.Hour)); err != nil {
		t.Fatal(err)
	}
	if _, err := language.parseUntil(text, time.Time{}); err == nil || !strings.Contains(err.Error(), "to parse") {
		t.Errorf("got %v", err)
	}
}
