package javascript

import "mutbox/mutators/internal/syntax"

var scriptMasks, typeMasks, markupMasks []syntax.Mask

func comparesWithTemplate(tree *syntax.Tree) bool { return false }
