package reports

import (
	"path"
	"regexp"
	"strings"
)

// A usage tells how the whole project uses each name. It goes by spelling alone, so two things of one name count as one.
type usage struct {
	// mentions counts each name in code, and reads each field that is read for another purpose than to print its object.
	mentions, reads map[string]int
	// writes counts the lines that set each field.
	writes map[string]int
	// raises counts the lines that raise an error with a message, by their text.
	raises map[string]int
	// exported has the names that a package's entry file or an export statement mentions.
	exported map[string]bool
	// choosesExports is false for a project that does not say what its interface is, as most applications do not.
	choosesExports bool
	// testNames has those of all tests in lower case and without underscores, and named remembers the searches in it.
	testNames string
	named     map[string]bool
}

var (
	exports     = regexp.MustCompile(`^(export|pub|module\.exports|exports\.|__all__)\b`)
	startsDef   = regexp.MustCompile(`^(async )?(def|class) `)
	printsSelf  = regexp.MustCompile(`^def (__repr__|inspect)\b`)
	opensExport = regexp.MustCompile(`^(export|module\.exports =|__all__.*=) ?[\[({]$`)
)

func newUsage(r *Report) *usage {
	u := &usage{mentions: map[string]int{}, reads: map[string]int{}, writes: map[string]int{}, raises: map[string]int{}, exported: map[string]bool{}, named: map[string]bool{}}
	for name, file := range r.Files {
		u.readSource(file.Source, path.Base(name) == "__init__.py")
	}
	var names strings.Builder
	for name, file := range r.TestFiles {
		names.WriteString(name + "\n")
		for _, test := range file.Tests {
			names.WriteString(head(test.Name, maxHeaderBytes) + "\n")
		}
	}
	u.testNames = plainName(names.String())
	return u
}

func (u *usage) readSource(source string, isEntry bool) {
	var inDocstring, inPrinter, inExport bool
	for line := range strings.Lines(source) {
		code := head(strings.TrimSpace(line), maxHeaderBytes)
		quotes := strings.Count(code, `"""`)
		if inDocstring = inDocstring != (quotes%2 == 1); inDocstring || quotes > 0 || code == "" || isComment.MatchString(code) {
			continue
		}
		if startsDef.MatchString(code) {
			inPrinter = printsSelf.MatchString(code)
		}
		if raises.MatchString(code) && isProse.MatchString(code) {
			u.raises[code]++
		}
		if field := setsField.FindStringSubmatch(code); field != nil {
			u.writes[field[1]]++
		}
		inExport = opensExport.MatchString(code) || inExport && (line[0] == ' ' || line[0] == '\t')
		exported := isEntry || inExport || exports.MatchString(code)
		u.choosesExports = u.choosesExports || exports.MatchString(code) || isEntry && strings.HasPrefix(code, "from .")
		for _, at := range identifier.FindAllStringIndex(code, -1) {
			name := code[at[0]:at[1]]
			u.mentions[name]++
			if exported {
				u.exported[name] = true
			}
			if rest := code[at[1]:]; at[0] > 0 && code[at[0]-1] == '.' && !inPrinter && !strings.HasPrefix(rest, " = ") && !strings.HasPrefix(rest, ": ") {
				u.reads[name]++
			}
		}
	}
}

func plainName(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// isInTestNames reports whether the name of a test or of its file holds a name, which shows that people use that thing directly.
func (u *usage) isInTestNames(name string) bool {
	found, known := u.named[name]
	if !known {
		found = strings.Contains(u.testNames, plainName(name))
		u.named[name] = found
	}
	return found
}

// An audience says who may call a function.
type audience int

const (
	// The project's own code calls an internal function, so some of its inputs may never come.
	internalCode audience = iota
	// An open function is not private, but nothing shows that it is meant for users.
	openCode
	// A published function, or its class, is exported or has tests of its own. So is all that is not private
	// in a project that exports nothing.
	publishedCode
)

// audienceOf takes a function, or nil for other code.
func (u *usage) audienceOf(d *definition) audience {
	if d == nil {
		return openCode
	}
	for around := d; around != nil; around = around.outer {
		if around.private {
			return internalCode
		}
	}
	if top := d.outermost(); !u.choosesExports || u.exported[top.name] || u.isInTestNames(top.name) {
		return publishedCode
	}
	return openCode
}
