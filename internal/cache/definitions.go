package cache

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/lang"
	"mutbox/internal/model"
)

// No run shows who uses a header, a constant or an import. This file says what a change to one of those leads to.

// definitions are those that have come, gone or changed.
type definitions struct {
	names []string
	// exports has the names of the Export units, and modules those by which their files are imported.
	exports, modules []string
	// These say that a Method is among them, an Import or a Declaration, and a header that was there before and still is.
	methods, imports, headers bool
}

// noteChange takes a unit of a file that differs. stays says that it was there before, and still is.
func (c *comparison) noteChange(file, unit string, stays bool) {
	c.changed[unit] = true
	name := ownName(unit)
	switch isDoc := strings.HasSuffix(name, "."); {
	case stays && isOfKind(unit, lang.Declaration, lang.Import):
		c.spoil(file)
	case isOfKind(unit, lang.Export):
		if c.exports = append(c.exports, name); !isDoc {
			c.modules = append(c.modules, moduleName(file))
		}
	case isOfKind(unit, lang.Header, lang.Method, lang.Constant, lang.Declaration) && !isDoc:
		c.names = append(c.names, name[strings.LastIndex(name, ".")+1:])
	}
	c.methods = c.methods || isOfKind(unit, lang.Method)
	c.imports = c.imports || isOfKind(unit, lang.Declaration, lang.Import)
	c.headers = c.headers || stays && isOfKind(unit, lang.Header, lang.Method)
}

func moduleName(file string) string {
	if stem := stemOf(file); stem != "__init__" && stem != "index" {
		return stem
	}
	return path.Base(path.Dir(file))
}

// relativePath matches that of an import, which may be spelled like the function that its file holds.
var relativePath = regexp.MustCompile(`['"]\.\.?/[^'"\n]*['"]`)

// mayUse returns a test of whether code may use one of the definitions, or nil if there are none.
func (d *definitions) mayUse(units lang.Units) func(code string) bool {
	if len(d.names)+len(d.modules) == 0 && !d.headers {
		return nil
	}
	spells, namesModule := anyOf(`(^|\W)`, d.names), anyOf(`(^|\W)`, d.modules)
	matches := func(pattern *regexp.Regexp, code string) bool { return pattern != nil && pattern.MatchString(code) }
	listsModule := func(line string) bool { return namesModule(line) && matches(units.Lists, line) }
	return func(code string) bool {
		return spells(code) && spells(relativePath.ReplaceAllString(code, "")) || d.headers && matches(units.Inspects, code) ||
			d.methods && matches(units.Lists, code) || namesModule(code) && slices.ContainsFunc(strings.Split(code, "\n"), listsModule)
	}
}

// isSpelledBy reports whether a mutant brings in one of the names, as by calling all? in place of any?.
func (d *definitions) isSpelledBy(m *model.Mutant) bool {
	return slices.ContainsFunc(d.names, func(name string) bool { return strings.Contains(m.Replacement, name) })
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
