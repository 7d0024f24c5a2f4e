package runner

import (
	"fmt"
	"regexp"
	"strings"

	"mutbox/internal/lang/shim"
	"mutbox/internal/model"
	"mutbox/internal/project"
	"mutbox/pyshim"
)

// definition matches a line that starts one. A match inside a string does no harm, as any cut gives true regions.
var definition = regexp.MustCompile(`(?m)^[ \t]*(@|(async +)?def |(class .*))`)

// regionsOf cuts each file before its definitions, so that an edit leaves the names of all other pieces as they are.
func regionsOf(files []project.Target) (regions []model.Region) {
	for index, file := range files {
		source, start, class := file.Source, 0, ""
		for _, cut := range append(definition.FindAllStringSubmatchIndex(source.Text, -1), []int{len(source.Text), 7: -1}) {
			if text := strings.TrimRight(source.Text[start:cut[0]], " \t\r\n"); text != "" {
				first, _ := source.Position(start)
				last, _ := source.Position(start + len(text) - 1)
				for kind, hitAt := range []func(file, line int) shim.Hit{shim.HitAt, pyshim.DefaultsHit, pyshim.LambdaHit} {
					regions = append(regions, model.Region{
						Span: model.Span{First: hitAt(index, first), Last: hitAt(index, last)}, Name: fmt.Sprintln(kind, class, text), Scope: source.Path,
					})
				}
			}
			if start = cut[0]; cut[7] >= 0 {
				class = source.Text[cut[6]:cut[7]]
			}
		}
	}
	return regions
}
