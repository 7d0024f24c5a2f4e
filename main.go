// Mutbox tells you which bugs your tests would miss.
package main

import (
	"os"

	"mutbox/internal/cli"
)

// version is set by release builds: -ldflags "-X main.version=1.2.3".
var version string

func main() {
	ctx := cli.WatchSignals(os.Exit)
	os.Exit(cli.Main(ctx, version, os.Args[1:]))
}
