package cli

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"mutbox/internal/fault"
	"mutbox/internal/job"
)

// openBrowser shows a file in the first browser that starts. By convention, $BROWSER is a list of
// commands to try, in which %s stands for the address.
func openBrowser(ctx context.Context, page string) error {
	address := (&url.URL{Scheme: "file", Path: page}).String()
	browsers := filepath.SplitList(os.Getenv("BROWSER"))
	switch {
	case len(browsers) > 0:
	case runtime.GOOS == "darwin":
		browsers = []string{"open"}
	default:
		browsers = []string{"xdg-open", "wslview", "sensible-browser"}
	}
	for _, browser := range browsers {
		words := browserCommand(browser, address)
		if len(words) == 0 {
			continue
		}
		// A text browser needs the terminal, so wait; an interrupt leaves the browser open.
		process := exec.Command(words[0], words[1:]...)
		process.Stdin, process.Stdout, process.Stderr = os.Stdin, os.Stdout, os.Stderr
		if _, err := job.Abandonable(ctx, func() (any, error) { return nil, process.Run() }); err == nil || ctx.Err() != nil {
			return err
		}
	}
	return fault.Refuse("no browser could be started; tried %s", strings.Join(browsers, ", ")).
		WithHint("open %s yourself, or set BROWSER", address)
}

func browserCommand(browser, address string) []string {
	if _, err := exec.LookPath(browser); err == nil {
		return []string{browser, address}
	}
	words, err := shellquote.Split(browser)
	if err != nil || len(words) == 0 {
		return nil
	}
	if !slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, "%s") }) {
		return append(words, address)
	}
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, "%s", address)
	}
	return words
}
