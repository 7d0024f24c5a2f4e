package cli

import (
	"slices"
	"strings"

	"mutbox/internal/config"
	"mutbox/internal/fault"
	"mutbox/internal/job"
	"mutbox/internal/paths"
	"mutbox/internal/project"
	"mutbox/mutators"
	"mutbox/reports"
)

const selectorArguments = "[ID|PATH[:LINES]...]"

var (
	functionFlag  = config.Option{Name: "function", Group: ownFlags, Kind: config.List, Value: "GLOB", Help: "only in the functions, methods or classes that match"}
	operatorsFlag = config.Option{Name: "operators", Group: ownFlags, Kind: config.List, Value: "NAME", Help: "only the mutants of these operators: names or globs"}
)

func (c *call) selectors(cfg *config.Config) (selectors []job.Selector, err error) {
	for _, argument := range c.arguments {
		selector, err := selectorOf(cfg, argument)
		if err != nil {
			return nil, err
		}
		selectors = append(selectors, selector)
	}
	return selectors, nil
}

func (c *call) selectsAny() bool {
	return len(c.arguments)+len(c.items(functionFlag))+len(c.items(operatorsFlag)) > 0
}

// selectorOf takes an argument for a path if there is one of that name, and otherwise for an ID.
func selectorOf(cfg *config.Config, argument string) (selector job.Selector, err error) {
	if selector.Place, err = cfg.SplitLines(argument); err != nil {
		return selector, err
	}
	name := selector.Path
	if !paths.Exists(cfg.Resolve(name)) {
		id, err := config.ParseID(argument)
		if err != nil {
			err = fault.Refuse("%q is neither a path nor a mutant's ID", argument).WithHint("paths start from %s, and mutbox results prints the IDs", cfg.Dir)
		}
		return job.Selector{ID: id}, err
	}
	var inside bool
	if selector.Path, inside = paths.Inside(cfg.Root, paths.Resolve(cfg.Resolve(name))); !inside {
		err = fault.Refuse("%s is outside the project, %s", name, cfg.Root).WithHint("name another project with -C DIR")
	}
	return selector, err
}

// selected returns the mutants of a report that the arguments, --function and --operators choose, in order.
// Unless all is set, a detected one is among them only if its ID is given.
func (c *call) selected(cfg *config.Config, report *reports.Report, all bool) ([]reports.Located, error) {
	selectors, err := c.selectors(cfg)
	if err != nil {
		return nil, err
	}
	fitsFlags, err := c.mutantFilter()
	if err != nil {
		return nil, err
	}
	mutants, named := report.All(), map[string]bool{}
	var places []reports.Place
	for _, selector := range selectors {
		if selector.ID == "" {
			places, err = append(places, selector.Place), selector.RefuseIfEmpty(mutants)
		} else {
			var found reports.Located
			found, err = report.Find(selector.ID)
			named[found.ID] = true
		}
		if err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(mutants, func(m reports.Located) bool {
		inPlace := len(selectors) == 0 || slices.ContainsFunc(places, func(place reports.Place) bool { return place.Holds(m) })
		chosen := named[m.ID] || inPlace && (all || m.Status.Undetected())
		return !chosen || !fitsFlags(m)
	}), nil
}

func (c *call) mutantFilter() (func(reports.Located) bool, error) {
	var choice project.Choice
	for _, text := range c.items(functionFlag) {
		glob, err := config.ParseNameGlob(text)
		if err != nil {
			return nil, err
		}
		choice.Functions = append(choice.Functions, glob)
	}
	selection, err := mutators.Select(c.items(operatorsFlag), nil)
	operators, anyOperator := selection.Names(), len(c.items(operatorsFlag)) == 0
	return func(m reports.Located) bool {
		return (anyOperator || slices.Contains(operators, m.MutatorName)) && choice.NamesFunction(m.Function())
	}, err
}

// items returns the values of one of the command's own lists.
func (c *call) items(flag config.Option) []string {
	return strings.FieldsFunc(strings.Join(c.flags[flag.Name], ","), func(r rune) bool { return r == ',' || r == ' ' })
}
