package config

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/distribution/reference"
	"github.com/docker/go-units"

	"mutbox/internal/fault"
	"mutbox/internal/lang"
	"mutbox/internal/lang/all"
	"mutbox/mutators"
)

const (
	maxDuration = 365 * 24 * time.Hour
	// maxGlobChoices bounds the work of one match, which tries every combination of a glob's braces.
	maxGlobChoices = 1024
)

var (
	parseMemory = size(minMemory, maxMemory)
	parseDisk   = size(minDisk, maxDisk)
	parsePids   = count(minPids, maxPids)

	dockerName   = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9_.-]*$`)
	variableName = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_]*$`)
	mutantID     = regexp.MustCompile(`^[0-9a-fA-F]+$`)
)

// splitList splits on the commas outside braces, so that a glob such as *.{js,ts} stays whole.
func splitList(text string) []string {
	var items []string
	start, depth := 0, 0
	for i, r := range text {
		switch {
		case r == '{':
			depth++
		case r == '}' && depth > 0:
			depth--
		case r == ',' && depth == 0:
			items = append(items, strings.TrimSpace(text[start:i]))
			start = i + 1
		}
	}
	items = append(items, strings.TrimSpace(text[start:]))
	return slices.DeleteFunc(items, func(item string) bool { return item == "" })
}

// ParseSwitch reads the value of a Switch.
func ParseSwitch(text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, fault.Refuse("%q is neither true nor false", text)
}

func count(least, most int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || n < least || n > most {
			return 0, fault.Refuse("%q is not a whole number from %d to %d", text, least, most)
		}
		return n, nil
	}
}

func parseWorkers(text string) (int, error) {
	if strings.EqualFold(text, "auto") {
		return 0, nil
	}
	return count(1, maxWorkers)(text)
}

func parseMultiplier(text string) (float64, error) {
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err == nil && n >= 1 && n <= maxMultiplier {
		return n, nil
	}
	return 0, fault.Refuse("%q is not a number from 1 to %d", text, maxMultiplier)
}

func size(least, most int64) func(string) (int64, error) {
	return func(text string) (int64, error) {
		n, err := units.RAMInBytes(strings.TrimSpace(text))
		if err != nil || n < least || n > most {
			return 0, fault.Refuse("%q is not a size from %s to %s", text, units.BytesSize(float64(least)), units.BytesSize(float64(most))).
				WithHint("give a number with its unit, such as 512m or 4g")
		}
		return n, nil
	}
}

func parseDuration(text string) (time.Duration, error) {
	spelled := strings.ToLower(strings.TrimSpace(text))
	if _, err := strconv.ParseFloat(spelled, 64); err == nil {
		spelled += "s"
	}
	duration, err := time.ParseDuration(spelled)
	if err != nil || duration < time.Millisecond || duration > maxDuration {
		return 0, fault.Refuse("%q is not a time from 1 ms to a year", text).
			WithHint("give seconds, or a number with its unit, such as 90, 500ms, 10m or 1h30m")
	}
	return duration, nil
}

func parseChoice(text string, choices []string) (string, error) {
	if choice := strings.ToLower(strings.TrimSpace(text)); slices.Contains(choices, choice) {
		return choice, nil
	}
	refusal := fault.Refuse("%q is not %s", text, oneOf(choices))
	if nearest := Nearest(text, choices); nearest != "" {
		return "", refusal.WithHint("did you mean %s?", nearest)
	}
	return "", refusal
}

func oneOf(words []string) string {
	last := len(words) - 1
	return strings.Join(words[:last], ", ") + " or " + words[last]
}

