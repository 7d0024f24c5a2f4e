package gate

import (
	"embed"
	"strings"

	"mutbox/mutators"
)

// PlantedFunctions is a glob for the names of what Plant adds.
const PlantedFunctions = "*mutbox*ntested"

//go:embed plants
var plants embed.FS

// Plant returns a file's bytes with a function at its end that no test calls.
func Plant(source *mutators.Source) ([]byte, error) {
	code, err := plants.ReadFile("plants/" + string(source.Language) + ".txt")
	end := len(source.Text)
	if at := strings.Index(source.Text, "\n__END__"); at >= 0 && source.Language == mutators.Ruby {
		end = at
	}
	return source.Apply(mutators.Mutant{Start: end, End: end, Replacement: "\n\n" + string(code)}), err
}
