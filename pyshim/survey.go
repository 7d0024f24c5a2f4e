package pyshim

import "mutbox/internal/lang/shim"

// DefaultsHit returns the hit that stands for a look at the defaults of the function that starts at a line.
func DefaultsHit(file, line int) shim.Hit { return shim.HitAt(file, line) | shim.FirstMark }

// LambdaHit returns the hit of a line that ran inside a lambda, and not only to define it.
func LambdaHit(file, line int) shim.Hit { return shim.HitAt(file, line) | shim.SecondMark }

// A Survey describes the loaded code.
type Survey struct {
	Files map[int]Outline
	// Stdlib lists the standard modules that the suite imports.
	Stdlib []string
	// Patterns are the regular expressions that it compiles, in the shim's own form.
	Patterns string
	// Libraries and Late are for Shortcuts.Libraries and Shortcuts.LateConftests.
	Libraries []string
	Late      bool
	// Writers are the files of the suite that may set something as they are imported.
	Writers []string
	// Copies are modules from elsewhere with the name that an unloaded file has when Folder is on the import path.
	Copies []struct {
		File         int
		Folder, Path string
	}
}

// An Outline holds a file's lines by their part in it.
type Outline struct {
	// Statements lists the first and last line of each statement, or header of a block, that takes several.
	Statements [][2]int
	Functions  []Function
	// Definitions run at import. Users are the file, first line and last line of the code that depends on them.
	Definitions []struct {
		First, Last int
		Users       [][3]int
	}
	Tables []Table
}

// A Table is a statement outside any function that holds lambdas.
type Table struct {
	Function
	Lambdas []Lambda
}

// A Lambda has its first line, and the line and the column, in bytes, at which its body starts and ends.
type Lambda struct {
	First      int
	Start, End [2]int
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
