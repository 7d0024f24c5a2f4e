package rust

import (
	"path"
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/salvage"
)

// Mentions returns the names by which a file's macros may bring other files into the crate. One that may stand for
// a whole folder is also given with a slash at its end.
func Mentions(text string, build g.Build) (names []string, err error) {
	read, err := salvage.Read(&Grammar, text, build)
	if err != nil {
		return nil, err
	}
	f := read.Reader.(*reader).file
	var search func(n *node, makesItems, isTemplate bool)
	search = func(n *node, makesItems, isTemplate bool) {
		switch {
		case f.unbuilt[n]:
			return
		case n.Is("macro_definition"):
			isTemplate = true
		case n.Is("macro_invocation"):
			makesItems = macroName(n) == "include" || n.Within("block") == nil
		case n.Is("identifier") && (makesItems || n.Previous().Spells("mod") && n.Parent.Is("token_tree")):
			names = append(names, strings.TrimPrefix(n.Text, "r#"))
		case isString(n):
			if named := quotesOf(n).content; makesItems || n.Parent.Is("token_tree") && (isTemplate || strings.HasSuffix(named, ".rs")) {
				names = append(names, strings.TrimSuffix(path.Base(named), ".rs"), path.Base(named)+"/")
			}
		}
		for _, child := range n.Children {
			search(child, makesItems, isTemplate)
		}
	}
	search(f.Root, false, false)
	return names, nil
}
