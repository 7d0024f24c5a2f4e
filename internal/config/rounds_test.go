package config

import "testing"

func TestRivalOptionsOfRounds(t *testing.T) {
	s := newSite(t)
	s.refuses(flags{"forever": {"true"}, "rounds": {"3"}}, "--forever and --rounds exclude each other")
	s.refuses(flags{"mutations": {"2"}, "mru": {"3"}}, "--mutations and --mru exclude each other")
	for _, name := range []string{"rounds", "mutations", "mru"} {
		s.refuses(flags{name: {"0"}}, "not a whole number from 1")
	}
	s.refuses(flags{"seed": {"9007199254740992"}}, "not a whole number from 0")

	s.write("project/mutbox.toml", "forever = true\nmutations = 7")
	s.equal(s.load(nil).Rounds, Rounds{Forever: true, Least: 7, Most: 7})
	s.equal(s.load(flags{"rounds": {"3"}, "mru": {"2"}}).Rounds, Rounds{Count: 3, Least: 1, Most: 2})
	s.write("project/mutbox.toml", "rounds = 3\nmutations_random_upto = 9")
	s.variables["MUTBOX_MUTATIONS"] = "2"
	s.equal(s.load(flags{"forever": {"true"}}).Rounds, Rounds{Forever: true, Least: 2, Most: 2})
}

func TestResultsAndAReportCannotShareStandardOutput(t *testing.T) {
	s := newSite(t)
	s.refuses(flags{"jsonl": {"true"}, "report": {"json=-"}}, "--jsonl and a report")
	s.refuses(flags{"tool": {" echo"}, "report": {"html"}, "output": {"-"}}, "--tool echo and a report")
	s.refuses(flags{"tool": {" "}}, "the command is empty")
	s.equal(s.load(flags{"tool": {"cat"}, "report": {"json=-"}}).Stream.Tool, "cat")
}
