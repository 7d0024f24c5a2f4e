package reports

import (
	"regexp"
	"slices"
	"strings"
)

// A definition is a function or a class, as far as its first lines tell.
type definition struct {
	name string
	// line opens it, and body is the first line after its parameters.
	line, body int
	parameters []string
	isClass    bool
	documented bool
	// private says that its name, a keyword or its comment keeps it from the project's users.
	private bool
	// outer is the definition around it, or nil.
	outer *definition
}

var (
	definesClass = regexp.MustCompile(`^(?:(?:export|default|abstract|module\.exports =) )*(?:class|module|impl) (\w+(?:::\w+)*)`)
	// The first group of each is the function's name, if it has one.
	definesFunction = []*regexp.Regexp{
		regexp.MustCompile(`^(?:(?:export|default|async|private|pub\S*|const|unsafe) )*(?:def|fn|func|function\*?) (?:\([^)]*\) |self\.)?([\w$]+)`),
		regexp.MustCompile(`([\w$]+) ?[:=] ?(?:async )?(?:function\b|(?:<.*>)?\([^()]*\)(?::[^=]+)? =>|[\w$]+ =>)`),
		regexp.MustCompile(`^(?:(?:async|static|get|set|public|private|protected) )*\*?(#?[\w$]+)(?:<.*>)? ?\((?:[^()"']*\)(?::.+)? ?\{)$`),
	}
	opensControl = regexp.MustCompile(`^(} ?)?(else )?(if|elif|elsif|unless|for|while|switch|catch|with)\b`)
	isComment    = regexp.MustCompile(`^(#( |$)|//|/\*|\*( |/|$))`)
	isDocstring  = regexp.MustCompile(`^[ru]?("""|''')`)
	saysPrivate  = regexp.MustCompile(`@(api )?(private|internal)\b|^private |^pub\(`)
	identifier   = regexp.MustCompile(`[A-Za-z_$][\w$]*`)
	// parameterName leaves out the types and default values between the names.
	parameterName = regexp.MustCompile(`[(,{]\s*(?:\*+|\.\.\.|&|mut )?([a-z_$][\w$]*)`)
)

// maxHeaderLines bounds the search through a list of parameters, or the comment above it.
const maxHeaderLines = 40

// definitionAround returns the innermost definition that holds a line or starts on it, or nil.
func (o *outline) definitionAround(line int) *definition {
	for depth := 0; line > 0 && depth < maxNesting; depth, line = depth+1, o.parent[line] {
		d, known := o.definitions[line]
		if !known {
			d = o.readDefinition(line)
			o.definitions[line] = d
		}
		if d != nil {
			return d
		}
	}
	return nil
}

// functionAround returns the innermost function that holds a line, or nil.
func (o *outline) functionAround(line int) *definition {
	if d := o.definitionAround(line); d != nil && !d.isClass {
		return d
	}
	return nil
}

func (o *outline) readDefinition(line int) *definition {
	header := o.code(line)
	name := definesClass.FindStringSubmatch(header)
	d := &definition{line: line, body: line + 1, isClass: name != nil}
	for i := 0; name == nil && i < len(definesFunction) && !opensControl.MatchString(header); i++ {
		name = definesFunction[i].FindStringSubmatch(header)
	}
	if name == nil {
		return nil
	}
	for ; strings.Count(header, "(") > strings.Count(header, ")") && d.body <= min(o.end[line], line+maxHeaderLines); d.body++ {
		header += o.code(d.body)
	}
	for _, found := range parameterName.FindAllStringSubmatch(header, -1) {
		if found[1] != "self" && found[1] != "cls" {
			d.parameters = append(d.parameters, found[1])
		}
	}
	comment := o.commentAbove(line)
	d.name, d.outer = name[1], o.definitionAround(o.parent[line])
	d.documented = comment != "" || isDocstring.MatchString(o.code(d.body))
	d.private = strings.ContainsAny(d.name[:1], "_#") && !d.isSpecial() || saysPrivate.MatchString(header+comment)
	return d
}

// commentAbove returns the comment that ends on one of the two lines above.
func (o *outline) commentAbove(line int) (comment string) {
	if line > 1 && o.code(line-1) == "" && strings.HasSuffix(o.code(line-2), "*/") {
		line--
	}
	for above := line - 1; above > max(line-maxHeaderLines, 0) && isComment.MatchString(o.code(above)); above-- {
		comment += o.code(above)
	}
	return comment
}

// isSpecial reports whether the language itself calls the method, as Python does `__len__`.
func (d *definition) isSpecial() bool {
	return strings.HasPrefix(d.name, "__") && strings.HasSuffix(d.name, "__")
}

// isInner reports whether it is a function inside another.
func (d *definition) isInner() bool { return d.outer != nil && !d.outer.isClass }

func (d *definition) isConstructor() bool {
	return slices.Contains([]string{"__init__", "__new__", "constructor", "initialize"}, d.name)
}

// calledAs returns the name by which callers know a function, which for a constructor is that of its class.
func (d *definition) calledAs() string {
	switch {
	case d.outer == nil || !d.outer.isClass:
		return d.name
	case d.isConstructor():
		return d.outer.name
	}
	return d.outer.name + "." + d.name
}

// outermost returns the definition at the top of the file that is or holds d.
func (d *definition) outermost() *definition {
	for d.outer != nil {
		d = d.outer
	}
	return d
}

// takes reports whether code names a parameter of the function, or of one around it. d may be nil.
func (d *definition) takes(code string) bool {
	for ; d != nil; d = d.outer {
		if !d.isClass && slices.ContainsFunc(variablesIn(code), func(name string) bool { return slices.Contains(d.parameters, name) }) {
			return true
		}
	}
	return false
}

var (
	stringOrField = regexp.MustCompile(`"[^"]*"|'[^']*'|\b\.[\w$]+`)
	keywords      = strings.Fields("if elif else not and or in is None True False null undefined true false nil typeof instanceof new")
)

// variablesIn returns the names in a piece of code, but for fields and the keywords of conditions.
func variablesIn(code string) []string {
	return slices.DeleteFunc(identifier.FindAllString(stringOrField.ReplaceAllString(code, " "), -1), func(name string) bool { return slices.Contains(keywords, name) })
}
