package lang

import (
	"strings"
	"text/template"
)

// Templates parses embedded code, and returns a function that fills in one of the templates that it defines.
func Templates(text string) func(name string, data any) string {
	templates := template.Must(template.New("").Parse(text))
	return func(name string, data any) string {
		var filled strings.Builder
		_ = templates.ExecuteTemplate(&filled, name, data) // the templates fit their data, and a builder takes any write
		return filled.String()
	}
}
