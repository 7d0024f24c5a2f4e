package python

import (
	"strings"

	g "mutbox/mutators/internal/grammar"
)

// These hold the well-known functions and methods that have optional positional parameters, or defaults worth knowing.
var (
	libraryFunctions = g.Signatures(map[string]string{
		"print zip itertools.chain itertools.product collections.ChainMap asyncio.gather": "*",
		"os.path.join pathlib.Path functools.partial":                                     "first *", "min max map": "first second *",
		"open io.open": `file mode="r" ; encoding="utf-8" errors="strict"`, "str bytes": `source encoding="utf-8" errors="strict"`,
		"int": "x base=10", "round": "number ndigits=None", "sum enumerate": "iterable start=0", "range": "start stop= step=1",
		"sorted": "iterable ; key=None reverse=False", "getattr": "object name default=", "next": "iterator default=",
		"os.getenv": "key default=None", "sys.exit": "status=0", "warnings.warn": "message category= stacklevel=1",
		"dict list set tuple collections.defaultdict collections.Counter collections.OrderedDict": "source=",
		"collections.deque": "source= maxlen=None", "functools.reduce": "function iterable initial=",
		"re.compile": "pattern flags=0", "re.match re.search re.fullmatch re.findall re.finditer": "pattern string flags=0",
		"re.sub": "pattern repl string count=0 flags=0", "re.split": "pattern string maxsplit=0 flags=0",
	})
	libraryMethods = g.Signatures(map[string]string{
		"get setdefault": "key default=None", "pop": "index=-1 default=", "encode decode": `encoding="utf-8" errors="strict"`,
		"split rsplit": "sep=None maxsplit=-1", "strip lstrip rstrip": "chars=None", "splitlines": "keepends=False",
		"replace": "old new count=-1", "find rfind index rindex count startswith endswith": "sub start=0 end=None",
		"ljust rjust center": "width fillchar=", "sort": "; key=None reverse=False", "group": "group=0", "update": "other=",
		"read readline most_common wait acquire now astimezone": "first=", "seek": "offset whence=0",
		"read_text": `encoding="utf-8"`, "write_text": `data encoding="utf-8"`,
	})
	anyArguments = &g.Signature{Variadic: true}
)

// A callable is a function or class of the file, or a method of any of its classes.
type callable struct {
	name     string
	isMethod bool
}

// learnCallable notes a definition. Where several of one name differ in their parameters, none counts.
func (r *reader) learnCallable(n *node) {
	key := callable{n.Child("name").Text, n.Within("class_definition", "function_definition").Is("class_definition")}
	other, seen := r.callables[key]
	if seen && (!other.Is("function_definition") || !n.Child("parameters").Spells(other.Child("parameters").Text)) {
		n = nil
	}
	r.callables[key] = n
}

// signatureOf returns what is known of the function that a call runs, or nil.
func (r *reader) signatureOf(function *node) *g.Signature {
	name, receiver := lastName(function), function.Child("object")
	own, isOwn := r.callables[callable{name, receiver != nil}]
	switch {
	case isOwn && (receiver == nil || receiver.Spells("self", "cls")):
	case libraryFunctions[r.resolve(function)] != nil:
		return libraryFunctions[r.resolve(function)]
	case g.ErrorName.MatchString(name):
		return anyArguments
	case receiver == nil || r.isModule(receiver) && !receiver.Spells("os.environ", "environ") || receiver.Spells("super()"):
		return nil
	case libraryMethods[name] != nil:
		return libraryMethods[name]
	}
	if own == nil {
		return nil
	}
	return r.signatures.Get(own, readSignature)
}

// isModule reports whether n is an imported name that looks like no constant, or a module within one.
func (r *reader) isModule(n *node) bool {
	_, isImported := r.imports[n.Text[:min(len(n.Text), maxName)]]
	return isImported && n.Text != strings.ToUpper(n.Text) || n.Spells("os.path", "urllib.parse", "str", "bytes", "dict")
}

// maxName keeps a long chain of calls from being hashed at each link.
const maxName = 100

func readSignature(definition *node) *g.Signature {
	if definition.Is("class_definition") {
		return constructorOf(definition)
	}
	parameters := definition.Child("parameters").Parts()
	isStatic := definition.PreviousPart().Spells("@staticmethod")
	if definition.Within("class_definition", "function_definition").Is("class_definition") && !isStatic && len(parameters) > 0 && !isStarred(parameters[0]) {
		parameters = parameters[1:]
	}
	s, isPositional := &g.Signature{}, true
	for _, p := range parameters {
		switch value := p.Child("value"); {
		case isStarred(p):
			s.Variadic, isPositional = s.Variadic || p.Text != "*" && !strings.HasPrefix(p.Text, "**"), false
		case value != nil:
			s.Add(g.Parameter{Name: p.FirstToken().Text, Default: value.Text, Optional: true}, isPositional)
		case !p.Spells("/"):
			s.Add(g.Parameter{Name: p.FirstToken().Text}, isPositional)
		}
	}
	return s
}

// constructorOf reads a class's __init__, or else its annotated fields, as a dataclass or a NamedTuple takes them.
func constructorOf(class *node) *g.Signature {
	s := &g.Signature{Variadic: g.ErrorName.MatchString(class.Child("name").Text)}
	for _, member := range class.Child("body").Parts() {
		if member.Is("function_definition") && member.Child("name").Spells("__init__") {
			return readSignature(member)
		}
		if field := member.First(); field.Is("assignment") && field.Child("type") != nil {
			p := g.Parameter{Name: field.Child("left").Text}
			if value := field.Child("right"); value != nil {
				p.Default, p.Optional = value.Text, true
			}
			s.Add(p, true)
		}
	}
	return s
}

// noiseOfDropping judges the removal of one argument of a call of function.
func (r *reader) noiseOfDropping(function, n *node) g.Noise {
	switch next := n.NextPart(); {
	case isStarred(n):
		return 0
	case n.Is("keyword_argument"):
		return r.signatureOf(function).DroppingKeyword(n.Child("name").Text, n.Child("value").Text)
	default:
		return r.signatureOf(function).Dropping(g.PositionOf(n), next == nil || next.Is("keyword_argument", "dictionary_splat"), n.Text)
	}
}
