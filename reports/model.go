// Package reports holds the results of a run, and turns them into terminal text and every format.
// The structs are the JSON: mutation-testing-report-schema 2, with our additions under "mutbox" keys.
package reports

// A Status is a mutant's verdict, spelled as in the schema.
type Status string

// The statuses of the schema.
const (
	Killed       Status = "Killed"
	Timeout      Status = "Timeout"
	Survived     Status = "Survived"
	NoCoverage   Status = "NoCoverage"
	CompileError Status = "CompileError"
	Ignored      Status = "Ignored"
	RuntimeError Status = "RuntimeError"
	Pending      Status = "Pending"
)

// Detected reports whether the tests noticed the mutant.
func (s Status) Detected() bool { return s == Killed || s == Timeout }

// Undetected reports whether the mutant counts against the score.
func (s Status) Undetected() bool { return s == Survived || s == NoCoverage }

// Open reports whether the mutant has no verdict, or one that the schema does not name.
func (s Status) Open() bool { return s == Pending || s == RuntimeError || !s.known() }

// MaxCoveredBy is how many test ids Mutant.CoveredBy lists; Details.CoveringTests has the full count.
const MaxCoveredBy = 25

// A Report is the whole result of a run. Its maps are keyed by slash paths relative to the project.
type Report struct {
	SchemaVersion string               `json:"schemaVersion"`
	Thresholds    Thresholds           `json:"thresholds"`
	Mutbox        *Run                 `json:"mutbox,omitempty"` // nil in another tool's report
	TestFiles     map[string]*TestFile `json:"testFiles,omitempty"`
	Files         map[string]*File     `json:"files"`
}

// Thresholds are the scores from which a result is shown as good (High) or fair (Low).
type Thresholds struct {
	High int `json:"high"`
	Low  int `json:"low"`
}

// A File is a source file, with its own line ends, and its mutants.
type File struct {
	Language string   `json:"language"`
	Source   string   `json:"source"`
	Mutants  []Mutant `json:"mutants"`
}

// A TestFile lists the tests that one file defines.
type TestFile struct {
	Tests []Test `json:"tests"`
}

// A Test has an ID, by which mutants refer to it, and the name that its runner gives it.
type Test struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// A Position counts lines and UTF-16 columns from 1.
type Position struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

// A Location is the text that a mutant replaces. End is exclusive.
type Location struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// A Mutant is one change and its verdict.
type Mutant struct {
	ID             string   `json:"id"`
	MutatorName    string   `json:"mutatorName"`
	Replacement    string   `json:"replacement"`
	Description    string   `json:"description,omitempty"`
	Location       Location `json:"location"`
	Status         Status   `json:"status"`
	StatusReason   string   `json:"statusReason,omitempty"`
	CoveredBy      []string `json:"coveredBy,omitempty"`
	KilledBy       []string `json:"killedBy,omitempty"`
	TestsCompleted int      `json:"testsCompleted,omitempty"`
	Duration       float64  `json:"duration,omitempty"` // milliseconds
	Static         bool     `json:"static,omitempty"`
	Mutbox         *Details `json:"mutbox,omitempty"`
	// NoReplacement is true if another tool's report leaves the replacement out; an empty one is a deletion.
	NoReplacement bool `json:"-"`
}

// Details says how a verdict was reached.
type Details struct {
	Path           string `json:"path,omitempty"` // switched, plain or isolated; empty if nothing ran
	Verified       bool   `json:"verified"`
	Cached         bool   `json:"cached"`
	Check          string `json:"check,omitempty"` // group or alone
	Function       string `json:"function,omitempty"`
	CoveringTests  int    `json:"coveringTests,omitempty"`
	Failure        string `json:"failure,omitempty"` // one line of the killing failure
	Pattern        string `json:"pattern,omitempty"`
	MutatedPattern string `json:"mutatedPattern,omitempty"`
	// Outdated says that the verdict is from before the code or the tests last changed.
	Outdated bool `json:"outdated,omitempty"`
	// Lost is set if the base of --diff detects this undetected mutant. It says which test did, and what has changed.
	Lost string `json:"lost,omitempty"`
}

