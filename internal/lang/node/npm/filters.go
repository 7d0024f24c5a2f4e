package npm

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// filterOptions choose among the members of a workspace.
var filterOptions = map[string][]string{"pnpm": {"--filter", "-F"}, "npm": {"--workspace", "-w"}}

// withoutFilters takes a package manager's filters out of its words.
func withoutFilters(program string, words []Word) (rest []Word, filters []string) {
	if program == "yarn" && len(words) > 2 && words[0].Value == "workspace" {
		return words[2:], []string{words[1].Value}
	}
	for i := 0; i < len(words); i++ {
		name, value, joined := strings.Cut(words[i].Value, "=")
		switch {
		case program == "pnpm" && !strings.HasPrefix(name, "-") && name != "run":
			// What follows the script's name is the script's.
			return append(rest, words[i:]...), filters
		case !slices.Contains(filterOptions[program], name):
			rest = append(rest, words[i])
		case joined:
			filters = append(filters, value)
		case i+1 < len(words):
			i++
			filters = append(filters, words[i].Value)
		}
	}
	return rest, filters
}

// chosen returns the members that filters name by their names or folders. It returns none if a filter asks for more than
// that, such as a member's dependencies, or fits no member.
func (p *Package) chosen(members []*Package, filters []string) []*Package {
	fits := func(member *Package, filter string) bool {
		name, _ := member.Name.(string)
		byName, _ := path.Match(strings.ReplaceAll(filter, "/", " "), strings.ReplaceAll(name, "/", " "))
		byFolder, _ := doublestar.Match(path.Join(p.Dir, filter), member.Dir)
		return byName || byFolder
	}
	for _, filter := range filters {
		if strings.ContainsAny(filter, "![{^$") || strings.Contains(filter, "...") ||
			!slices.ContainsFunc(members, func(member *Package) bool { return fits(member, filter) }) {
			return nil
		}
	}
	return slices.DeleteFunc(slices.Clone(members), func(member *Package) bool {
		return len(filters) > 0 && !slices.ContainsFunc(filters, func(filter string) bool { return fits(member, filter) })
	})
}
