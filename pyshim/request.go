package pyshim

import "mutbox/internal/model"

// A Budget is CPU time and wall time in microseconds. Zero is no limit.
type Budget [2]int64

// A Request is what one test process is asked to do. mutbox_shim/request.py reads and explains it.
type Request struct {
	Switch
	Rewind      bool              `json:"rewind,omitempty"`
	Then        []Step            `json:"then,omitempty"`
	Watch       [][][2]Hit        `json:"watch,omitempty"`
	Thorough    bool              `json:"thorough,omitempty"`
	Written     bool              `json:"written,omitempty"`
	Tests       []string          `json:"tests,omitzero"`
	Skip        []string          `json:"skip,omitempty"`
	Files       []string          `json:"files,omitempty"`
	Names       []string          `json:"names,omitempty"`
	KeepGoing   bool              `json:"keep_going,omitempty"`
	Tidy        bool              `json:"tidy,omitempty"`
	Tracebacks  bool              `json:"tracebacks,omitempty"`
	Describe    bool              `json:"describe,omitempty"`
	Trace       bool              `json:"trace,omitempty"`
	Known       []string          `json:"known,omitempty"`
	LoadBudget  Budget            `json:"load_budget"`
	SetupBudget Budget            `json:"setup_budget"`
	TestBudget  Budget            `json:"test_budget"`
	SlowTests   map[string]Budget `json:"slow_tests,omitempty"`
}

// A Switch names a mutant, with the function around it.
type Switch struct {
	Mutant     string    `json:"mutant,omitempty"`
	Function   *Function `json:"function,omitempty"`
	InDefaults bool      `json:"in_defaults,omitempty"`
}

// A Step is a further run of tests in the same process.
type Step struct {
	Switch
	Tests     []string     `json:"tests,omitempty"`
	After     model.Status `json:"after,omitempty"`
	KeepGoing bool         `json:"keep_going,omitempty"`
}

// A Function is one that no other function encloses, by its first line, that of its def, that of its body and its last.
type Function struct {
	First   int      `json:"first"`
	Header  int      `json:"header"`
	Body    int      `json:"body"`
	Last    int      `json:"last"`
	Classes []string `json:"classes"`
	// Inline says that the body starts on the header's last line.
	Inline bool `json:"inline"`
	// IsTable says that it is no function, but the statement of a Table.
	IsTable bool `json:"table"`
}
