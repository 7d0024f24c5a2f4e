package cache

import (
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/lang"
)

// No run shows who uses a header, a constant or an import. This file says what a change to one of those leads to.

// definitions are those that have come, gone or changed.
type definitions struct {
	// names are searched for in the code, and so are the patterns of code that needs no name.
	names    []string
	patterns []*regexp.Regexp
	// exports has the names of the Export units.
	exports []string
	// imports says that an Import or a Declaration is among them.
	imports bool
}

// noteChange takes a unit of a file that differs. stays says that it was there before, and still is.
func (c *comparison) noteChange(file, unit string, stays bool) {
	c.changed[unit] = true
	switch name := ownName(unit); {
	case stays && isOfKind(unit, lang.Declaration, lang.Import):
		c.spoil(file)
	case isOfKind(unit, lang.Export):
		c.exports = append(c.exports, name)
	case isOfKind(unit, lang.Header, lang.Method, lang.Constant, lang.Declaration) && !strings.HasSuffix(name, "."):
		c.names = append(c.names, name[strings.LastIndex(name, ".")+1:])
	}
	c.imports = c.imports || isOfKind(unit, lang.Declaration, lang.Import)
	var pattern *regexp.Regexp
	switch {
	case stays && isOfKind(unit, lang.Header, lang.Method):
		pattern = c.now.Units.Inspects
	case stays && isOfKind(unit, lang.Constant), isOfKind(unit, lang.Method):
		pattern = c.now.Units.Lists
	}
	if pattern != nil && !slices.Contains(c.patterns, pattern) {
		c.patterns = append(c.patterns, pattern)
	}
}

// hasOtherMethods reports whether a library may now call other methods than it did, in any test. Only a whole baseline shows that.
func (c *comparison) hasOtherMethods() bool {
	return slices.ContainsFunc(c.exports, func(name string) bool { return c.changed[unitName(lang.Method, name)] })
}

// newExports returns the functions whose Export has come or changed.
func (c *comparison) newExports() (units set) {
	for _, function := range c.exports {
		if at, exists := c.now.index[unitName(lang.Function, function)]; exists {
			units.add(at)
		}
	}
	return units
}

// checkLoads looks for a file whose loading may matter, and that the tests load only then or only now.
func (c *comparison) checkLoads(r *recorder) {
	before, now := union(c.Common), union(r.common)
	for _, test := range c.Tests {
		before.addAll(test.Calls)
	}
	for _, test := range r.tests {
		now.addAll(test.calls)
	}
	for member := range c.today(before).difference(now).members() {
		if unit := c.now.units[member]; isOfKind(unit, lang.Load) || c.imports && isOfKind(unit, lang.Module) {
			c.spoil("whether the tests load " + ownName(unit))
		}
	}
}
