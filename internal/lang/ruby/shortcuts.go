package ruby

import (
	"path"
	"slices"
	"strings"

	"mutbox/internal/lang"
	"mutbox/internal/model"
)

// maxList keeps a list of paths short enough for one variable.
const maxList = 100_000

// shortcutsFor returns, for each mode, the variables that tell its server what to do once for all its children.
func shortcutsFor(s survey, tests []model.Test, textOf func(name string) string) map[model.Mode][]string {
	return map[model.Mode][]string{
		model.Warm: {listVariable("PRELOAD", s.Lazy)},
		model.Fresh: {
			listVariable("PRELOAD", s.Libraries), listVariable("PRECOMPILE", s.Loaded), listVariable("OPTIONAL", optionalFiles(s, tests, textOf)),
		},
	}
}

// listVariable drops the paths that do not fit, which only costs time.
func listVariable(name string, paths []string) string {
	var list strings.Builder
	for _, path := range paths {
		if list.Len()+len(path) < maxList && !strings.ContainsAny(path, "\n\x00") {
			list.WriteString(path + "\n")
		}
	}
	return "MUTBOX_" + name + "=" + list.String()
}

// optionalFiles returns the test files that matter only to their own tests: they define nothing else, are the first to
// load no other file, and no other test file requires them.
func optionalFiles(s survey, tests []model.Test, textOf func(name string) string) []string {
	texts, needed := map[string]string{}, map[string]bool{}
	for _, test := range tests {
		if _, read := texts[test.File]; !read {
			texts[test.File] = textOf(test.File)
			for _, match := range required.FindAllStringSubmatch(texts[test.File], -1) {
				needed[path.Base(match[1])+".rb"] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(s.Alone), func(name string) bool {
		if texts[name] == "" || needed[path.Base(name)] {
			return true
		}
		outline := lang.ReadOutline(name, []byte(texts[name]))
		return outline == nil || actsAtLoad(outline.Root)
	})
}
