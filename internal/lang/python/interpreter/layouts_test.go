package interpreter_test

import (
	"mutbox/internal/lang/python"
	"mutbox/internal/lang/python/interpreter"

	"mutbox/internal/lang"
	"mutbox/internal/project"
)

func init() {
	interpreter.Layouts = func() []*project.Rules { return lang.Layouts([]lang.Language{python.Language{}}) }
}
