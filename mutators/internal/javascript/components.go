package javascript

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/markup"
	"mutbox/mutators/internal/syntax"
)

// A framework is a kind of component: a file of markup, with scripts and expressions in it.
type framework struct {
	scan func(text string) markup.Component
	// macros are the calls that its compiler reads. If hoists is true, it moves their arguments out of the script.
	macros map[string]bool
	hoists bool
	// newScript is a script element for a component that has none, with a place for its code.
	newScript string
}

var frameworks = map[string]framework{
	".vue": {
		scan: markup.Vue, hoists: true, newScript: "<script>%s\nexport default {}</script>",
		macros: g.Set("defineProps", "withDefaults", "defineEmits", "defineModel", "defineOptions", "defineSlots", "definePageMeta", "definePage"),
	},
	".svelte": {
		scan: markup.Svelte, newScript: "<script>%s</script>",
		macros: g.Set("$state", "$derived", "$effect", "$props", "$bindable", "$inspect", "$host"),
	},
}

// withComponents returns a grammar that also has a variant for each framework.
func withComponents(script g.Grammar) g.Grammar {
	variants := map[string]*g.Grammar{}
	maps.Copy(variants, script.Variants)
	for extension, f := range frameworks {
		variant := script
		variant.Read, variant.RunsInPlace, variant.Scripts, variant.Adding = f.read, f.runsInPlace, f.scripts, f.adding
		variants[extension] = &variant
	}
	script.Variants = variants
	return script
}

var scriptDialects = map[string]syntax.Dialect{
	"": javascript, "js": javascript, "jsx": javascript, "javascript": javascript, "babel": javascript,
	"ts": typescript, "typescript": typescript, "tsx": tsx,
}

func isTyped(script markup.Script) bool {
	return slices.Contains([]string{"ts", "typescript", "tsx"}, script.Lang)
}

func (f framework) scripts(text string) (scripts []g.Script) {
	for _, script := range f.scan(text).Scripts {
		scripts = append(scripts, g.Script{Span: script.Span, Typed: isTyped(script), External: script.External})
	}
	return scripts
}

// hoistable matches a constant that Vue may hoist for a macro. It does so only in a component with a single script.
var hoistable = regexp.MustCompile(`\benum\s|\bconst\s+[\w$]+\s*(:[^=\n]+)?=\s*([-+!~\d'"\x60]|(true|false|null)\b)`)

// adding prefers a script that runs as the file loads, since tests can read what is hoisted without making an instance.
func (f framework) adding(text, code string) (g.Edit, bool) {
	insert := func(at int, code string) g.Edit { return g.Edit{Span: syntax.Between(at, at), Text: code} }
	scripts := f.scan(text).Scripts
	if len(scripts) == 0 {
		return insert(len(text), fmt.Sprintf(f.newScript, code)), true
	}
	first := scripts[max(0, slices.IndexFunc(scripts, func(script markup.Script) bool { return !script.PerInstance }))]
	if !first.PerInstance || !f.hoists || hoistable.MatchString(first.In(text)) {
		return insert(first.Start, code), !first.External
	}
	var lang string
	if first.Lang != "" {
		lang = fmt.Sprintf(" lang=%q", first.Lang)
	}
	return insert(len(text), "<script"+lang+">"+code+"</script>"), true
}

// read parses each piece of code apart, so that none runs into the next, and makes one program of them.
func (f framework) read(text string, build g.Build) (*syntax.Tree, g.Reader, error) {
	component := f.scan(text)
	typed := slices.ContainsFunc(component.Scripts, isTyped)
	a := assembly{text: text, comments: component.Comments}
	for _, script := range component.Scripts {
		dialect, isKnown := scriptDialects[script.Lang]
		if !isKnown {
			return nil, nil, fmt.Errorf("has a script in %.20q, which mutbox cannot read", script.Lang)
		}
		if program := a.parse(dialect, script.In(text), script.Start); program != nil {
			a.parts = append(a.parts, program.Children...)
		}
	}
	dialect := javascript
	if typed {
		dialect = typescript
	}
	for _, expression := range component.Expressions {
		if !a.addExpression(dialect, expression) {
			break
		}
	}
	tree, err := a.tree()
	if err != nil {
		return nil, nil, err
	}
	var known *types
	if typed {
		known = learnTypes(tree.Root)
	}
	inScripts := newReader(tree, known, build)
	// Older compilers take no TypeScript in a template, so its mutants are spelled in JavaScript.
	inTemplate := *inScripts
	inTemplate.types = nil
	return tree, &componentReader{inScripts, &inTemplate, f, component.Expressions}, nil
}

// runsInPlace leaves out the statements in a template, which sees no global variables, and those of which a part is hoisted.
func (f framework) runsInPlace(n *node) bool {
	return runsInPlace(n) && n.Within("markup_value", "markup_condition", "markup_items") == nil &&
		(!f.hoists || !n.Parent.Is("program") || !n.Any(f.isMacro))
}

// isMacro finds a call such as `defineProps()` or `$derived.by(f)`.
func (f framework) isMacro(n *node) bool {
	if !n.Is("call_expression") {
		return false
	}
	name := n.Child("function")
	if name.Is("member_expression") {
		name = name.Child("object")
	}
	return name.Is("identifier") && f.macros[name.Text]
}
