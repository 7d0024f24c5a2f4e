package job

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"mutbox/internal/lang"
	"mutbox/internal/secrets"
	"mutbox/reports"
)

const maxInstallLog, maxInstallLine = 16 << 20, 64 << 10

var (
	// credentials matches the login in a URL, even if a part of it is masked already.
	credentials = regexp.MustCompile(`://(\[hidden [^]\s]+]|[^/@\s])+@`)
	// Package managers end with their own summary, which says less than the error before it.
	telling = regexp.MustCompile(`(?im)^\s*(\w*(Error|Exception): (?:[^s]|s[^u]).*|.*\berror: .*\.[ch]\b.*|.*\.[ch]:\d+:\d+: (fatal )?error.*|npm (error|ERR!) (404|network|request|.* in sync).*|\[!\] There was an error while .*|Could not (find|fetch|reach) .*)`)
)

// An installLog keeps an installation's output without the user's secrets, and shows its last line as progress.
type installLog struct {
	progress *reports.Progress
	secrets  *secrets.Masker
	begun    bool
	text     bytes.Buffer
	partial  []byte
}

func (l *installLog) Write(p []byte) (int, error) {
	l.partial = append(l.partial, p...)
	if end := bytes.LastIndexAny(l.partial, "\r\n") + 1; end > 0 {
		l.add(l.partial[:end])
		l.partial = l.partial[end:]
	} else if len(l.partial) > maxInstallLine {
		l.finish()
	}
	return len(p), nil
}

func (l *installLog) add(lines []byte) {
	clean := reports.Printable(credentials.ReplaceAllString(l.secrets.Mask(strings.ReplaceAll(string(lines), "\r", "\n")), "://***@"))
	if l.text.Len() > maxInstallLog {
		l.text.Next(l.text.Len() - maxInstallLog)
	}
	l.text.WriteString(clean)
	if last := lang.LastLine([]byte(clean)); last != "" {
		l.progress.Stage(fmt.Sprintf("building the environment: %.70s", last))
	}
}

// finish takes an unended line, and reports whether anything was written.
func (l *installLog) finish() bool {
	l.add(l.partial)
	l.partial = nil
	return l.text.Len() > 0
}

func causeIn(output []byte) string {
	return cmp.Or(lang.FirstLine(string(telling.Find(output))), lang.Gist(output))
}
