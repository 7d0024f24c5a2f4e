package python

import (
	"strings"

	g "mutbox/mutators/internal/grammar"
)

func settingOf(n *node) g.Setting {
	for n != nil && !n.Is("assignment", "augmented_assignment") {
		n = n.Parent
	}
	if n == nil || n.Child("right") == nil || !n.Child("left").Is("identifier", "attribute", "subscript") {
		return g.Setting{}
	}
	name, value := n.Child("left").Text, n.Child("right")
	for value.Is("assignment") {
		value = value.Child("right")
	}
	setting := g.Setting{Name: name, Read: name, Value: value.Span}
	class := n.Within("class_definition")
	if class != nil && strings.HasPrefix(name, "__") && !strings.HasSuffix(name, "__") {
		setting.Read = "_" + strings.TrimLeft(class.Child("name").Text, "_") + name
	}
	for ; class != nil; class = class.Within("class_definition") {
		owner := class.Child("name").Text + "."
		setting.Name, setting.Read = owner+setting.Name, owner+setting.Read
	}
	return setting
}
