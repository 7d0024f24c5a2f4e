package config

import (
	"cmp"
	"regexp"
	"strconv"

	"mutbox/internal/fault"
	"mutbox/internal/paths"
	"mutbox/reports"
)

// pathAndLines allows a column after the line, since mutbox list prints one.
var pathAndLines = regexp.MustCompile(`^(.+?):([1-9]\d{0,8})(?:-([1-9]\d{0,8})|:\d+)?:?$`)

// SplitLines takes the lines off an argument such as price.py:40-60, unless a file has that whole name.
// The path that it returns is as it was given.
func (c *Config) SplitLines(argument string) (reports.Place, error) {
	match := pathAndLines.FindStringSubmatch(argument)
	if match == nil || paths.Exists(c.Resolve(argument)) {
		return reports.Place{Path: argument}, nil
	}
	first, _ := strconv.Atoi(match[2]) // they have few digits
	last, _ := strconv.Atoi(cmp.Or(match[3], match[2]))
	if last < first {
		return reports.Place{}, fault.Refuse("%s ends before it starts", argument).WithHint("write %s:%d-%d", match[1], last, first)
	}
	return reports.Place{Path: match[1], FirstLine: first, LastLine: last}, nil
}

func (l *loader) addPlaces() error {
	var places []reports.Place
	hasLines := false
	for _, argument := range l.Paths {
		place, err := l.config.SplitLines(argument)
		if err == nil {
			place.Path, err = l.projectPath(place.Path)
		}
		if err != nil {
			return err
		}
		l.config.Paths, places, hasLines = append(l.config.Paths, place.Path), append(places, place), hasLines || place.FirstLine > 0
	}
	if hasLines {
		l.config.Choice.Places = places
	}
	return nil
}
