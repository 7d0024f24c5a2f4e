package project_test

import (
	"mutbox/internal/lang"
	"mutbox/internal/lang/all"
	"mutbox/internal/project"
)

func init() { project.Layouts = func() []*project.Rules { return lang.Layouts(all.Languages) } }
