package cli

import (
	"bufio"
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"mutbox/internal/job"
)

// confirm asks at the terminal. Without one, the answer is no.
func (c *call) confirm(ctx context.Context, question string) bool {
	if c.level > slog.LevelInfo || !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stderr.Fd())) {
		return false
	}
	c.progress.Stop()
	fmt.Fprint(os.Stderr, paint(c.color, bold, question), " [y/N] ")
	answer, _ := job.Abandonable(ctx, func() (string, error) { return bufio.NewReader(os.Stdin).ReadString('\n') })
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}
