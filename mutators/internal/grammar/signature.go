package grammar

import (
	"regexp"
	"strings"
)

// A Parameter has a Default only if it is optional, and its default is known.
type Parameter struct {
	Name, Default string
	Optional      bool
}

// A Signature says which arguments a function can do without. That of an unknown function is nil.
type Signature struct {
	Positional []Parameter
	Variadic   bool
	Keywords   map[string]Parameter
}

// Signatures reads a table such as "get": "key default=None". A parameter that ends in "=" has a default that no
// literal spells, "*" takes any further arguments, and the parameters after ";" are only passed by name.
func Signatures(table map[string]string) map[string]*Signature {
	signatures := map[string]*Signature{}
	for names, parameters := range table {
		s, isPositional := &Signature{}, true
		for word := range strings.FieldsSeq(parameters) {
			name, value, optional := strings.Cut(word, "=")
			if s.Variadic = s.Variadic || word == "*"; word == "*" || word == ";" {
				isPositional = false
			} else {
				s.Add(Parameter{name, value, optional}, isPositional)
			}
		}
		for name := range strings.FieldsSeq(names) {
			signatures[name] = s
		}
	}
	return signatures
}

// Add appends a parameter, which can be passed by name, and perhaps by position.
func (s *Signature) Add(p Parameter, isPositional bool) {
	if s.Keywords == nil {
		s.Keywords = map[string]Parameter{}
	}
	if s.Keywords[p.Name] = p; isPositional {
		s.Positional = append(s.Positional, p)
	}
}

// Dropping returns the noise of a call that loses a positional argument. It is taken to be required unless the
// signature shows otherwise. So is any but the last, since the others would move up.
func (s *Signature) Dropping(position int, isLast bool, value string) Noise {
	switch {
	case s == nil:
	case position >= len(s.Positional) && s.Variadic:
		return 0
	case position < len(s.Positional) && isLast:
		return s.Positional[position].dropping(value)
	}
	return RequiredArgument
}

// DroppingKeyword is for an argument that is passed by name, which is taken to be optional unless the signature shows otherwise.
func (s *Signature) DroppingKeyword(name, value string) Noise {
	if s != nil {
		if p, known := s.Keywords[name]; known {
			return p.dropping(value)
		}
	}
	return 0
}

// plainLiteral matches the values that are the same wherever they are written.
var plainLiteral = regexp.MustCompile(`^(-?[\d.]+|None|nil|null|undefined|[Tt]rue|[Ff]alse|:\w+|"[^"#]*")$`)

func (p Parameter) dropping(value string) Noise {
	switch {
	case !p.Optional:
		return RequiredArgument
	case p.Default != "" && normalized(value) == normalized(p.Default) && plainLiteral.MatchString(normalized(value)):
		return SpelledDefault
	}
	return 0
}

func normalized(literal string) string {
	if IsUTF8(literal) {
		return `"utf-8"`
	}
	return strings.ReplaceAll(literal, "'", `"`)
}

var utf8Name = regexp.MustCompile(`(?i)^["']utf[-_]?8["']$`)

// IsUTF8 reports whether a string literal names the encoding that is the default nearly everywhere.
func IsUTF8(literal string) bool { return utf8Name.MatchString(literal) }
