//go:build linux

package main

import (
	"path/filepath"
	"slices"
	"strconv"

	"mutbox/reports"
)

var golang = contest{
	peer: "gremlins",
	projects: []project{
		{name: "go-humanize", version: "v1.0.1", variables: []string{"OWNER=github.com/dustin"}},
		{name: "levenshtein", version: "v1.2.2", variables: []string{"OWNER=github.com/agnivade"}},
		{name: "shlex", version: "v0.0.0-20191202100458-e7afc7fbc510", variables: []string{"OWNER=github.com/google"}},
		// This one has over 2,000 mutants.
		{name: "pflag", version: "v1.0.10", variables: []string{"OWNER=github.com/spf13"}},
	},
	install: `GOBIN="$TOOLS/bin" go install github.com/go-gremlins/gremlins/cmd/gremlins@v0.6.0`,
	fetch: `go mod download "$OWNER/$NAME@$VERSION" && cp -r "$(go env GOMODCACHE)/$OWNER/$NAME@$VERSION" "$PROJECT" && ` +
		`chmod -R u+w "$PROJECT" && cd "$PROJECT" && go mod download`,
	warm:   []string{"go", "test", "-cover", "./..."},
	oracle: []string{"--build", "go list -export -test ./...", "--test", "go test -count=1 -vet=off -failfast ./..."},
	run: func(b *bench, _ checkout) []string {
		// Its time limits come from one run of the tests, so that must not be a cached one.
		return []string{
			"env", "GOFLAGS=-count=1", filepath.Join(b.tools("gremlins"), "bin", "gremlins"), "unleash",
			"--workers", strconv.Itoa(b.workers), "--output", "gremlins.json",
		}
	},
	count: func(_ *bench, c checkout, s *sample) error {
		var results struct {
			Files []struct{ Mutations []struct{ Status string } }
		}
		err := readJSON(filepath.Join(c.root, "gremlins.json"), &results)
		for _, file := range results.Files {
			for _, mutation := range file.Mutations {
				if slices.Contains([]string{"KILLED", "LIVED", "TIMED OUT"}, mutation.Status) {
					s.Tested++
				}
			}
		}
		return err
	},
}

var node = contest{
	peer: "stryker",
	projects: []project{
		{
			name: "json-schema-traverse", version: "1.0.0", peer: []string{"index.js"},
			variables: []string{"RUNNER=mocha", "TESTS=mocha spec/*.js", `OPTIONS="mochaOptions": {"spec": ["spec/*.js"]},`},
		},
		{
			name: "url-join", version: "4.0.1", peer: []string{"lib/*.js"},
			// Stryker's plugin does not know the mocha that this one asks for.
			variables: []string{"RUNNER=mocha", "TESTS=mocha --require should", `OPTIONS="mochaOptions": {"require": ["should"]},`, "MORE=mocha@10.8.2"},
		},
		{name: "ts-dedent", version: "2.2.0", peer: []string{"src/index.ts"}, variables: []string{"RUNNER=jest", "TESTS=jest"}},
		{name: "css-what", version: "7.0.0", peer: []string{"src/*.ts,!src/*.spec.ts"}, variables: []string{"RUNNER=vitest", "TESTS=vitest run --bail=1"}},
		// mutbox is not tuned on this one, so it shows whether a gain carries over.
		{
			name: "sanitize-url", version: "7.1.1", peer: []string{"src/*.ts"},
			// Stryker's plugin does not know the vitest that this one asks for.
			variables: []string{"SCOPE=@braintree/", "RUNNER=vitest", "TESTS=vitest run --bail=1", "MORE=vitest@3.2.4 vite@6"},
		},
		// This one has over 2,000 mutants.
		{
			name: "jmespath", version: "0.15.0", peer: []string{"jmespath.js"},
			variables: []string{"RUNNER=mocha", "TESTS=mocha --bail test/", "MORE=mocha@10.8.2"},
		},
	},
	fetch: `npm pack "$SCOPE$NAME@$VERSION" && tar -xf ./*.tgz && mv package "$PROJECT" && cd "$PROJECT" && ` +
		`npm install -D --ignore-scripts --legacy-peer-deps @stryker-mutator/core@9.6.1 "@stryker-mutator/$RUNNER-runner@9.6.1" $MORE && ` +
		`echo "{$OPTIONS \"testRunner\": \"$RUNNER\"}" >stryker.conf.json`,
	oracle: []string{"--test", `PATH=$PWD/node_modules/.bin:$PATH; eval "$TESTS"`},
	run: func(b *bench, c checkout) []string {
		options := []string{"--coverageAnalysis", "perTest", "--concurrency", strconv.Itoa(b.workers), "--reporters", "json", "--mutate"}
		return slices.Concat([]string{"node_modules/.bin/stryker", "run"}, options, c.peer)
	},
	count: func(_ *bench, c checkout, s *sample) error {
		report, err := readReport(filepath.Join(c.root, "reports", "mutation", "mutation.json"))
		if err != nil {
			return err
		}
		counts := report.Counts()
		s.Tested = counts[reports.Killed] + counts[reports.Timeout] + counts[reports.Survived]
		return nil
	},
}