func parseGlob(text string) (string, error) {
	pattern, excludes := strings.CutPrefix(text, "!")
	pattern = strings.TrimPrefix(pattern, "./")
	if pattern == "" || !doublestar.ValidatePattern(pattern) {
		return "", fault.Refuse("%q is not a glob", text).WithHint("close each [ and {, or escape it with a backslash")
	}
	if strings.HasPrefix(pattern, "/") || slices.Contains(strings.Split(pattern, "/"), "..") {
		return "", fault.Refuse("%q reaches outside the project", text).WithHint("write globs relative to the project's folder, such as src/**/*.py")
	}
	if globChoices(pattern) > maxGlobChoices {
		return "", fault.Refuse("the braces of %.80q have more combinations than the limit of %d", text, maxGlobChoices)
	}
	if excludes {
		return "!" + pattern, nil
	}
	return pattern, nil
}

// globChoices is an upper bound: it counts nested braces as if they stood side by side.
func globChoices(pattern string) float64 {
	choices := 1.0
	for _, group := range strings.Split(pattern, "{")[1:] {
		choices *= float64(strings.Count(group, ",") + 1)
	}
	return choices
}

func parseExtension(text string) (string, error) {
	extension := "." + strings.ToLower(strings.TrimLeft(text, "*."))
	if _, known := mutators.LanguageOf("file" + extension); !known {
		return "", fault.Refuse("%q is not the extension of a language that mutbox mutates", text)
	}
	return extension, nil
}

func languageNames() (names []string) {
	for _, dialect := range all.Dialects {
		names = append(names, string(dialect.Name))
	}
	return names
}

func parseLanguage(text string) (mutators.Language, error) {
	if at := slices.IndexFunc(all.Dialects, func(d lang.Dialect) bool { return strings.EqualFold(d.Alias, text) }); at >= 0 {
		return all.Dialects[at].Name, nil
	}
	name, err := parseChoice(text, languageNames())
	return mutators.Language(name), err
}

func parseOperator(text string) (string, error) {
	_, err := mutators.Select([]string{text}, nil)
	return text, err
}

func parseNoise(text string) (string, error) {
	_, err := mutators.SelectNoise([]string{text})
	return text, err
}

// ParseID checks a mutant's ID, or a prefix of one.
func ParseID(text string) (string, error) {
	if !mutantID.MatchString(text) {
		return "", fault.Refuse("%q is not a mutant's ID", text).WithHint("mutbox list and mutbox results print IDs, such as 3fa9c1d2")
	}
	return strings.ToLower(text), nil
}

func parseShellCommand(text string) (string, error) {
	if strings.TrimSpace(text) == "" {
		return "", fault.Refuse("the command is empty")
	}
	return text, nil
}

func parseImage(text string) (string, error) {
	if _, err := reference.ParseAnyReference(text); err != nil {
		return "", fault.Refuse("%q is not the name of an image", text).WithHint("an image's name looks like python:3.12 or example.com/team/app:tag")
	}
	return text, nil
}

// CheckPushName refuses a name under which no image can be pushed.
func CheckPushName(text string) error {
	named, err := reference.ParseNormalizedNamed(text)
	if _, pinned := named.(reference.Digested); err != nil || pinned {
		return fault.Refuse("--push: %q is not a name for a new image", text).WithHint("it looks like example.com/team/app:tag, with no digest")
	}
	return nil
}

func parseDockerName(text string) (string, error) {
	if !dockerName.MatchString(text) {
		return "", fault.Refuse("%q is not a name that Docker takes", text)
	}
	return text, nil
}

func (l *loader) passVariable(text string) error {
	return l.addVariable(&l.config.PassEnv, text, "the tests do")
}

func (l *loader) addVariable(list *[]string, text, whoDoes string) error {
	name, value, given := strings.Cut(text, "=")
	switch {
	case !variableName.MatchString(name):
		return fault.Refuse("%q is not the name of a variable", name).
			WithHint("to pass a value that holds a comma, export the variable and give its name alone")
	case name == "MUTBOX_MUTANT" || name == "MUTBOX_WORKER":
		return fault.Refuse("mutbox sets %s itself", name)
	case !given:
		if value, given = l.LookupEnv(name); !given {
			l.notice("%s is not set, so %s not get it", name, whoDoes)
			return nil
		}
	}
	*list = append(*list, name+"="+value)
	return nil
}
