//go:build linux

package main

import (
	"context"
	"errors"
	"log"
	"os"
	"slices"
	"strconv"
	"strings"
)

const liquidTests = "rake base_test TESTOPTS=--exclude=test_interrupt_avoids_object_allocations"

// ruby has no peer, so it is compared with an earlier mutbox. A gem leaves out its tests, so the projects are Debian's
// source packages. Their peer field has the test command, where mutbox is not to find it.
var ruby = contest{
	peer: earlier,
	projects: []project{
		{
			name: "pastel", version: "0.8.0-1", peer: []string{"rspec", "-Ivendor/tty-color/lib"},
			// It needs one gem, and Debian's patch for tests that have no terminal.
			variables: []string{"TESTS=rspec --fail-fast -Ivendor/tty-color/lib", `THEN=$apt source --download-only "ruby-$NAME=$VERSION" ruby-tty-color=0.6.0-1 && unpack tty-color "$PROJECT/vendor/tty-color" &&
				tar -xOf "ruby-${NAME}_$VERSION.debian.tar.xz" debian/patches/enable_test_coloring.patch | patch -d "$PROJECT" -p1`},
		},
		{name: "ipaddress", version: "0.8.3-3", variables: []string{"TESTS=rake test"}},
		// mutbox is not tuned on this one, so it shows whether a gain carries over.
		// Its test task needs a C extension, and so does the test that is left out.
		{name: "liquid", version: "5.4.0-3", peer: strings.Fields(liquidTests), variables: []string{"TESTS=" + liquidTests}},
		{name: "chronic", version: "0.10.5-2", peer: []string{"rake", "test"}, variables: []string{"TESTS=rake test"}},
	},
	fetch: `mkdir -p apt/lists/partial && sed 's/^Types: deb$/Types: deb-src/' /etc/apt/sources.list.d/debian.sources >apt/debian.sources &&
		apt="apt-get -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts=$PWD/apt -o Dir::State::Lists=$PWD/apt/lists -o Dir::Cache=$PWD/apt" &&
		unpack() { mkdir -p "$2" && tar -xf "ruby-$1"_*.orig.tar.* -C "$2" --strip-components=1; } &&
		$apt update && $apt source --tar-only "ruby-$NAME=$VERSION" && unpack "$NAME" "$PROJECT" && eval "$THEN" && rm -r apt`,
	oracle: []string{"--test", `eval "$TESTS"`},
}

// compareRuby runs both versions of mutbox on the Ruby projects, and prints their times and differing verdicts.
func (b *bench) compareRuby(ctx context.Context) (err error) {
	if b.earlier == "" || len(ruby.chosen()) == 0 || b.earlierShare <= 0 {
		return errors.New("the part ruby needs -earlier, a Ruby project among -others, and an -earlier-share above 0")
	}
	if b.earlier, err = b.findOrBuild(ctx, b.earlier); err != nil {
		return err
	}
	var all []comparison
	for _, p := range ruby.chosen() {
		c, result := b.checkout(p), comparison{p.name, []string{earlier}, map[string]samples{}}
		if err := ruby.setUp(ctx, b, c); err != nil {
			return err
		}
		if err := errors.Join(b.warmUp(ctx, c, b.mutbox), b.warmUp(ctx, c, b.earlier)); err != nil {
			return err
		}
		if err := b.runRounds(ctx, c, result, b.rubySteps(ctx, c)); err != nil {
			return err
		}
		differing, _ := result.differences(earlier)
		for _, difference := range differing {
			log.Printf("%s: %s", c.name, difference)
		}
		all = append(all, result)
	}
	printRuns(os.Stdout, all)
	printContest(os.Stdout, all)
	printDifferences(os.Stdout, all)
	return nil
}

func (b *bench) rubySteps(ctx context.Context, c checkout) []step {
	ours, theirs := b.usualRun(inDocker), b.usualRun(earlier)
	if c.peer != nil {
		ours.arguments = append([]string{"--"}, c.peer...)
	}
	theirs.program, theirs.arguments = b.earlier, ours.arguments
	if b.earlierShare >= 1 {
		return []step{b.mutboxStep(ctx, c, ours), b.mutboxStep(ctx, c, theirs)}
	}
	// A whole run repeats few of its kills, since its tests earn trust. A sample would repeat them all, and so seem slower.
	theirs.arguments = slices.Concat([]string{"--sample", strconv.FormatFloat(b.earlierShare, 'f', -1, 64), "--flaky-runs", "0"}, ours.arguments)
	return []step{b.mutboxStep(ctx, c, ours), {earlier, func() (sample, error) {
		s, err := b.runMutbox(ctx, c, theirs)
		if err != nil {
			return s, err
		}
		report, err := readReport(b.reportPath(c, earlier))
		if err == nil {
			s.extrapolate(b.earlierShare, report.Mutbox.Phases["mutants"])
		}
		return s, err
	}}}
}
