package ruby

import (
	"path"
	"regexp"
	"slices"

	"mutbox/internal/lang"
	"mutbox/mutators"
)

var (
	magicComment = regexp.MustCompile(`(?i)coding|frozen.string|warn.indent|shareable|^#!`)
	// labelled matches the names that Ruby's own code for a method is known to have too, and the shim can report.
	labelled = regexp.MustCompile(`^[\w?!=+*/<>\[\]%&|^-]+$`)
	// plainPath matches the paths that fit into a line of its report.
	plainPath = regexp.MustCompile(`^[ -~]+$`)
	// spelledName matches the names that a call must spell, and hookMethod those of them that Ruby or a library looks for.
	spelledName = regexp.MustCompile(`^[a-z]\w*[?!]?$`)
	hookMethod  = regexp.MustCompile(`^(to_|as_|initialize|marshal_|method_|singleton_method_|const_|respond_to|deconstruct)|` +
		`^(inspect|each|hash|call|coerce|succ|new|message|eql\?|included|extended|prepended|inherited)$`)
	// listsMethods and readsHeaders are lang.Units.Lists and Inspects.
	listsMethods = regexp.MustCompile(`(send|send__|\btry!?|respond_to\?|method_defined\?|method)[( ]\s*([^:\s]|:")|methods\b|method_missing|const_get|\bconstants\b`)
	readsHeaders = regexp.MustCompile(`\.(arity|parameters|source_location)\b`)
)

// splitCode makes a unit of each method that a def defines.
func splitCode(name string, raw []byte) (frame string, units []lang.Unit) {
	file := lang.ReadOutline(name, raw)
	if file == nil || path.Ext(name) != ".rb" || !plainPath.MatchString(name) {
		return "", nil
	}
	splitter, methods := lang.NewSplitter(file.Text, lang.CutComments(file.Text, file.Comments, magicComment.MatchString)), map[int]*mutators.Node{}
	file.Root.Walk(func(n *mutators.Node) {
		if isMethod(n) {
			methods[n.Start] = n
		}
	})
	for _, f := range lang.Outermost(file.Functions) {
		method := methods[f.Start]
		if method == nil || !labelled.MatchString(method.Child("name").Text) {
			continue
		}
		// The mutants know it by its classes, and the shim by its file.
		bare := method.Child("name").Text
		splitter.Add(lang.Function, f.Name, splitter.Code(f.Start, f.End))
		qualified, place := f.Name, placeOf(method)
		if f.Name = name + "." + bare; spelledName.MatchString(bare) && !hookMethod.MatchString(bare) && place != "" {
			splitter.AddWhole(f, lang.Method, qualified+" "+place+splitter.Code(f.Start, f.Body), true)
		} else {
			splitter.AddBody(f)
		}
	}
	frame, units = splitter.Finish()
	return "\n" + frame, units
}

// placeOf returns what its place says of a method: the kind of body that it stands in, and the last word before it, such
// as private. It is empty if the method stands under a condition or in a block.
func placeOf(method *mutators.Node) string {
	body := method.Outermost("statements", "body_statement").Parent
	if !body.Is("class", "module", "singleton_class") {
		return ""
	}
	for earlier := method.PreviousPart(); earlier != nil; earlier = earlier.PreviousPart() {
		if earlier.Is("identifier") {
			return body.Kind + " " + earlier.Text + " "
		}
	}
	return body.Kind + " "
}

// patternName returns the constant to which a statement of a class or a file assigns a pattern, if that calls nothing.
func patternName(n *mutators.Node) *mutators.Node {
	value := n.Child("right")
	if value.Child("method").Spells("freeze") {
		value = value.Child("receiver")
	}
	if !n.Is("assignment") || !n.Child("left").Is("constant") || !value.Is("regex") || !n.Outermost("statements", "body_statement").Parent.Is("program", "class", "module") ||
		value.Any(func(part *mutators.Node) bool { return part.Is("call", "identifier") }) {
		return nil
	}
	// A class that inherits or mixes in code may have its constants looked up there.
	mixesIn := func(statement *mutators.Node) bool {
		return statement.Child("method").Spells("include", "extend", "prepend")
	}
	if n.Within("class").Child("superclass") != nil || slices.ContainsFunc(n.Parent.Parts(), mixesIn) {
		return nil
	}
	return n.Child("left")
}