// A Run holds what concerns the run as a whole.
type Run struct {
	Version    string             `json:"version"`
	Score      *float64           `json:"score"` // percent; nil with nothing to count
	Complete   bool               `json:"complete"`
	Scope      Scope              `json:"scope"`
	Notices    []string           `json:"notices"`
	FlakyTests []FlakyTest        `json:"flakyTests"`
	Unjudged   []Unjudged         `json:"unjudged,omitempty"`
	Setup      string             `json:"setup,omitempty"`
	Seconds    float64            `json:"seconds"`
	Verified   int                `json:"verified"`
	Changed    int                `json:"changed"`
	Phases     map[string]float64 `json:"phases,omitempty"` // seconds
	Command    []string           `json:"command,omitempty"`
	// Untrusted says that the run was of a stranger's project.
	Untrusted bool `json:"untrusted,omitempty"`
	// Project is the name of the project's folder, and Date the run's start as in RFC 3339.
	Project string `json:"project,omitempty"`
	Date    string `json:"date,omitempty"`
	// Folder is the project's path in its git repository, unless it is the top.
	Folder string `json:"folder,omitempty"`
	// Sources is a digest of the whole run's code, tests and mutants. Shards can be merged only if theirs are equal.
	Sources string `json:"sources,omitempty"`
	// Inputs are the files that the verdicts depend on.
	Inputs *Inputs `json:"inputs,omitempty"`
	// Outdated names a file that changed between the runs that made these results.
	Outdated string `json:"outdated,omitempty"`
	// CacheLoss names what has changed, if that cost most of the cached verdicts.
	CacheLoss string `json:"cacheLoss,omitempty"`
	// Gone has the IDs of the accepted entries whose mutants the change of --diff removes.
	Gone []string `json:"gone,omitempty"`
	// Examples is nil until mutbox gaps has looked for some.
	Examples *Examples `json:"examples,omitempty"`
}

// A Scope is what the user narrowed the run to.
type Scope struct {
	Paths     []string `json:"paths,omitempty"`
	Operators []string `json:"operators,omitempty"`
	Mutants   []string `json:"mutants,omitempty"`
	// Lines has all of Paths again if any came with lines, as in "price.py:40-60".
	Lines []string `json:"lines,omitempty"`
	// Filtered says that globs, languages or a folder chose among the files.
	Filtered      bool     `json:"filtered,omitempty"`
	SkipOperators []string `json:"skipOperators,omitempty"`
	Functions     []string `json:"functions,omitempty"`
	SkipLines     []string `json:"skipLines,omitempty"`
	Diff          string   `json:"diff,omitempty"`
	CoveredOnly   bool     `json:"coveredOnly,omitempty"`
	Sample        *Sample  `json:"sample,omitempty"`
	Shard         string   `json:"shard,omitempty"`
	// Filters are the options behind Filtered, such as "--ignore build/**".
	Filters []string `json:"filters,omitempty"`
	// DiffLines says that Diff took the changed lines, and not the functions that hold them.
	DiffLines bool `json:"diffLines,omitempty"`
	// Narrowed says that this run's scope is smaller than the one in the project's configuration. A shard does not count.
	Narrowed bool `json:"narrowed,omitempty"`
	// Mixed says that runs of different scopes made these results, so that no other field describes them.
	Mixed bool `json:"mixed,omitempty"`
}

// Unjudged is code in scope that has no mutants in the report, because mutbox could not read or test it.
type Unjudged struct {
	File string `json:"file"`
	// FirstLine and LastLine bound one definition. Both are 0 for the whole file.
	FirstLine int `json:"firstLine,omitempty"`
	LastLine  int `json:"lastLine,omitempty"`
	// Reason is a clause about the code, such as "it does not parse".
	Reason string `json:"reason"`
}

// A FlakyTest failed with no mutant on, so it kills nothing. If Failures equals Runs it always fails.
type FlakyTest struct {
	Name     string `json:"name"`
	Failures int    `json:"failures"`
	Runs     int    `json:"runs"`
	Reason   string `json:"reason,omitempty"`
}

// Located is a mutant with the path of its file.
type Located struct {
	File string `json:"file"`
	Mutant
}
