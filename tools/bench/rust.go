//go:build linux

package main

import (
	"path/filepath"
	"strconv"
)

var rust = contest{
	peer: "cargo-mutants",
	projects: []project{
		{name: "heck", version: "0.5.0"},
		// Its tests need 50 other crates to be built.
		{name: "semver", version: "1.0.28"},
		// This one has over 2,000 mutants.
		{name: "json", version: "0.12.4"},
		// mutbox is not tuned on this one, so it shows whether a gain carries over.
		{name: "shell-words", version: "1.1.1"},
	},
	install: `cargo install --locked cargo-mutants@27.1.0 --root "$TOOLS"`,
	fetch: `cargo init --name fetcher && cargo add "$NAME@=$VERSION" && cargo vendor && mv "vendor/$NAME" "$PROJECT" && rm -r Cargo.* src && ` +
		`cd "$PROJECT" && cargo fetch`,
	// The oracle's limit follows from a first run that also builds the dependencies, so the tests get one of their own.
	oracle: []string{
		"--build", oracleCargo + `cargo clean --offline -p "$(cargo pkgid --offline)" && cargo test --offline --no-run`,
		"--test", oracleCargo + "timeout -s KILL 40 cargo test --offline",
	},
	run: func(b *bench, _ checkout) []string {
		// Like mutbox, it builds no debug information, and does not wait its usual 20 s for a runaway mutant.
		return []string{
			"env", "CARGO_PROFILE_DEV_DEBUG=0", "CARGO_PROFILE_TEST_DEBUG=0", filepath.Join(b.tools("cargo-mutants"), "bin", "cargo-mutants"), "mutants",
			"--jobs", strconv.Itoa(b.workers), "--minimum-test-timeout", "1",
			"--sharding", "round-robin", "--shard", "0/" + strconv.Itoa(b.peerShards),
		}
	},
	count: func(b *bench, c checkout, s *sample) error {
		var results struct {
			Missed, Caught, Timeout int
			// The first outcome is the baseline's.
			Outcomes []struct {
				Phases []struct{ Duration float64 } `json:"phase_results"`
			}
		}
		err := readJSON(filepath.Join(c.root, "mutants.out", "outcomes.json"), &results)
		if s.Tested = results.Missed + results.Caught + results.Timeout; err == nil && b.peerShards > 1 {
			onMutants := s.Wall
			for _, phase := range results.Outcomes[0].Phases {
				onMutants -= phase.Duration
			}
			s.extrapolate(1/float64(b.peerShards), onMutants)
		}
		return err
	},
}

// oracleCargo lets no lint reject a mutant, and keeps the built dependencies from one mutant to the next.
const oracleCargo = "export RUSTFLAGS=--cap-lints=allow RUSTDOCFLAGS=--cap-lints=allow CARGO_PROFILE_DEV_DEBUG=0 " +
	`CARGO_TARGET_DIR="$XDG_CACHE_HOME/oracle/$ORACLE_JOB"; `
