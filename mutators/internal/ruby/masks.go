package ruby

import "mutbox/mutators/internal/syntax"

var parser = syntax.Dialect{Language: language}
