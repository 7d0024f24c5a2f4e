package layout

import "strings"

// DefaultPath is the PATH of a container whose image sets none.
const DefaultPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// ImageVariables returns an image's PATH, and those of its other variables that a box does not set itself.
func ImageVariables(env []string) (kept []string, searchPath string) {
	searchPath = DefaultPath
	for _, variable := range env {
		switch name, value, _ := strings.Cut(variable, "="); name {
		case "PATH":
			searchPath = value
		case "HOME", "TMPDIR":
		default:
			kept = append(kept, variable)
		}
	}
	return kept, searchPath
}
